#include "runtime/score/decimal.h"

#include "runtime/model/finite.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

// Plain notation serves from 0.0001 up to 16 digits before the point.
constexpr int LEAST_PLAIN_POINT = -3;
constexpr int MOST_PLAIN_POINT = 16;

// Writes digits x 10^exponent.
static int write_decimal(char *text, bool negative, uint64_t digits, int exponent) {
    char reversed[20], *end = text;
    int count = 0;
    for (; digits; digits /= 10)
        reversed[count++] = (char)('0' + digits % 10);
    bool plain = count + exponent >= LEAST_PLAIN_POINT && count + exponent <= MOST_PLAIN_POINT;
    int point = plain ? count + exponent : 1;
    if (negative)
        *end++ = '-';
    for (int i = point > 0 ? 0 : point - 1; i < count || i < point; i++) {
        if (i == point)
            *end++ = '.';
        *end++ = i >= 0 && i < count ? reversed[count - 1 - i] : '0';
    }
    if (!plain) {
        int power = count + exponent - 1, size = power < 0 ? -power : power;
        *end++ = 'e';
        *end++ = power < 0 ? '-' : '+';
        if (size >= 100)
            *end++ = (char)('0' + size / 100);
        *end++ = (char)('0' + size / 10 % 10);
        *end++ = (char)('0' + size % 10);
    }
    *end = '\0';
    return (int)(end - text);
}

// Counts in a unit so small that the interval holds a whole number, and then drops digits for as
// long as it still does.
int decimal_near(char text[DECIMAL_BYTES], double value, double tolerance) {
    double size = fabs(value);
    if (size <= tolerance)
        return snprintf(text, DECIMAL_BYTES, "0");
    if (!is_finite(value) || size < 1e-280)
        return snprintf(text, DECIMAL_BYTES, "%.15g", value);
    tolerance = fmax(tolerance, size * 0x1p-50);
    int exponent = (int)floor(ilogb(tolerance) * (M_LN2 / M_LN10));
    double units = exp10(-exponent), exact = size * units;
    uint64_t low = (uint64_t)(exact - tolerance * units) + 1;
    uint64_t high = (uint64_t)(exact + tolerance * units);
    for (; (low + 9) / 10 <= high / 10; exponent++) {
        low = (low + 9) / 10;
        high /= 10;
        exact *= 0.1;
    }
    uint64_t digits = (uint64_t)llrint(exact);
    return write_decimal(text, value < 0,
                         digits < low    ? low
                         : digits > high ? high
                                         : digits,
                         exponent);
}

// Just under half the gap to the neighbour nearer 0, which is the smaller gap.
double float_tolerance(float value) {
    double gap = fabsf(value) - nextafterf(fabsf(value), 0);
    return 0.4999 * (gap > 0 && is_finite(gap) ? gap : FLT_TRUE_MIN);
}

int decimal_of_float(char text[DECIMAL_BYTES], float value) {
    bool whole = fabsf(value) < 1e15f && value == truncf(value);
    return decimal_near(text, value, whole ? 0.25 : float_tolerance(value));
}
