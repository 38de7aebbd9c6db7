// The words that GCC's and Clang's vector extensions give on every instruction set.
typedef uint32_t bits __attribute__((vector_size(sizeof(vec))));
typedef int32_t signed_bits __attribute__((vector_size(sizeof(vec))));
typedef float unaligned_vec __attribute__((vector_size(sizeof(vec)), aligned(sizeof(float))));

INLINE vec vec_load(const float *from) { return *(const unaligned_vec *)from; }
INLINE void vec_store(float *to, vec x) { *(unaligned_vec *)to = x; }
INLINE float vec_first(vec x) { return x[0]; }

INLINE vec vec_add(vec a, vec b) { return a + b; }
INLINE vec vec_sub(vec a, vec b) { return a - b; }
INLINE vec vec_mul(vec a, vec b) { return a * b; }
INLINE vec vec_div(vec a, vec b) { return a / b; }
INLINE vec vec_neg(vec x) { return -x; }
INLINE vec vec_abs(vec x) { return (vec)((bits)x & 0x7fffffffu); }

#ifndef CHOOSE
INLINE vec vec_select(bits mask, vec x, vec y) {
    return (vec)(((bits)x & mask) | ((bits)y & ~mask));
}
#define CHOOSE(a, relation, predicate, b, x, y) vec_select((bits)((a)relation(b)), x, y)
#endif

INLINE vec vec_if_less(vec a, vec b, vec x, vec y) { return CHOOSE(a, <, _CMP_LT_OQ, b, x, y); }
INLINE vec vec_if_equal(vec a, vec b, vec x, vec y) { return CHOOSE(a, ==, _CMP_EQ_OQ, b, x, y); }
INLINE vec vec_if_less_equal(vec a, vec b, vec x, vec y) {
    return CHOOSE(a, <=, _CMP_LE_OQ, b, x, y);
}

INLINE bits bits_of(vec x) { return (bits)x; }
INLINE vec bits_as_vec(bits x) { return (vec)x; }
INLINE vec bits_to_numbers(bits x) { return __builtin_convertvector((signed_bits)x, vec); }
INLINE bits bits_lane_numbers(void) {
    static const uint32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    bits lanes;
    memcpy(&lanes, numbers, sizeof lanes);
    return lanes;
}
