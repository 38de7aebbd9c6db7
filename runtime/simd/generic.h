// Four lanes, in whatever instructions GCC or Clang finds for them.
#define LANES 4
typedef float vec __attribute__((vector_size(16)));

INLINE vec vec_of(float a, float b, float c, float d) {
    vec lanes = {a, b, c, d};
    return lanes;
}

INLINE vec vec_splat(float x) { return vec_of(x, x, x, x); }
INLINE vec vec_fma(vec a, vec b, vec c) { return a * b + c; }
INLINE vec vec_sqrt(vec x) { return vec_of(sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])); }

INLINE vec vec_unless_less(vec a, vec b, vec x, vec y) {
    typedef __typeof__(a < b) mask;
    mask less = a < b;
    return (vec)(((mask)x & ~less) | ((mask)y & less));
}
INLINE vec vec_min(vec a, vec b) { return vec_unless_less(b, a, a, b); }
INLINE vec vec_max(vec a, vec b) { return vec_unless_less(a, b, a, b); }

INLINE vec vec_sum(vec x, long count) {
    (void)count;
    return vec_splat((x[0] + x[2]) + (x[1] + x[3]));
}
INLINE vec vec_largest(vec x, long count) {
    (void)count;
    x = vec_max(x, vec_of(x[2], x[3], x[0], x[1]));
    return vec_splat(x[1] > x[0] ? x[1] : x[0]);
}

INLINE void vec_load_columns(vec columns[4], const float *const rows[LANES], long first) {
    UNROLL(4)
    for (int i = 0; i < 4; i++)
        columns[i] =
            vec_of(rows[0][first + i], rows[1][first + i], rows[2][first + i], rows[3][first + i]);
}
