#!/bin/sh
# find-tools.sh STAMP CC...: names everything that the build lacks, or else creates STAMP.
set -eu
stamp=$1
shift
missing=

lack() {
    echo "bakeprop cannot be built without $1." >&2
    missing="$missing $2"
}

# links HEADER CC...
links() {
    header=$1
    shift
    printf '#include <%s>\nint main(void) { return 0; }\n' "$header" |
        "$@" -x c - -o "$stamp.probe" 2>/dev/null
}

for program in bison flex; do
    command -v $program >/dev/null || lack $program $program
done
if links stdio.h "$@"; then
    printf '#if __GNUC__ < 16 && __clang_major__ < 22\n#error\n#endif\n' | "$@" -E - >/dev/null 2>&1 || {
        echo "bakeprop needs GCC 16 or Clang 22, and \`$*\` is older. Name another in CC." >&2
        rm -f "$stamp.probe"
        exit 1
    }
    links csv.h "$@" -lcsv || lack libcsv libcsv-dev
    links jansson.h "$@" -ljansson || lack Jansson libjansson-dev
    links utf8proc.h "$@" -lutf8proc || lack utf8proc libutf8proc-dev
    links zlib.h "$@" -lz || lack zlib zlib1g-dev
    links omp.h "$@" -fopenmp || lack "OpenMP for $1" libomp-22-dev
else
    lack "a C compiler, and \`$*\` does not work" "gcc libc6-dev"
fi
rm -f "$stamp.probe"

if [ -n "$missing" ]; then
    echo "On Debian: sudo apt-get install$missing (or let \`make demo\` do it)" >&2
    exit 1
fi
touch "$stamp"
