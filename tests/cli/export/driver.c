// Calls the export of `network net` on the rows of inputs.txt, and prints numbers for a test to
// compare. It is C99 and C++, like the export.
#ifdef HAS_EXPORT
#include "out/net.h"

#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef INPUT
#define INPUT float
#endif

enum { MOST_VALUES = 1 << 16 };
static INPUT inputs[MOST_VALUES];
static float targets[MOST_VALUES], outputs[MOST_VALUES];
static size_t rows;

static void require(int holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "%s\n", what);
        exit(1);
    }
}

// Returns how many numbers went to whichever array is given.
static size_t read_numbers(const char *path, INPUT *as_inputs, float *as_floats) {
    FILE *file = fopen(path, "r");
    size_t count = 0;
    double value;
    while (file && count < MOST_VALUES && fscanf(file, "%lf", &value) == 1)
        if (as_inputs)
            as_inputs[count++] = (INPUT)value;
        else
            as_floats[count++] = (float)value;
    if (file)
        fclose(file);
    return count;
}

static void print(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        printf("%.9g\n", (double)values[i]);
}

static void predict(void) {
    for (size_t row = 0; row < rows; row++)
        net_predict(inputs + row * NET_INPUTS, outputs + row * NET_OUTPUTS);
    print(outputs, rows * NET_OUTPUTS);
}

// The scratch is dirty, aligned for no more than a float, and ends where its allocation does.
static void predict_with(void) {
    char *scratch = (char *)malloc(sizeof(float) + NET_SCRATCH_BYTES);
    for (size_t row = 0; row < rows; row++) {
        memset(scratch, 0xff, sizeof(float) + NET_SCRATCH_BYTES);
        net_predict_with(inputs + row * NET_INPUTS, outputs + row * NET_OUTPUTS,
                         scratch + sizeof(float));
    }
    free(scratch);
    print(outputs, rows * NET_OUTPUTS);
}

// 0, 1, 2 and 3 rows, and then the rest, in arrays of just that size.
static void predict_batch(void) {
    for (size_t done = 0, turn = 0; done < rows; turn++) {
        size_t count = turn < 4 && done + turn <= rows ? turn : rows - done;
        size_t bytes = count * NET_INPUTS * sizeof(INPUT);
        INPUT *from = (INPUT *)memcpy(malloc(bytes + 1), inputs + done * NET_INPUTS, bytes);
        float *to = (float *)calloc(count * NET_OUTPUTS * sizeof(float) + 1, 1);
        net_predict_batch(from, to, count);
        require(((char *)to)[count * NET_OUTPUTS * sizeof(float)] == 0, "wrote past the outputs");
        print(to, count * NET_OUTPUTS);
        free(from);
        free(to);
        done += count;
    }
}

#ifdef NET_CLASSES
static void classify(void) {
    for (size_t row = 0; row < rows; row++) {
        int best = net_classify(inputs + row * NET_INPUTS);
        puts(best < 0 ? "refused" : net_labels[best]);
    }
}
#endif

#ifdef HAS_GRADIENT
static void gradient(void) {
    static float jacobian[NET_OUTPUTS * NET_INPUTS];
    for (size_t row = 0; row < rows; row++) {
        net_gradient(inputs + row * NET_INPUTS, outputs, jacobian);
        print(jacobian, NET_OUTPUTS * NET_INPUTS);
    }
}

static void differences(void) {
    static float jacobian[NET_OUTPUTS * NET_INPUTS];
    const INPUT step = 1.0f / 64;
    for (INPUT *row = inputs; row < inputs + rows * NET_INPUTS; row += NET_INPUTS) {
        for (int i = 0; i < NET_INPUTS; i++) {
            INPUT middle = row[i];
            for (int side = 0; side < 2; side++) {
                row[i] = side ? middle + step : middle - step;
                net_predict(row, outputs + side * NET_OUTPUTS);
            }
            row[i] = middle;
            for (int o = 0; o < NET_OUTPUTS; o++)
                jacobian[o * NET_INPUTS + i] =
                    (outputs[NET_OUTPUTS + o] - outputs[o]) / (float)(2 * step);
        }
        print(jacobian, NET_OUTPUTS * NET_INPUTS);
    }
}
#endif

#ifdef NET_WEIGHTS
static net_state *state_at(size_t offset) {
    static uint64_t room[sizeof(net_state) / sizeof(uint64_t) + 8];
    return (net_state *)(void *)(room + offset);
}

// Two epochs. Between them the state moves to another alignment, and is offered a bad last row.
static net_state *learn(float *losses) {
    net_state *state = state_at(0);
    net_state_init(state);
    losses[0] = net_train(state, inputs, NET_TARGETS ? targets : NULL, rows);
    state = (net_state *)memmove(state_at(1), state, sizeof *state);

    INPUT *last = inputs + (rows - 1) * NET_INPUTS, kept = *last;
    *last = (INPUT)atof("nan");
    float refusal = net_train(state, inputs, NET_TARGETS ? targets : NULL, rows);
    require(refusal != refusal, "learned from a gap");
    *last = kept;
#ifdef NET_CLASSES
    const float no_class[] = {NET_CLASSES};
    refusal = net_train(state, inputs, no_class, 1);
    require(refusal != refusal, "learned from a class that there is not");
#endif
    losses[1] = net_train(state, inputs, NET_TARGETS ? targets : NULL, rows);
    return state;
}

static void losses(void) {
    learn(outputs);
    print(outputs, 2);
}

static void weights(void) {
    net_state_get_weights(learn(outputs), outputs);
    print(outputs, NET_WEIGHTS);
}

// By a fresh state that is given the learned weights.
static void predict_learned(void) {
    net_state_get_weights(learn(outputs), outputs);
    net_state_init(state_at(3));
    net_state_set_weights(state_at(3), outputs);
    for (size_t row = 0; row < rows; row++)
        net_state_predict(state_at(3), inputs + row * NET_INPUTS, outputs + row * NET_OUTPUTS);
    print(outputs, rows * NET_OUTPUTS);
}
#endif

static int floating_point_mode(void) {
    volatile float smallest_normal = 1.17549435e-38f, half = smallest_normal / 2;
    return 2 * fegetround() + (half > 0);
}

#define OFFER(job) (strcmp(argv[1], #job) == 0 ? job() : (void)0)

int main(int argc, char **argv) {
    require(argc == 2, "name a job");
    rows = read_numbers("inputs.txt", inputs, NULL) / NET_INPUTS;
    read_numbers("targets.txt", NULL, targets);
    int mode = floating_point_mode();
    OFFER(predict), OFFER(predict_with), OFFER(predict_batch);
#ifdef NET_CLASSES
    OFFER(classify);
#endif
#ifdef HAS_GRADIENT
    OFFER(gradient), OFFER(differences);
#endif
#ifdef NET_WEIGHTS
    OFFER(losses), OFFER(weights), OFFER(predict_learned);
#endif
    require(floating_point_mode() == mode, "the floating-point mode changed");
    return 0;
}
#endif
