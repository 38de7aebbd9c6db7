#ifndef RUNTIME_SUPPORT_CLAMP_H
#define RUNTIME_SUPPORT_CLAMP_H

#include <math.h>
#include <stddef.h>

static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

static inline double clamp(double value, double low, double high) {
    return fmin(fmax(value, low), high);
}

#endif
