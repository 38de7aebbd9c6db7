#include "runtime/data/number.h"

#include "runtime/support/memory.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

constexpr int UINT64_DIGITS = 19;
constexpr int EXACT_POWERS = 22;
constexpr int EXPONENT_CAP = 1 << 28;

static const double POWERS_OF_TEN[EXACT_POWERS + 1] = {
    1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static const char MINUS_SIGN[] = "\xE2\x88\x92"; // U+2212

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

// The sum wraps round if there are too many digits, and is then not used.
static const char *read_digits(const char *text, uint64_t *sum) {
    uint64_t digits = *sum;
    for (; is_digit(*text); text++)
        digits = digits * 10 + (uint64_t)(*text - '0');
    *sum = digits;
    return text;
}

static bool read_exponent(const char *text, long *exponent) {
    if (*text != 'e' && *text != 'E')
        return false;
    bool negative = *++text == '-';
    text += negative || *text == '+';
    if (!is_digit(*text))
        return false;
    long size = 0;
    for (; is_digit(*text); text++)
        size = size < EXPONENT_CAP ? size * 10 + (*text - '0') : size;
    *exponent += negative ? -size : size;
    return !*text;
}

// One operation on exact operands rounds correctly. In long double it is rounded a second time,
// which does harm only if the first result lies just half way between two doubles.
static bool scale_exactly(uint64_t digits, long exponent, double *value) {
    if (labs(exponent) > EXACT_POWERS)
        return false;
    double power = POWERS_OF_TEN[labs(exponent)];
    if (digits <= UINT64_C(1) << DBL_MANT_DIG) {
        *value = exponent < 0 ? (double)(int64_t)digits / power : (double)(int64_t)digits * power;
        return true;
    }
    long double wide = exponent < 0 ? (long double)digits / power : (long double)digits * power;
    *value = (double)wide;
    long double mirrored = wide + (wide - *value);
    return LDBL_MANT_DIG >= 64 && (mirrored == *value || (double)mirrored != mirrored);
}

// strtod is given digits and an exponent alone, since the mark is where locales differ.
static double scale_by_strtod(const char *start, const char *end, long exponent) {
    constexpr int EXPONENT_BYTES = 24;
    char *text = allocate((size_t)(end - start) + EXPONENT_BYTES, 1), *out = text;
    for (; start < end; start++)
        if (is_digit(*start))
            *out++ = *start;
    snprintf(out, EXPONENT_BYTES, "e%ld", exponent);
    double value = strtod(text, nullptr);
    free(text);
    return value;
}

bool parse_number(const char *text, char decimal_mark, double *value) {
    bool negative = *text == '-';
    text += negative | (*text == '+');
    if (*text == MINUS_SIGN[0] && !negative && strncmp(text, MINUS_SIGN, 3) == 0) {
        negative = true;
        text += 3;
    }
    uint64_t digits = 0;
    const char *end = read_digits(text, &digits);
    long count = end - text, exponent = 0;
    if (*end == decimal_mark) {
        const char *fraction = end + 1;
        end = read_digits(fraction, &digits);
        exponent = fraction - end;
        count -= exponent;
    }
    if (count == 0 || (*end && !read_exponent(end, &exponent)))
        return false;
    for (const char *c = text; count > UINT64_DIGITS && (*c == '0' || *c == decimal_mark); c++)
        count -= *c == '0';
    double size = 0;
    if (count > UINT64_DIGITS || !scale_exactly(digits, exponent, &size))
        size = scale_by_strtod(text, end, exponent);
    *value = size * (1 - 2 * negative); // a branch on the sign would be mispredicted
    return true;
}

bool may_group_thousands(const char *text) {
    text += *text == '-' || *text == '+';
    size_t digits = strspn(text, "0123456789");
    const char *mark = text + digits;
    return *text != '0' && digits >= 1 && digits <= 3 && (*mark == '.' || *mark == ',') &&
           strlen(mark + 1) == 3 && strspn(mark + 1, "0123456789") == 3;
}

bool is_gap(const char *text) {
    static const char *const GAPS[] = {"", "NA", "?", "N/A", "n/a", "#N/A", "NULL", "null"};
    for (int i = 0; i < COUNT_OF(GAPS); i++)
        if (*text == GAPS[i][0] && strcmp(text, GAPS[i]) == 0)
            return true;
    return strcasecmp(text + (*text == '-'), "nan") == 0;
}

bool is_whole(double value) { return value == floor(value); }
