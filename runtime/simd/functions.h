// Elementary functions, written once for every instruction set. The polynomials are minimax fits.
// Each states its worst error over all floats; a NaN gives a NaN.
#ifndef RUNTIME_SIMD_FUNCTIONS_H
#define RUNTIME_SIMD_FUNCTIONS_H

#include "runtime/simd/simd.h"

// By their bits, since Clang's -ffast-math forbids the macros.
INLINE vec vec_nan(void) { return bits_as_vec(bits_of(vec_splat(0.0f)) | 0x7fc00000u); }
INLINE vec vec_minus_infinity(void) { return bits_as_vec(bits_of(vec_splat(0.0f)) | 0xff800000u); }

// The highest power comes first. Terms go in pairs, which nearly halves the chain of waits.
INLINE vec vec_polynomial(vec x, const float *coefficients, int degree) {
    vec square = vec_mul(x, x), sum = vec_splat(coefficients[0]);
    if (degree % 2)
        sum = vec_fma(sum, x, vec_splat(coefficients[1]));
    UNROLL(4)
    for (int i = 1 + degree % 2; i < degree; i += 2)
        sum = vec_fma(sum, square,
                      vec_fma(vec_splat(coefficients[i]), x, vec_splat(coefficients[i + 1])));
    return sum;
}

#define LEAST_EXPONENT (-87.5f)
#define GREATEST_EXPONENT 89.0f

// For an x between those.
INLINE vec vec_exp_unclamped(vec x) {
    // Twice e^r, times 2^(n - 1): so both 0 and infinity come out without a special case.
    static const float twice_exp[] = {0.0165805672f, 0.0837961946f, 0.333352752f,
                                      0.999982966f,  1.99999941f,   2.0f};
    vec rounded = vec_fma(x, vec_splat(1.44269504f), vec_splat(ROUNDER));
    vec n = vec_unround(rounded);
    // Only the first 16 bits of log 2 come off r, which is exact. The scale makes up for the rest.
    vec r = vec_fma(n, vec_splat(-0.693145752f), x),
        scale = bits_as_vec((bits_of(rounded) + 126u) << 23);
    scale = vec_mul(scale, vec_fma(n, vec_splat(-1.42860677e-6f), vec_splat(1.0f)));
    return vec_mul(vec_polynomial(r, twice_exp, 5), scale);
}

// Relative error 3e-7. Results below 2e-38 are 0.
INLINE vec vec_exp(vec x) {
    return vec_exp_unclamped(vec_clamp(x, LEAST_EXPONENT, GREATEST_EXPONENT));
}

// For a positive, finite and normal x, whose exponent's bits hold `bias` more than its power of 2.
INLINE vec vec_log_biased(vec x, vec bias) {
    static const float tail[] = {0.0873484278f, -0.143075217f, 0.149179737f, -0.165705082f,
                                 0.199620721f,  -0.250017553f, 0.333339502f, -0.499999916f};
    const uint32_t root_half = 0x3f3504f3u, one = 0x3f800000u;
    // x = 2^n (1 + f), with 1 + f between the roots of 1/2 and of 2.
    bits shifted = bits_of(x) + (one - root_half);
    vec n = vec_sub(bits_to_numbers(shifted >> 23), bias);
    vec f = vec_sub(bits_as_vec((shifted & 0x007fffffu) + root_half), vec_splat(1.0f));
    return vec_fma(n, vec_splat(0.693147181f),
                   vec_fma(vec_mul(f, f), vec_polynomial(f, tail, 7), f));
}

INLINE vec vec_log_unchecked(vec x) { return vec_log_biased(x, vec_splat(127.0f)); }

// Relative error 3e-7.
INLINE vec vec_log(vec x) {
    vec zero = vec_splat(0.0f), tiny = vec_splat(1e-30f);
    vec y = vec_log_biased(vec_if_less(x, tiny, vec_mul(x, vec_splat(16777216.0f)), x),
                           vec_if_less(x, tiny, vec_splat(151.0f), vec_splat(127.0f)));
    return vec_if_less(zero, x, vec_if_less_equal(x, vec_splat(FLT_MAX), y, x),
                       vec_if_equal(x, zero, vec_minus_infinity(), vec_nan()));
}

// Relative error 4e-7.
INLINE vec vec_log1p(vec x) {
    vec one = vec_splat(1.0f), sum = vec_add(x, one), y = vec_log(sum);
    vec lost_in_the_sum = vec_sub(x, vec_sub(sum, one));
    return vec_if_less(vec_abs(x), one, vec_add(y, vec_div(lost_in_the_sum, sum)), y);
}

// e^-|x|, which a softplus shares with its slope. It is never subnormal, which would slow a product
// down, nor infinite, which -ffast-math cannot divide by.
INLINE vec vec_decay(vec x) {
    vec negative = bits_as_vec(bits_of(x) | 0x80000000u);
    return vec_exp_unclamped(vec_max(negative, vec_splat(LEAST_EXPONENT)));
}

// Relative error 4e-7. Results below 2e-38 may be 0.
INLINE vec vec_sigmoid(vec x) {
    vec one = vec_splat(1.0f), decay = vec_decay(x);
    return vec_div(vec_if_less(x, vec_splat(0.0f), decay, one), vec_add(one, decay));
}

// Relative error 4e-7. Results below 2e-38 may be 0.
INLINE vec vec_softplus(vec x) {
    static const float tail[] = {0.00536481664f, -0.0300657637f, 0.0792044923f, -0.137537986f,
                                 0.191536531f,   -0.248571634f,  0.33321324f,   -0.499996483f};
    vec decay = vec_decay(x);
    return vec_add(vec_max(x, vec_splat(0.0f)),
                   vec_fma(vec_mul(decay, decay), vec_polynomial(decay, tail, 7), decay));
}

// x P(x^2) / Q(x^2), which stays within -1 and 1 up to x^2 = `saturation`, and is then near enough.
// Q's leading 1 is left out. The two chains hide each other's waits, so each takes the fewest
// steps.
INLINE vec vec_odd_ratio(vec x, float saturation, const float *p, const float *q, int degree) {
    vec square = vec_mul(x, x), numerator = vec_fma(vec_splat(p[0]), square, vec_splat(p[1]));
    vec denominator = vec_add(square, vec_splat(q[0]));
    UNROLL(4)
    for (int i = 1; i < degree; i++) {
        numerator = vec_fma(numerator, square, vec_splat(p[i + 1]));
        denominator = vec_fma(denominator, square, vec_splat(q[i]));
    }
    vec sign = bits_as_vec((bits_of(x) & 0x80000000u) | bits_of(vec_splat(1.0f)));
    return vec_if_less(vec_splat(saturation), square, sign,
                       vec_div(vec_mul(x, numerator), denominator));
}

// Relative error 5e-7.
INLINE vec vec_tanh(vec x) {
    static const float p[] = {0.0171944723f, 26.4727497f, 4483.17529f, 171485.578f, 1281274.88f};
    static const float q[] = {421.672424f, 33172.4688f, 598577.062f, 1281274.88f};
    return vec_odd_ratio(x, 64.0f, p, q, 4);
}

// Relative error 6e-7.
INLINE vec vec_erf(vec x) {
    static const float p[] = {0.0531869233f, 7.58620787f, 103.075729f,
                              1417.13293f,   5156.8667f,  30159.9785f};
    static const float q[] = {31.5063801f, 405.041473f, 3076.35132f, 13479.668f, 26728.584f};
    return vec_odd_ratio(x, 13.25f, p, q, 5);
}

// Beyond this, k * pi loses digits. Such angles are rare, and go to libm.
#define LARGEST_QUICK_ANGLE 8192.0f

OUTLINED vec vec_mend_large_angles(vec x, vec y, int cosine) {
    float angles[LANES], results[LANES];
    vec_store(angles, x);
    vec_store(results, y);
    for (int i = 0; i < LANES; i++)
        if (fabsf(angles[i]) > LARGEST_QUICK_ANGLE)
            results[i] = cosine ? cosf(angles[i]) : sinf(angles[i]);
    return vec_load(results);
}

// With x = r + (n - cosine / 2) pi, both are sin r, negated if n is odd.
INLINE vec vec_wave(vec x, int cosine) {
    static const float tail[] = {2.60402377e-06f, -0.000198088475f, 0.00833305655f, -0.166666592f};
    static const float pi_in_parts[] = {3.140625f, 0.000967502593994f, 1.50995799e-07f};
    vec half = vec_splat(cosine ? 0.5f : 0.0f), zero = vec_splat(0.0f), r = x;
    vec rounded = vec_add(vec_fma(x, vec_splat(0.318309886f), half), vec_splat(ROUNDER));
    vec turns = vec_sub(vec_unround(rounded), half);
    UNROLL(3)
    for (int i = 0; i < 3; i++)
        r = vec_fma(turns, vec_splat(-pi_in_parts[i]), r);
    vec square = vec_mul(r, r);
    vec y = vec_fma(vec_mul(r, square), vec_polynomial(square, tail, 3), r);
    y = bits_as_vec(bits_of(y) ^ bits_of(rounded) << 31);
    vec large = vec_if_less(vec_splat(LARGEST_QUICK_ANGLE), vec_abs(x), vec_splat(1.0f), zero);
    return vec_first(vec_sum(large, LANES)) > 0.0f ? vec_mend_large_angles(x, y, cosine) : y;
}

// Absolute error 3e-7.
INLINE vec vec_sin(vec x) { return vec_wave(x, 0); }
INLINE vec vec_cos(vec x) { return vec_wave(x, 1); }

// Relative error 4e-7 (1 + |b log a|). A negative base needs a whole exponent below 2^22.
INLINE vec vec_pow(vec a, vec b) {
    vec zero = vec_splat(0.0f), rounded = vec_add(b, vec_splat(ROUNDER));
    vec size = vec_if_equal(b, zero, vec_splat(1.0f), vec_exp(vec_mul(b, vec_log(vec_abs(a)))));
    vec signed_size = bits_as_vec(bits_of(size) ^ bits_of(rounded) << 31);
    vec whole = vec_unround(rounded);
    return vec_if_less(a, zero, vec_if_equal(whole, b, signed_size, vec_nan()), size);
}

#endif
