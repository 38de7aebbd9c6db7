// Prints one core's peak in GFLOP/s, for the widest vectors that the compiler's flags allow.
#include <stdio.h>
#include <time.h>

#if defined(__AVX512F__)
typedef float Vector __attribute__((vector_size(64)));
#elif defined(__AVX2__)
typedef float Vector __attribute__((vector_size(32)));
#else
typedef float Vector __attribute__((vector_size(16)));
#endif

#ifdef __AVX512BF16__
#include <immintrin.h>
#define ADVANCE(sum) sum = _mm512_dpbf16_ps(sum, (__m512bh)x, (__m512bh)y);
constexpr int FLOPS_A_LANE = 4;
#else
#define ADVANCE(sum) sum += x * y;
constexpr int FLOPS_A_LANE = 2;
#endif

// Enough sums to hide the latency. Each has a name, since compilers may keep an array in memory.
#define SIX(DO, p) DO(p##0) DO(p##1) DO(p##2) DO(p##3) DO(p##4) DO(p##5)
#if defined(__aarch64__) || defined(__AVX512F__)
#define EACH_SUM(DO) SIX(DO, a) SIX(DO, b) SIX(DO, c) SIX(DO, d)
#else
#define EACH_SUM(DO) SIX(DO, a) SIX(DO, b)
#endif

// The empty assembly hides a value from the optimiser, which would else share the products.
#ifdef __aarch64__
#define HIDE(value) __asm__ volatile("" : "+w"(value));
#else
#define HIDE(value) __asm__ volatile("" : "+v"(value));
#endif
#define DECLARE(sum) Vector sum = {};
#define STEP(sum) HIDE(x) ADVANCE(sum)
#define COUNT(sum) HIDE(sum) sums++;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

static double flops_a_second(void) {
    constexpr int TURNS = 500000;
    Vector x = (Vector){} + 0.731F, y = (Vector){} + 0.001F;
    int sums = 0;
    EACH_SUM(DECLARE)
    double start = now();
    for (int turn = 0; turn < TURNS; turn++) {
        EACH_SUM(STEP)
    }
    EACH_SUM(COUNT)
    return (double)TURNS * sums * FLOPS_A_LANE * sizeof x / sizeof x[0] / (now() - start);
}

int main(void) {
    double best = 0;
    for (int i = 0; i < 400; i++) {
        double speed = flops_a_second();
        best = speed > best ? speed : best;
    }
    printf("%.1f\n", best / 1e9);
    return 0;
}
