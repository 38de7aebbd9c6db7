// What a description says, as plain data: all that the runtime knows of a network but its code.
#ifndef RUNTIME_BLUEPRINT_H
#define RUNTIME_BLUEPRINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// `input N` is rank 1 and Nx1x1; `input CxL` is rank 2 and Cx1xL; `input CxHxW` is rank 3.
typedef struct {
    int rank, channels, height, width;
} Shape;

static inline int shape_size(Shape shape) { return shape.channels * shape.height * shape.width; }

// A number takes one unit. A category takes a unit for each value, in the order declared, except
// that a target of two values may be one sigmoid or step unit.
typedef struct {
    const char *name;
    const char *const *categories; // as written, numbers too; NULL for a number
    int category_count;
    bool fill_missing;   // missing = mean, or missing = zeros
    bool accept_unknown; // unknown = zeros
} Column;

typedef enum {
    OUTPUT_SOFTMAX, // one class a row
    OUTPUT_BINARY,  // sigmoid or step units: two classes, several 0/1 labels, or else values
    OUTPUT_VALUES,
} OutputKind;

typedef enum { SCALE_NONE, SCALE_STANDARD, SCALE_RANGE } InputScale;

typedef enum {
    TARGETS_AS_GIVEN,
    TARGETS_STANDARDISED, // less their mean, over their deviation
    TARGETS_DIVIDED,      // over their deviation, which keeps their sign
    TARGETS_LIKE_INPUTS,  // an autoencoder's: scaled exactly as the inputs are
} TargetScale;

// What goes into a network and what comes out.
typedef struct {
    Shape input; // with declared columns: rank 1, and the sum of their units
    const Column *input_columns, *target_columns;
    int input_column_count, target_column_count; // 0 where none are declared
    bool autoencoder;                            // target input

    int output_width;
    OutputKind output_kind;
    const char *output_activation;
    double output_low, output_high; // that activation's range, which may be infinite

    InputScale input_scale;
    bool scale_is_written; // false if input_scale is the default
    TargetScale target_scale;
} Signature;

typedef enum { OPTIMIZER_SGD, OPTIMIZER_ADAM, OPTIMIZER_ADAMW, OPTIMIZER_RMSPROP } OptimizerKind;

typedef struct {
    OptimizerKind kind;
    double rate, momentum, beta1, beta2, epsilon, decay, alpha;
    bool nesterov;
} Optimizer;

typedef enum { SCHEDULE_CONSTANT, SCHEDULE_COSINE, SCHEDULE_STEP, SCHEDULE_PLATEAU } ScheduleKind;

typedef struct {
    ScheduleKind kind;
    int warmup, every, patience;
    double factor;
} Schedule;

enum { BATCH_ALL = 0 };

typedef struct {
    Optimizer optimizer;
    Schedule schedule;
    int batch;
    int epochs;   // 0: 100, or enough for 5,000 steps if that is more
    int patience; // 0: off
    double l2, clip, validate;
    bool balance, bf16;
    bool perceptron; // stop after an epoch with a loss of 0, which is one with no mistake
    bool batch_norm; // a lone last row sits its epoch out
    uint64_t seed;
} Settings;

typedef enum { INIT_ZEROS, INIT_ONES, INIT_HE, INIT_XAVIER, INIT_LECUN } Initialiser;

// A tensor of the model, named and shaped as in PyTorch: outputs x inputs [x height] [x width].
typedef struct {
    const char *layer; // "layer1"
    const char *role;  // "weight", "bias", "running_mean" or "running_var"
    int rank, shape[4];
    Initialiser initialiser;
    bool trained; // false for running statistics and in frozen layers
} Parameter;

static inline size_t parameter_size(const Parameter *parameter) {
    size_t size = 1;
    for (int i = 0; i < parameter->rank; i++)
        size *= (size_t)parameter->shape[i];
    return size;
}

typedef struct {
    const char *name;        // a C identifier
    const char *description; // the text of the .nn file
    // What decides the outputs, in a fixed spelling: a line for the input and for each layer, as
    // in "layer1: dense 16 relu". Networks with the same text can run each other's models.
    const char *architecture;
    Signature signature;
    Settings settings;
    const Parameter *parameters;
    int parameter_count;
} Blueprint;

#endif
