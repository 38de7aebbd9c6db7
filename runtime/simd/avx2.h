// AVX2 with FMA.
#define LANES 8
#define VECTOR_REGISTER "+x"
typedef __m256 vec;

INLINE vec vec_splat(float x) { return _mm256_set1_ps(x); }
INLINE vec vec_fma(vec a, vec b, vec c) { return _mm256_fmadd_ps(a, b, c); }
INLINE vec vec_sqrt(vec x) { return _mm256_sqrt_ps(x); }
INLINE vec vec_min(vec a, vec b) { return _mm256_min_ps(b, a); }
INLINE vec vec_max(vec a, vec b) { return _mm256_max_ps(b, a); }

#ifdef __clang__
#define HAS_FMA_ONTO
// Volatile, or the next factor would be loaded while the last still holds its register.
INLINE vec vec_fma_onto(vec a, vec b, vec sum) {
    __asm__ volatile("vfmadd231ps {%2, %1, %0|%0, %1, %2}" : "+x"(sum) : "x"(a), "x"(b));
    return sum;
}
#endif

#define CHOOSE(a, relation, predicate, b, x, y) _mm256_blendv_ps(y, x, (vec)((a)relation(b)))

INLINE vec vec_sum(vec x, long count) {
    if (count > 4)
        x += _mm256_permute2f128_ps(x, x, 1);
    if (count > 2)
        x += _mm256_shuffle_ps(x, x, 0x4e);
    return x + _mm256_shuffle_ps(x, x, 0xb1);
}

INLINE vec vec_largest(vec x, long count) {
    if (count > 4)
        x = vec_max(x, _mm256_permute2f128_ps(x, x, 1));
    x = vec_max(x, _mm256_shuffle_ps(x, x, 0x4e));
    return vec_max(x, _mm256_shuffle_ps(x, x, 0xb1));
}

// Loads move floats between the halves, so shuffles need only work within each.
INLINE void vec_load_columns(vec columns[4], const float *const rows[LANES], long first) {
    vec r[4];
    UNROLL(4)
    for (int i = 0; i < 4; i++)
        r[i] = _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(rows[i] + first)),
                                    _mm_loadu_ps(rows[i + 4] + first), 1);
    vec low01 = _mm256_unpacklo_ps(r[0], r[1]), high01 = _mm256_unpackhi_ps(r[0], r[1]);
    vec low23 = _mm256_unpacklo_ps(r[2], r[3]), high23 = _mm256_unpackhi_ps(r[2], r[3]);
    columns[0] = _mm256_shuffle_ps(low01, low23, 0x44);
    columns[1] = _mm256_shuffle_ps(low01, low23, 0xee);
    columns[2] = _mm256_shuffle_ps(high01, high23, 0x44);
    columns[3] = _mm256_shuffle_ps(high01, high23, 0xee);
}

#define HAS_MASKS
INLINE unsigned vec_nonzero_lanes(vec x) {
    return (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(x, _mm256_setzero_ps(), _CMP_NEQ_UQ));
}
