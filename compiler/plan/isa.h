// The instruction sets, as the planner, the emitter and the C compiler each need to know them.
#ifndef COMPILER_PLAN_ISA_H
#define COMPILER_PLAN_ISA_H

#include "runtime/support/error.h"

typedef struct {
    const char *name;
    int lanes, registers;
    bool has_fma;
    bool has_bf16;
    bool has_masks;         // a comparison gives a bit for each lane, so zeros are quick to find
    int l1_bytes, l2_bytes; // of a typical core that has it

    const char *macro;     // picks its header in runtime/simd/simd.h
    const char *flags;     // that the C compiler needs for it
    const char *cpu_test;  // C that is true if the running CPU has it
    const char *available; // a preprocessor condition that is true if it may be used
} Isa;

enum { ISA_AVX512, ISA_AVX2, ISA_NEON, ISA_GENERIC, ISA_SCALAR, ISA_COUNT };

extern const Isa isas[ISA_COUNT]; // the fastest first

// Null means "native".
const Isa *isa_named(const char *name, Error *error);
// The same set with its bf16 products, unless it has none or this machine has it without them.
const Isa *isa_with_bf16(Arena *arena, const Isa *isa);

#endif
