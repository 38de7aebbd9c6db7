// Stands in for the compiler's own header where the CPU lacks AVX-512, so that code generated for
// it still runs: SIMDe spells the intrinsics in portable C.
#ifndef TESTS_NUMERIC_SIMDE_IMMINTRIN_H
#define TESTS_NUMERIC_SIMDE_IMMINTRIN_H

#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

// Like the instruction, it reads only the lanes that are asked for.
static inline simde__m512 load_lanes(simde__mmask16 wanted, const float *from) {
    float lanes[16];
    for (int i = 0; i < 16; i++)
        lanes[i] = wanted >> i & 1 ? from[i] : 0;
    return simde_mm512_loadu_ps(lanes);
}

// SIMDe 0.7 lacks these names.
#undef _mm512_maskz_loadu_ps
#define _mm512_maskz_loadu_ps load_lanes
#undef _mm512_maskz_shuffle_f32x4
#define _mm512_maskz_shuffle_f32x4 simde_mm512_maskz_shuffle_f32x4

#endif
