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

#define TEN_REGISTERS(tens)                                                                        \
    tens "0", tens "1", tens "2", tens "3", tens "4", tens "5", tens "6", tens "7", tens "8",      \
        tens "9"
#if defined(__x86_64__) && defined(__AVX512F__)
#define EVERY_REGISTER                                                                             \
    TEN_REGISTERS("xmm"), TEN_REGISTERS("xmm1"), TEN_REGISTERS("xmm2"), "xmm30", "xmm31"
#elif defined(__x86_64__)
#define EVERY_REGISTER TEN_REGISTERS("xmm"), "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"
#endif
