// Tests that go by the bits, so that no compiler flag can fold them away.
#ifndef RUNTIME_MODEL_FINITE_H
#define RUNTIME_MODEL_FINITE_H

#include <stdint.h>
#include <string.h>

static inline bool is_finite(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (bits >> 52 & 0x7ff) != 0x7ff;
}

static inline bool all_finite(const float *values, size_t count) {
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        finite &= (bits >> 23 & 0xff) != 0xff;
    }
    return finite;
}

#endif
