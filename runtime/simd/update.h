// The update rules, as PyTorch defines them. Each moves one vector of weights; the optimizer's
// moments for it lie `stride` and 2 * `stride` floats further on. A `gain` is 1 - beta, worked out
// in double precision by the compiler.
#ifndef RUNTIME_SIMD_UPDATE_H
#define RUNTIME_SIMD_UPDATE_H

#include "runtime/pace.h"
#include "runtime/simd/simd.h"

// Fetches `count` more of a tile's lines, if any are left, and returns how many are done.
INLINE int fetch_lines(const float *weights, const long *lines, int done, int count, int total) {
    if (done == total)
        return done;
    UNROLL(4)
    for (int i = 0; i < count; i++)
        PREFETCH(weights + lines[done + i]);
    return done + count;
}

INLINE void update_sgd(float *weights, vec gradient, Pace pace) {
    vec_store(weights, vec_fma(vec_splat(-pace.rate), gradient, vec_load(weights)));
}

INLINE void update_momentum(float *weights, vec gradient, Pace pace, long stride, float momentum,
                            int nesterov) {
    vec velocity = vec_fma(vec_splat(momentum), vec_load(weights + stride), gradient);
    vec_store(weights + stride, velocity);
    update_sgd(weights, nesterov ? vec_fma(vec_splat(momentum), velocity, gradient) : velocity,
               pace);
}

INLINE vec update_average(float *average, vec value, float gain) {
    vec old = vec_load(average), moved = vec_fma(vec_splat(gain), vec_sub(value, old), old);
    vec_store(average, moved);
    return moved;
}

INLINE void update_rmsprop(float *weights, vec gradient, Pace pace, long stride, float gain,
                           float epsilon) {
    vec square = update_average(weights + stride, vec_mul(gradient, gradient), gain);
    update_sgd(weights, vec_div(gradient, vec_add(vec_sqrt(square), vec_splat(epsilon))), pace);
}

// AdamW too: Adam is the case of no decay.
INLINE void update_adam(float *weights, vec gradient, Pace pace, long stride, float mean_gain,
                        float square_gain, float epsilon, float decay) {
    vec mean = update_average(weights + stride, gradient, mean_gain);
    vec square = update_average(weights + 2 * stride, vec_mul(gradient, gradient), square_gain);
    vec size = vec_fma(vec_sqrt(square), vec_splat(pace.second_correction), vec_splat(epsilon));
    vec kept = vec_load(weights);
    if (decay != 0.0f)
        kept = vec_mul(kept, vec_splat(1.0f - pace.rate * decay));
    vec_store(weights,
              vec_fma(vec_splat(-pace.rate * pace.first_correction), vec_div(mean, size), kept));
}

#endif
