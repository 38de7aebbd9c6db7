// The user's C compiler. No command ever passes through a shell.
#ifndef COMPILER_TOOLCHAIN_CC_H
#define COMPILER_TOOLCHAIN_CC_H

#include "runtime/support/error.h"

// These stand before CFLAGS, and after them: results must not depend on the user's -Ofast.
#define LEADING_FLAGS "-O2 -D_GNU_SOURCE"
#define TRAILING_FLAGS "-fno-fast-math -fno-math-errno -ffp-contract=off"

// Generated code keeps to C99, since exports share it. The runtime is C23.
#define NETWORK_FLAGS "-std=c99"
#define RUNTIME_FLAGS "-std=c23 -fopenmp"
#define RUNTIME_LIBRARIES "-fopenmp -lcsv -ljansson -lutf8proc -lz -lm"

typedef struct {
    const char **words;
    int count;
} CommandLine;

// CC (MPICC for MPI) with CFLAGS and our own flags.
bool compiler_line(Arena *arena, bool mpi, CommandLine *line, Error *error);

// A copy with more at its end: the blank-separated words of a constant, or one word as it is.
CommandLine with_flags(Arena *arena, CommandLine line, const char *flags);
CommandLine with_word(Arena *arena, CommandLine line, const char *word);

// Text that changes whenever the line would compile anything differently.
const char *compiler_identity(Arena *arena, CommandLine line);

// Runs the lines, as many at once as there are cores.
bool run_compilers(Arena *arena, const CommandLine *lines, int count, Error *error);

#endif
