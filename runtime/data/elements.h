// The numbers of a binary array.
#ifndef RUNTIME_DATA_ELEMENTS_H
#define RUNTIME_DATA_ELEMENTS_H

#include <stddef.h>
#include <stdint.h> // which defines __GLIBC__

// For loops over whole rows: the runtime is built for any CPU, and picks the widest copy at load.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define WIDE_LOOPS [[gnu::target_clones("avx512f", "avx2", "default")]]
#else
#define WIDE_LOOPS
#endif

typedef struct {
    char kind;    // 'u', 'i' or 'f', as in NumPy
    uint8_t size; // 1, 2, 4 or 8 bytes
    bool big_endian;
} ElementType;

static inline bool is_byte_type(ElementType type) { return type.kind == 'u' && type.size == 1; }

// The elements need no alignment.
void elements_widen(ElementType type, const void *elements, int count, double *values);

// The one formula for scaling, so that a row gives the same floats from a file of any format.
static inline float scaled(double value, double offset, double multiplier) {
    return (float)((value - offset) * multiplier);
}

void elements_scale(ElementType type, const void *elements, int count, const double *offsets,
                    const double *multipliers, float *values);

#endif
