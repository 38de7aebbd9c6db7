// AVX-512. The masked forms stand where GCC's plain ones would draw a warning in C++.
#define LANES 16
#define EVERY_LANE 0xffff
typedef __m512 vec;

INLINE vec vec_splat(float x) { return _mm512_set1_ps(x); }
INLINE vec vec_fma(vec a, vec b, vec c) { return _mm512_fmadd_ps(a, b, c); }
INLINE vec vec_sqrt(vec x) { return _mm512_mask_sqrt_ps(x, EVERY_LANE, x); }
INLINE vec vec_min(vec a, vec b) { return _mm512_maskz_min_ps(EVERY_LANE, b, a); }
INLINE vec vec_max(vec a, vec b) { return _mm512_maskz_max_ps(EVERY_LANE, b, a); }

#define CHOOSE(a, relation, predicate, b, x, y)                                                    \
    _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, predicate), y, x)

// Moves between quarters are slow, so all three start at once.
#define QUARTERS(x, order) _mm512_maskz_shuffle_f32x4(EVERY_LANE, x, x, order)

INLINE vec vec_sum(vec x, long count) {
    if (count > 8)
        x = (x + QUARTERS(x, 0xb1)) + (QUARTERS(x, 0x4e) + QUARTERS(x, 0x1b));
    else if (count > 4)
        x += QUARTERS(x, 0xb1);
    if (count > 2)
        x += _mm512_shuffle_ps(x, x, 0x4e);
    return x + _mm512_shuffle_ps(x, x, 0xb1);
}

INLINE vec vec_largest(vec x, long count) {
    if (count > 4)
        x = vec_max(vec_max(x, QUARTERS(x, 0xb1)), vec_max(QUARTERS(x, 0x4e), QUARTERS(x, 0x1b)));
    x = vec_max(x, _mm512_shuffle_ps(x, x, 0x4e));
    return vec_max(x, _mm512_shuffle_ps(x, x, 0xb1));
}

// Loads move floats between the quarters, so shuffles need only work within each.
INLINE void vec_load_columns(vec columns[4], const float *const rows[LANES], long first) {
    vec r[4];
    UNROLL(4)
    for (int i = 0; i < 4; i++) {
        r[i] = _mm512_insertf32x4(_mm512_setzero_ps(), _mm_loadu_ps(rows[i] + first), 0);
        r[i] = _mm512_insertf32x4(r[i], _mm_loadu_ps(rows[i + 4] + first), 1);
        r[i] = _mm512_insertf32x4(r[i], _mm_loadu_ps(rows[i + 8] + first), 2);
        r[i] = _mm512_insertf32x4(r[i], _mm_loadu_ps(rows[i + 12] + first), 3);
    }
    UNROLL(2)
    for (int i = 0; i < 2; i++) {
        vec first_pair = i ? _mm512_maskz_unpackhi_ps(EVERY_LANE, r[0], r[1])
                           : _mm512_maskz_unpacklo_ps(EVERY_LANE, r[0], r[1]);
        vec second_pair = i ? _mm512_maskz_unpackhi_ps(EVERY_LANE, r[2], r[3])
                            : _mm512_maskz_unpacklo_ps(EVERY_LANE, r[2], r[3]);
        columns[2 * i] = _mm512_shuffle_ps(first_pair, second_pair, 0x44);
        columns[2 * i + 1] = _mm512_shuffle_ps(first_pair, second_pair, 0xee);
    }
}

#define HAS_MASKS
INLINE unsigned vec_nonzero_lanes(vec x) {
    return _mm512_cmp_ps_mask(x, _mm512_setzero_ps(), _CMP_NEQ_UQ);
}
