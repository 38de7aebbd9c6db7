// Prints each vector function's worst error against libm's doubles, over every STRIDE-th float.
#include "runtime/simd/functions.h"

#include <stdio.h>
#include <stdlib.h>

#define FUNCTIONS(X)                                                                               \
    X(exp) X(log) X(log1p) X(tanh) X(erf) X(sin) X(cos) X(sigmoid) X(softplus) X(power)

static double sigmoid(double x) { return 1 / (1 + exp(-x)); }

static double softplus(double x) { return x > 40 ? x : log1p(exp(x)); }

static double power(double x) { return pow(x, 1.5f); }
static vec vec_power(vec x) { return vec_pow(x, vec_splat(1.5f)); }

// Relative, but for waves, whose zeros are everywhere, and for results too small for a float.
static double error_of(double (*exact)(double), float x, float y) {
    double wanted = exact(x);
    if (exact == power && isinf(x) && x < 0)
        return 0; // C calls this infinite; as a negative base with a fraction, it is NaN here
    if (isnan(wanted) || isnan(y))
        return isnan(wanted) && isnan(y) ? 0 : INFINITY;
    if (fabs(wanted) > 0.9999 * FLT_MAX)
        return y / copysign(FLT_MAX, wanted) > 0.999 ? 0 : INFINITY;
    if ((exact == tanh || exact == erf) && fabsf(y) > 1)
        return INFINITY;
    if (fabs(y - wanted) < 2e-38)
        return 0;
    if (exact == sin || exact == cos)
        return fabs(y - wanted);
    return fabs((y - wanted) / wanted) / (exact == power ? 1 + fabs(log(wanted)) : 1);
}

static double worst_in(double (*exact)(double), vec (*quick)(vec), const float *x) {
    float y[LANES];
    double worst = 0;
    vec_store(y, quick(vec_load(x)));
    for (int i = 0; i < LANES; i++)
        worst = fmax(worst, error_of(exact, x[i], y[i]));
    return worst;
}

static double worst_error(double (*exact)(double), vec (*quick)(vec), uint64_t stride) {
    static const float edges[2 * 16] = {0,     -0.0f,   1,        -1,      INFINITY, -INFINITY,
                                        NAN,   FLT_MAX, -FLT_MAX, FLT_MIN, 1e-45f,   88.7f,
                                        88.8f, -87.3f,  -104,     8192,    8193};
    double worst = 0;
    for (int i = 0; i < 2 * 16; i += LANES)
        worst = fmax(worst, worst_in(exact, quick, edges + i));
    for (uint64_t pattern = 0; pattern < 1ull << 32;) {
        float x[LANES];
        for (int i = 0; i < LANES; i++, pattern += stride)
            memcpy(&x[i], &(uint32_t){(uint32_t)pattern}, sizeof(float));
        worst = fmax(worst, worst_in(exact, quick, x));
    }
    return worst;
}

#define CALLABLE(name)                                                                             \
    static vec call_##name(vec x) { return vec_##name(x); }
FUNCTIONS(CALLABLE)

int main(int argc, char **argv) {
    uint64_t stride = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
#define PRINT(name)                                                                                \
    printf("\"" #name "\": %g, ", fmin(worst_error(name, call_##name, stride), 1e9));
    printf("{");
    FUNCTIONS(PRINT)
    printf("\"lanes\": %d}\n", LANES);
    return 0;
}
