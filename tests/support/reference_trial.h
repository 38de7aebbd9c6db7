// Trains generated code and the reference side by side, and fails the test if they differ.
#ifndef TESTS_SUPPORT_REFERENCE_TRIAL_H
#define TESTS_SUPPORT_REFERENCE_TRIAL_H

#include "tests/support/reference.h"
#include "tests/support/toolchain.h"

typedef struct {
    const RefNetwork *network;
    int isa;       // scalar, generic, avx2, neon, avx512
    unsigned seed; // of the weights and data; it also picks between gcc and clang
    bool large;    // it must use threads, and is too slow to emulate
} Trial;

// Needs a sandbox. Skips the test if this machine cannot run the instruction set.
void run_trial(const Trial *trial);

#endif
