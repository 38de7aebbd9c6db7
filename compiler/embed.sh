#!/bin/sh
# Prints the C that defines `embedded_files` for the files named.
set -eu
echo '#include "compiler/embedded.h"'
echo 'const EmbeddedFile embedded_files[] = {'
for file; do
    printf '{"%s", (const char[]){\n#embed <%s> suffix(,)\n0}},\n' "$file" "$file"
done
echo '{}};'
