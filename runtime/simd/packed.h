// Products of narrow numbers, several to a lane.
#ifndef RUNTIME_SIMD_PACKED_H
#define RUNTIME_SIMD_PACKED_H

#include "runtime/simd/simd.h"

#ifdef SIMD_AVX512_BF16
// Rounds each to the nearest bf16, which is a float's upper half.
INLINE vec vec_pack_halves(vec low, vec high) {
    return bits_as_vec((bits_of(low) + 0x8000u) >> 16 | ((bits_of(high) + 0x8000u) & 0xffff0000u));
}

// Reads nothing from `end` on.
INLINE vec vec_load_before(const float *from, const float *end) {
    if (__builtin_expect(end - from >= LANES, 1))
        return vec_load(from);
    return _mm512_maskz_loadu_ps((uint16_t)((1u << (end - from)) - 1), from);
}

INLINE vec vec_fma_halves(vec a, vec b, vec sum) {
    return _mm512_dpbf16_ps(sum, (__m512bh)a, (__m512bh)b);
}
#define vec_fma_halves_onto(a, b, sum) vec_in_turn(vec_fma_halves(a, b, sum))
#endif

// Seven bits, so that no instruction set's pair of products can saturate, and all agree exactly.
INLINE bits bits_level(vec x) {
    return bits_of(vec_add(vec_clamp(x, 0.0f, 127.0f), vec_splat(ROUNDER))) & 0x7fu;
}

INLINE vec vec_pack_bytes(vec a, vec b, vec c, vec d) {
    return bits_as_vec(bits_level(a) | bits_level(b) << 8 | bits_level(c) << 16 |
                       bits_level(d) << 24);
}

INLINE bits bits_load(const void *from) {
    bits lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

INLINE bits bits_load_splat(const void *from) {
    uint32_t word;
    memcpy(&word, from, sizeof word);
    return bits_of(vec_splat(0.0f)) + word;
}

// Adds to each lane the four products of its levels and its signed weights.
INLINE bits bits_dot_bytes(bits levels, bits weights, bits sum) {
#if defined(SIMD_AVX512) && defined(__AVX512VNNI__)
    return (bits)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)levels, (__m512i)weights);
#elif defined(SIMD_AVX512) && defined(__AVX512BW__)
    __m512i pairs = _mm512_maddubs_epi16((__m512i)levels, (__m512i)weights);
    return sum + (bits)_mm512_madd_epi16(pairs, _mm512_set1_epi16(1));
#elif defined(SIMD_AVX2) && defined(__AVXVNNI__)
    return (bits)_mm256_dpbusd_avx_epi32((__m256i)sum, (__m256i)levels, (__m256i)weights);
#elif defined(SIMD_AVX2)
    __m256i pairs = _mm256_maddubs_epi16((__m256i)levels, (__m256i)weights);
    return sum + (bits)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
#elif defined(SIMD_NEON) && defined(__ARM_FEATURE_DOTPROD)
    return (bits)vdotq_s32((int32x4_t)sum, (int8x16_t)levels, (int8x16_t)weights);
#elif defined(SIMD_NEON)
    int8x16_t a = (int8x16_t)levels, b = (int8x16_t)weights;
    int16x8_t pairs = vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b));
    return (bits)vpadalq_s16((int32x4_t)sum, pairs);
#else
    UNROLL(4)
    for (int shift = 0; shift < 32; shift += 8)
        sum += (levels >> shift & 0xffu) * (((weights >> shift & 0xffu) ^ 0x80u) - 0x80u);
    return sum;
#endif
}

#endif
