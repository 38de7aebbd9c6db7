#include "runtime/data/elements.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef float UnalignedFloat __attribute__((aligned(1), may_alias));
typedef double UnalignedDouble __attribute__((aligned(1), may_alias));

static bool is_native(ElementType type, int size) {
    return type.kind == 'f' && type.size == size && !type.big_endian;
}

static double half_value(uint64_t bits) {
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double size = exponent == 31  ? (fraction ? NAN : INFINITY)
                  : exponent == 0 ? ldexp(fraction, -24)
                                  : ldexp(fraction + 1024, exponent - 25);
    return bits >> 15 ? -size : size;
}

static double element_value(ElementType type, const uint8_t *bytes) {
    uint64_t bits = 0;
    for (int i = 0; i < type.size; i++)
        bits = bits << 8 | bytes[type.big_endian ? i : type.size - 1 - i];
    if (type.kind == 'u')
        return (double)bits;
    if (type.kind == 'i') {
        uint64_t sign = UINT64_C(1) << (8U * type.size - 1) % 64;
        return (double)(int64_t)((bits ^ sign) - sign);
    }
    if (type.size == 2)
        return half_value(bits);
    if (type.size == 4)
        return *(const UnalignedFloat *)&(uint32_t){(uint32_t)bits};
    return *(const UnalignedDouble *)&bits;
}

// NOLINTBEGIN(bugprone-branch-clone): to that check, all `omp simd` loops look alike
WIDE_LOOPS static void widen(ElementType type, const uint8_t *bytes, int count, double *values) {
    if (is_byte_type(type)) {
#pragma omp simd
        for (int i = 0; i < count; i++)
            values[i] = bytes[i];
    } else if (is_native(type, sizeof(float))) {
#pragma omp simd
        for (int i = 0; i < count; i++)
            values[i] = ((const UnalignedFloat *)bytes)[i];
    } else if (is_native(type, sizeof(double))) {
        memcpy(values, bytes, count * sizeof *values);
    } else {
        for (int i = 0; i < count; i++)
            values[i] = element_value(type, bytes + (size_t)i * type.size);
    }
}

void elements_widen(ElementType type, const void *elements, int count, double *values) {
    widen(type, elements, count, values);
}

WIDE_LOOPS static void scale(ElementType type, const uint8_t *bytes, int count,
                             const double *offsets, const double *multipliers, float *values) {
    if (is_byte_type(type)) {
#pragma omp simd
        for (int i = 0; i < count; i++)
            values[i] = scaled(bytes[i], offsets[i], multipliers[i]);
    } else if (is_native(type, sizeof(float))) {
#pragma omp simd
        for (int i = 0; i < count; i++)
            values[i] = scaled(((const UnalignedFloat *)bytes)[i], offsets[i], multipliers[i]);
    } else if (is_native(type, sizeof(double))) {
#pragma omp simd
        for (int i = 0; i < count; i++)
            values[i] = scaled(((const UnalignedDouble *)bytes)[i], offsets[i], multipliers[i]);
    } else {
        for (int i = 0; i < count; i++)
            values[i] = scaled(element_value(type, bytes + (size_t)i * type.size), offsets[i],
                               multipliers[i]);
    }
}

// NOLINTEND(bugprone-branch-clone)

void elements_scale(ElementType type, const void *elements, int count, const double *offsets,
                    const double *multipliers, float *values) {
    scale(type, elements, count, offsets, multipliers, values);
}
