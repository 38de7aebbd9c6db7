#!/bin/sh
# Runs every test program named, and then lists those that failed.
set -u
unset MAKEFLAGS MAKELEVEL MFLAGS CC CFLAGS BUILD # tests run make and compilers of their own

# A sanitizer's usual status, 1, would pass for a refusal of bad input.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1

failed=
for program; do
    start=$(date +%s)
    "$program" || failed="$failed $program"
    echo "$program: $(($(date +%s) - start)) s"
done
[ -z "$failed" ] || { echo "Failed:$failed" >&2; exit 1; }
