// Random numbers that come from a unit's position, and so need no memory.
#ifndef RUNTIME_SIMD_RANDOM_H
#define RUNTIME_SIMD_RANDOM_H

#include "runtime/simd/simd.h"

// The constants are those of Chris Wellons's lowbias32. Only the high bits are used.
#define MIX(x) ((x) ^= (x) >> 16, (x) *= 0x7feb352du, (x) ^= (x) >> 15, (x) *= 0x846ca68bu)

// Uniform in [0, 1). Lane i is a hash of counter + i * step, so a unit draws the same number
// whatever the layout, the instruction set or the thread.
INLINE vec vec_random(uint32_t key, uint32_t stream, long counter, long step) {
    const uint32_t spread = 0x9e3779b1u;
    key += stream;
    MIX(key);
    bits x = bits_lane_numbers() * ((uint32_t)step * spread);
    x += (uint32_t)counter * spread + key;
    MIX(x);
    return vec_mul(bits_to_numbers(x >> 8), vec_splat(1.0f / 16777216.0f));
}

#endif
