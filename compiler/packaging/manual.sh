#!/bin/sh
# manual.sh BAKEPROP: prints the man page, whose commands and options are those of --help.
set -eu
commands=$("$1" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p')
[ -n "$commands" ]

cat <<END
.TH BAKEPROP 1 "" "$("$1" --version)" "User Commands"
.SH NAME
bakeprop \\- compile a neural network to C, train it and export it
.SH SYNOPSIS
.B bakeprop
.I COMMAND
[options]
.SH DESCRIPTION
.B bakeprop
compiles a short description of a neural network into C that is specialised to it, and trains it.
A trained model exports as one .c and one .h with no dependencies.
Results go to standard output, and progress and diagnostics to standard error.
.SH COMMANDS
END
for command in $commands; do
    "$1" "$command" --help | sed -E -e '/^(options:)?$/d' -e '/^  -h,/d' -e 's/-/\\-/g' \
        -e 's/^usage: (.*)/.SS \1/' -e 's/^  (\\-[^ ]+( [A-Z]{1,}[^ ]*)?|[^ ]+) +/.TP\n.B \1\n/'
done
cat <<'END'
.SH ENVIRONMENT
.TP
.BR CC ", " CFLAGS
The C compiler and its flags.
.B MPICC
names the compiler for
.BR \-\-mpi .
.TP
.B XDG_CACHE_HOME
Compiled networks are kept in its folder
.IR bakeprop ,
which is safe to delete. The default is
.IR ~/.cache .
.TP
.B NO_COLOR
Turns colour off.
.SH EXIT STATUS
0 when done, 1 for a fault in the input or the run, and 2 for wrong usage.
.SH EXAMPLES
.EX
bakeprop init table.csv \-\-target species > net.nn
bakeprop train net.nn table.csv \-o model.safetensors
bakeprop predict model.safetensors new.csv
bakeprop export model.safetensors \-o generated
.EE
.SH SEE ALSO
The language reference, the other manual pages and the examples, in
.I share/doc/bakeprop
under the prefix that bakeprop is installed in.
END
