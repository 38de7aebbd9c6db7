// GCC spends a third of a small network's compile on parts of <immintrin.h> that go unused. The
// others can be had alone, from versions that are known to name their guard this way.
#if !defined(__clang__) && __GNUC__ <= 16 && !defined(_IMMINTRIN_H_INCLUDED) &&                    \
    !defined(__AVXVNNI__) && !defined(__AVX512VNNI__) && !defined(__AVX512BW__) &&                 \
    !defined(__AVX512BF16__)
#define _IMMINTRIN_H_INCLUDED
#include <smmintrin.h>

#include <avxintrin.h>

#include <avx2intrin.h>
#include <fmaintrin.h>
#ifdef __AVX512F__
#include <avx512fintrin.h>
#endif
#undef _IMMINTRIN_H_INCLUDED
#else
#include <immintrin.h>
#endif
