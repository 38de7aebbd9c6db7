// ISO C: the one-lane case.
#define LANES 1
typedef float vec;
typedef uint32_t bits;

INLINE vec vec_load(const float *from) { return *from; }
INLINE void vec_store(float *to, vec x) { *to = x; }
INLINE vec vec_splat(float x) { return x; }
INLINE float vec_first(vec x) { return x; }
INLINE vec vec_sum(vec x, long count) {
    (void)count;
    return x;
}
INLINE vec vec_largest(vec x, long count) {
    (void)count;
    return x;
}

INLINE vec vec_add(vec a, vec b) { return a + b; }
INLINE vec vec_sub(vec a, vec b) { return a - b; }
INLINE vec vec_mul(vec a, vec b) { return a * b; }
INLINE vec vec_div(vec a, vec b) { return a / b; }
INLINE vec vec_fma(vec a, vec b, vec c) { return a * b + c; }
INLINE vec vec_neg(vec x) { return -x; }
INLINE vec vec_abs(vec x) { return fabsf(x); }
INLINE vec vec_sqrt(vec x) { return sqrtf(x); }
INLINE vec vec_min(vec a, vec b) { return b < a ? b : a; }
INLINE vec vec_max(vec a, vec b) { return b > a ? b : a; }

INLINE vec vec_if_less(vec a, vec b, vec x, vec y) { return a < b ? x : y; }
INLINE vec vec_if_equal(vec a, vec b, vec x, vec y) { return a == b ? x : y; }
INLINE vec vec_if_less_equal(vec a, vec b, vec x, vec y) { return a <= b ? x : y; }

INLINE void vec_load_columns(vec columns[4], const float *const rows[LANES], long first) {
    memcpy(columns, rows[0] + first, 4 * sizeof(float));
}

INLINE bits bits_of(vec x) {
    bits same;
    memcpy(&same, &x, sizeof same);
    return same;
}
INLINE vec bits_as_vec(bits x) {
    vec same;
    memcpy(&same, &x, sizeof same);
    return same;
}
INLINE vec bits_to_numbers(bits x) { return (float)(int32_t)x; }
INLINE bits bits_lane_numbers(void) { return 0; }
