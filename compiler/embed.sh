#!/bin/sh
# Prints the C that defines `embedded_files` for the files named.
set -eu
echo '#include "compiler/embedded.h"'
echo 'const EmbeddedFile embedded_files[] = {'
for file; do
    printf '{"%s", ""\n' "$file"
    sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' "$file"
    echo '},'
done
echo '{0, 0}};'
