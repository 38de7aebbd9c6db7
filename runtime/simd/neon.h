// NEON, on 64-bit Arm.
#include <arm_neon.h>

#define LANES 4
typedef float32x4_t vec;

INLINE vec vec_splat(float x) { return vdupq_n_f32(x); }
INLINE vec vec_fma(vec a, vec b, vec c) { return vfmaq_f32(c, a, b); }
INLINE vec vec_sqrt(vec x) { return vsqrtq_f32(x); }
INLINE vec vec_min(vec a, vec b) { return vminq_f32(a, b); }
INLINE vec vec_max(vec a, vec b) { return vmaxq_f32(a, b); }
INLINE vec vec_sum(vec x, long count) {
    (void)count;
    return vec_splat(vaddvq_f32(x));
}
INLINE vec vec_largest(vec x, long count) {
    (void)count;
    return vec_splat(vmaxvq_f32(x));
}

INLINE void vec_load_columns(vec columns[4], const float *const rows[LANES], long first) {
    float32x4x2_t even = vzipq_f32(vld1q_f32(rows[0] + first), vld1q_f32(rows[2] + first));
    float32x4x2_t odd = vzipq_f32(vld1q_f32(rows[1] + first), vld1q_f32(rows[3] + first));
    columns[0] = vzip1q_f32(even.val[0], odd.val[0]);
    columns[1] = vzip2q_f32(even.val[0], odd.val[0]);
    columns[2] = vzip1q_f32(even.val[1], odd.val[1]);
    columns[3] = vzip2q_f32(even.val[1], odd.val[1]);
}
