#!/bin/sh
# Runs every test program named, and then lists those that failed.
set -u
unset MAKEFLAGS MAKELEVEL MFLAGS CC CFLAGS BUILD # tests run make and compilers of their own

# A sanitizer's usual status, 1, would pass for a refusal of bad input, and Criterion overlooks a
# leak that is found after a test's end. So reports go to files, and any file is a failure.
reports=$(mktemp -d)
trap 'rm -rf "$reports"' EXIT
export ASAN_OPTIONS="exitcode=99:log_path=$reports/report"
export UBSAN_OPTIONS="exitcode=99:print_stacktrace=1"

failed=
for program; do
    start=$(date +%s)
    "$program"
    status=$?
    for report in "$reports"/*; do
        [ -f "$report" ] && cat "$report" >&2 && rm "$report" && status=99
    done
    [ $status = 0 ] || failed="$failed $program"
    echo "$program: $(($(date +%s) - start)) s"
done
[ -z "$failed" ] || { echo "Failed:$failed" >&2; exit 1; }
