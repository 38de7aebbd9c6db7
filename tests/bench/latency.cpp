// Times whatever subject.h defines: set_up(), and predict() on ROWS rows of INPUTS and OUTPUTS.
// Prints the nanoseconds of a call, and then the outputs for inputs.bin.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

static void read_floats(FILE *file, float *values, size_t count) {
    if (!file || fread(values, sizeof *values, count, file) != count)
        abort();
}

#include "subject.h"

alignas(64) static float input[ROWS * INPUTS], output[ROWS * OUTPUTS];

// Each call waits on the last, so that the processor cannot overlap them.
static double seconds_for(long calls) {
    auto start = std::chrono::steady_clock::now();
    for (long call = 0; call < calls; call++) {
        predict(input, output);
        input[0] = 0.5f + 1e-6f * output[0];
        __asm__ volatile("" : : "r"(input), "r"(output) : "memory");
    }
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

int main() {
    set_up();
    read_floats(fopen(FOLDER "/inputs.bin", "rb"), input, ROWS * INPUTS);
    float first = input[0];
    long calls = 1;
    while (seconds_for(calls) < 0.005)
        calls *= 2;
    double best = seconds_for(calls);
    for (int turn = 0; turn < 30; turn++)
        best = std::min(best, seconds_for(calls));
    printf("%g\n", best / calls * 1e9);

    input[0] = first;
    predict(input, output);
    for (float value : output)
        printf("%.9g\n", value);
}
