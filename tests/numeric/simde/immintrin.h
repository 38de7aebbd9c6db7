// Stands in for the compiler's own header where the CPU lacks AVX-512, so that code generated for
// it still runs: SIMDe spells the intrinsics in portable C.
#ifndef TESTS_NUMERIC_SIMDE_IMMINTRIN_H
#define TESTS_NUMERIC_SIMDE_IMMINTRIN_H

#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#endif
