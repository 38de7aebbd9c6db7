#ifndef RUNTIME_SUPPORT_CLAMP_H
#define RUNTIME_SUPPORT_CLAMP_H

#include <math.h>

static inline double clamp(double value, double low, double high) {
    return fmin(fmax(value, low), high);
}

#endif
