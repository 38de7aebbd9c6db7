// Building and running code for each instruction set, natively or under emulation.
#ifndef TESTS_SUPPORT_TOOLCHAIN_H
#define TESTS_SUPPORT_TOOLCHAIN_H

#include "tests/support/sandbox.h"

#ifdef __x86_64__
#define X86_HAS(feature) __builtin_cpu_supports(feature)
#else
#define X86_HAS(feature) false
#endif

constexpr int TRIAL_ISAS = 5; // scalar, generic, avx2, neon, avx512

// How this machine builds and runs an instruction set's code. Compiling is most of the tests' time,
// so only the CPU's own vectors get -O2.
typedef struct {
    const char *isa, *compiler, *emulator;
    const char *flags[8];
    bool emulated;
} Toolchain;

// Skips the test if this machine cannot run the instruction set. The seed picks gcc or clang.
Toolchain choose_toolchain(int isa, unsigned seed);
// Builds ./driver, with no warnings, from these further arguments.
void build_driver(const Toolchain *chain, const char *const *arguments, const char *title);
// Returns its standard output. The arguments end at the first null.
const char *run_driver(const Toolchain *chain, const char *const arguments[3], const char *title);

#endif
