#!/bin/sh
# seed.sh BAKEPROP FOLDER: fills FOLDER/NAME with the files that each fuzzer starts from.
set -eu
bakeprop=$1
out=$2
mkdir -p "$out/description" "$out/data" "$out/model" "$out/weights"

cp examples/*.nn grammar/prelude.nn tests/golden/diagnostics/*.nn "$out/description"

# data NAME OPTIONS: standard input, after the byte that data_fuzzer.c takes its options from.
data() { { printf %s "$2" && cat; } >"$out/data/$1"; }
npy() { printf '\223NUMPY\1\0\106\0%-69s\n' "{'descr': '$1', 'fortran_order': False, 'shape': $2}"; }

for table in examples/*.csv; do
    head -n 12 "$table" | data "$(basename "$table")" 0
done
head -n 12 examples/spirals.csv | tr ,. ';,' | data semicolons 0
head -n 12 examples/spirals.csv | tr , '\t' | gzip | data gzip 0
printf '\357\273\277"a ""b""",c,d\r\n1,"x\ny",p\r\nNA,z,q\r\n3,z,p\r\n' | data quoted 8
printf '2 2 1\n0 1\n1\n1 1\n0\n' | data fann ' '
printf '+1 1:0.5 2:1 # note\n-1 2:3e2\n' | data libsvm ' '
printf '\0\0\10\3\0\0\0\2\0\0\0\2\0\0\0\2abcdefgh@labels@\0\0\10\1\0\0\0\2\0\1' | data idx @
{ npy '<f4' '(2, 2)' && printf 'aaa?bbb?ccc?ddd?@labels@' && npy '|u1' '(2,)' && printf '\0\1'; } |
    data npy ' '

cp tests/golden/*.safetensors "$out/model"
printf 'input { a: number(missing = mean)\nb: category(0, 1) }\ndense 2\nbatch_norm softmax\n%s\n' \
    'target { c: category(0, 1) }' >"$out/description/columns.nn"
sed '1s/.*/a,b,c/' examples/xor.csv |
    "$bakeprop" train "$out/description/columns.nn" - --epochs 1 -o "$out/model/columns"
"$bakeprop" train examples/xor.nn examples/xor.csv --epochs 1 -o "$out/model/xor"

"$bakeprop" show "$out/model/xor" >"$out/weights/labelled"
sed 's/layer//' "$out/weights/labelled" >"$out/weights/numbered"
