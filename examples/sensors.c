// Prints made-up vibration signals of a motor as CSV: 64 samples of x, 64 of y, and its state.
//     sensors ROWS SEED [--unlabelled]
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int AXES = 2;
constexpr int SAMPLES = 64;
constexpr int SAMPLES_A_TURN = 16;
enum { HEALTHY, MISALIGNED, LOOSE, STATES };

static const char *const state_names[STATES] = {"healthy", "misaligned", "loose"};
static const double turn = 6.283185307179586;

// Knuth's linear congruential generator, so that every machine prints the same rows.
static double uniform(uint64_t *seed, double low, double high) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return low + (high - low) * ldexp((double)(*seed >> 11), -53);
}

// A misaligned shaft shakes twice a turn, and a loose mount three times.
static void print_signal(uint64_t *seed, int state) {
    double phase = uniform(seed, 0, turn), strength = uniform(seed, 0.7, 1.3);
    double fault = state == HEALTHY ? 0 : uniform(seed, 0.3, 0.7);
    for (int i = 0; i < AXES * SAMPLES; i++) {
        int axis = i / SAMPLES;
        double angle = phase + turn * i / SAMPLES_A_TURN + turn / 4 * axis;
        double shake = strength * sin(angle) + fault * sin((state + 1) * angle);
        printf("%s%.3f", i ? "," : "", shake + uniform(seed, -0.4, 0.4));
    }
}

int main(int argc, char **argv) {
    int labelled = argc == 3;
    if (!labelled && (argc != 4 || strcmp(argv[3], "--unlabelled") != 0)) {
        fputs("usage: sensors ROWS SEED [--unlabelled]\n", stderr);
        return 2;
    }
    long rows = strtol(argv[1], nullptr, 10);
    uint64_t seed = strtoull(argv[2], nullptr, 10);
    for (long row = 0; row < rows; row++) {
        print_signal(&seed, (int)(row % STATES));
        printf("%s%s\n", labelled ? "," : "", labelled ? state_names[row % STATES] : "");
    }
    return 0;
}
