// The vector vocabulary. Define one of SIMD_AVX512, SIMD_AVX2, SIMD_NEON, SIMD_GENERIC, or none for
// plain C, and every header gives the same words for a `vec` of LANES floats:
//
//   vec_load, vec_store     at any float's address
//   vec_splat, vec_first    one float in every lane; the first lane
//   vec_add ... vec_sqrt    lane by lane; vec_fma(a, b, c) is a * b + c
//   vec_min, vec_max        NaN if the first argument is
//   vec_if_less(a, b, x, y) a < b ? x : y, and likewise _less_equal and _equal
//   vec_sum, vec_largest    of all the lanes, in the first; any past `count` must be neutral
//   vec_load_columns        four neighbouring columns of LANES rows, a vector each
//   bits_...                the same lanes as unsigned 32-bit integers
//
// A kernel's buffers are called LABEL_ROLE, so a word such as `vec_dot` could be hidden.
// These headers are also C99 and C++, since exports carry them.
#ifndef RUNTIME_SIMD_SIMD_H
#define RUNTIME_SIMD_SIMD_H

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#define RESTRICT __restrict
#if defined(__GNUC__)
#define INLINE static inline __attribute__((always_inline, unused))
#define OUTLINED static __attribute__((noinline, unused))
#define ANNEXED __attribute__((visibility("hidden"))) // a kernel that another file calls
#define ALIGNED __attribute__((aligned(LANES > 1 ? 64 : sizeof(float)))) // to a cache line
#define PRAGMA(text) _Pragma(#text)
#define UNROLL(count) PRAGMA(GCC unroll count)
#define PREFETCH(address) __builtin_prefetch(address)
#else
#define INLINE static inline
#define OUTLINED static
#define ANNEXED
#define ALIGNED
#define UNROLL(count)
#define PREFETCH(address) ((void)(address))
#ifndef _MSC_VER
#undef RESTRICT
#define RESTRICT
#endif
#endif

#if defined(SIMD_AVX512) || defined(SIMD_AVX512_BF16) || defined(SIMD_AVX2)
#include "runtime/simd/x86.h"
#endif

#if defined(SIMD_AVX512) || defined(SIMD_AVX512_BF16)
#include "runtime/simd/avx512.h"
#elif defined(SIMD_AVX2)
#include "runtime/simd/avx2.h"
#elif defined(SIMD_NEON)
#include "runtime/simd/neon.h"
#elif defined(SIMD_GENERIC)
#include "runtime/simd/generic.h"
#else
#include "runtime/simd/scalar.h"
#endif

#if LANES > 1
#include "runtime/simd/operators.h"
#endif

INLINE long lesser(long a, long b) { return a < b ? a : b; }

// The address may lie past the end of the array, where C allows no pointer.
INLINE void fetch_beyond(const float *value, long floats) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    PREFETCH((const void *)((uintptr_t)value + (uintptr_t)floats * sizeof(float)));
}

// Keeps a vector in a register. GCC would sooner load it again for each use than move a constant.
INLINE vec vec_hold(vec x) {
#ifdef VECTOR_REGISTER
    __asm__("" : VECTOR_REGISTER(x));
#endif
    return x;
}

// Keeps Clang from loading later products' factors first, and spilling sums to make room for them.
INLINE vec vec_in_turn(vec sum) {
#if defined(__clang__) && defined(__AVX512VL__) && LANES == 16
    __asm__ volatile("" : "+v"(sum));
#endif
    return sum;
}

// Clang moves the loads of what it knows to be constant ahead of all else, and spills sums for
// them.
INLINE const float *unseen_constants(const void *array) {
#ifdef VECTOR_REGISTER
    __asm__("" : "+r"(array));
#endif
    return (const float *)array;
}

// Before a tile's sums. C compilers would sooner spill one than a constant that waits for their
// end.
INLINE void vacate_registers(void) {
#ifdef EVERY_REGISTER
    __asm__ volatile("" : : : EVERY_REGISTER);
#endif
}

// For a tile that needs every register. Clang takes one more to put a sum where a factor was.
#ifndef HAS_FMA_ONTO
#define vec_fma_onto(a, b, sum) vec_in_turn(vec_fma(a, b, sum))
#endif

INLINE vec vec_clamp(vec x, float low, float high) {
    return vec_min(vec_max(x, vec_splat(low)), vec_splat(high));
}

// first, first + 1, first + 2, ...
INLINE vec vec_count_from(long first) {
    return bits_to_numbers(bits_lane_numbers() + (uint32_t)first);
}

// Adding this rounds a small float to a whole number, which lands in the sum's low bits.
#define ROUNDER 12582912.0f

// That number. Plain subtraction would not survive a host program's -ffast-math.
INLINE vec vec_unround(vec sum) {
#ifdef VECTOR_REGISTER
    return vec_hold(vec_sub(vec_hold(sum), vec_splat(ROUNDER)));
#else
    return bits_to_numbers(bits_of(sum) - 0x4b400000u);
#endif
}

// `x` in the first `count` lanes, and `y` in the others.
INLINE vec vec_if_within(long count, vec x, vec y) {
    return vec_if_less(vec_count_from(0), vec_splat((float)count), x, y);
}

#ifdef HAS_MASKS
// A bit for each of the first 64 values, or the first `count`, that is not 0.
INLINE uint64_t nonzeros(const float *values, long count) {
    uint64_t found = 0;
    UNROLL(8)
    for (long i = 0; i < 64; i += LANES)
        if (i < count)
            found |= (uint64_t)vec_nonzero_lanes(vec_load(values + i)) << i;
    return count < 64 ? found & ((UINT64_C(1) << count) - 1) : found;
}

typedef struct {
    const float *values;
    uint64_t found;
} Nonzeros;

// The same, found a turn ahead. The end of a loop over them is mispredicted, and the next loop
// should not then have to wait for its own.
INLINE uint64_t nonzeros_in_turn(Nonzeros *ready, const float *values, const float *next,
                                 long count) {
    Nonzeros taken;
    do {
        taken = *ready;
        ready->values = taken.values == values ? next : values;
        ready->found = nonzeros(ready->values, count);
    } while (taken.values != values);
    return taken.found;
}
#endif

#endif
