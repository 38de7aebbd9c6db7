#!/bin/sh
# use.sh PREFIX: trains, predicts and exports with nothing but what is installed there, as an
# ordinary user with a new home.
set -eu
if [ "$(id -u)" = 0 ]; then
    exec setpriv --reuid=65534 --regid=65534 --clear-groups sh -c "$(cat "$0")" "$0" "$1"
fi

unset XDG_CACHE_HOME TMPDIR
HOME=$(mktemp -d)
PATH=$1/bin:/usr/bin:/bin
trap 'rm -r "$HOME"' EXIT
cd "$HOME"
[ "$(command -v bakeprop)" = "$1/bin/bakeprop" ]
examples=$1/share/doc/bakeprop/examples

bakeprop train "$examples/xor.nn" "$examples/xor.csv" -o xor.safetensors
[ "$(bakeprop predict xor.safetensors "$examples/xor.csv" | tail -n 4 | tr -d '\n')" = 0110 ]
bakeprop export xor.safetensors -o .
cat >main.c <<'END'
#include "xor.h"
int main(void) { return xor_classify((float[]){0, 1}) != 1 || xor_classify((float[]){1, 1}) != 0; }
END
cc main.c xor.c -lm
./a.out
