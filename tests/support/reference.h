// A naive network in double precision, written from PyTorch's definitions. It shares no formula
// and no structure with the compiler, since it would then share their faults.
#ifndef TESTS_SUPPORT_REFERENCE_H
#define TESTS_SUPPORT_REFERENCE_H

#include "runtime/support/memory.h"

#include <stdint.h>

// A function's value and slope at a point, and how far that point is from a jump in the slope.
typedef struct {
    double value, slope, to_kink;
} RefPoint;

typedef struct {
    const char *call;       // as a description writes it: "leaky_relu(slope = 0.2)"
    const char *definition; // its `define` line, or null if it is built in
    // An activation ignores the target. Null for what is not elementwise or needs the logits.
    RefPoint (*at)(double x, double target);
} RefFormula;

extern const RefFormula ref_activations[], ref_losses[]; // each ends with a null call
const RefFormula *ref_formula(const RefFormula *table, const char *call); // null if absent

typedef enum {
    REF_END,
    REF_DENSE,
    REF_CONV,
    REF_DROPOUT,
    REF_MAX_POOL,
    REF_AVG_POOL,
    REF_BATCH_NORM,
    REF_LAYER_NORM,
    REF_ADD,
} RefKind;

typedef struct {
    RefKind kind;
    int size;               // units, output channels, a pool's side, or the index of an addend
    const char *activation; // a call in ref_activations; null is linear
    int kernel, stride, padding;
    double probability;
    bool no_bias, frozen;
} RefLayer;

typedef struct {
    int channels, height, width; // `input N` is {N, 0, 0}, and `input CxL` is {C, 0, L}
} RefShape;

typedef enum {
    REF_SGD,
    REF_MOMENTUM,
    REF_NESTEROV,
    REF_ADAM,
    REF_ADAMW,
    REF_RMSPROP,
    REF_OPTIMIZERS,
} RefOptimizer;

constexpr int REF_LAYER_LIMIT = 24;
constexpr int REF_BATCH_ALL = 0;

typedef struct {
    RefShape input;
    bool balance, autoencoder, bf16;
    RefLayer layers[REF_LAYER_LIMIT]; // ends with REF_END; layer i is labelled "l<i>"
    const char *loss;                 // a call in ref_losses
    RefOptimizer optimizer;
    int batch;
    double l2, clip;
} RefNetwork;

// None is a default, so that a figure which the compiler drops shows. The large epsilon keeps the
// adaptive rules from blowing up the rounding noise in a gradient that is truly zero.
constexpr double REF_MOMENTUM_FACTOR = 0.8;
constexpr double REF_BETA1 = 0.85;
constexpr double REF_BETA2 = 0.97;
constexpr double REF_EPSILON = 0.002;
constexpr double REF_DECAY = 0.3;
constexpr double REF_ALPHA = 0.9;

char *ref_describe(Arena *arena, const RefNetwork *network);
int ref_size(RefShape shape);
RefShape ref_output_shape(const RefLayer *layer, RefShape input);
bool ref_has_layer(const RefNetwork *network, RefKind kind);

typedef struct {
    unsigned short state[3];
} RefRandom;

RefRandom ref_seed(unsigned seed);
double ref_uniform(RefRandom *random, double low, double high);
int ref_below(RefRandom *random, int count);
RefNetwork ref_random_network(RefRandom *random);

typedef struct {
    const char *name; // "l0.weight"
    int count;
    double *values, *gradient, *first, *second; // the last two are the optimizer's moments
    bool trained, decays;                       // decays: under l2
} RefTensor;

// A layer with its tensors, and with its values for each row of the latest batch.
typedef struct {
    RefLayer layer;
    int index;
    RefShape input, output;
    RefTensor *weight, *bias, *running_mean, *running_var;
    double *x, *z, *y; // the input, and the output before and after the activation
    double *dx, *dz, *dy;
} RefStage;

typedef struct {
    RefNetwork network;
    RefStage stages[REF_LAYER_LIMIT];
    RefTensor tensors[4 * REF_LAYER_LIMIT];
    int stage_count, tensor_count, inputs, outputs, steps;
    double *losses; // unweighted, for each row of the latest batch
    // The closest that training has come to a kink without lying on it. Below float's rounding,
    // correct code may take the other side.
    double margin;
} RefModel;

// Row i is inputs, then a target for each output, then a weight, at data + order[i] * that width.
typedef struct {
    const double *data;
    const uint32_t *order;
    int rows;
    bool training;
    uint32_t dropout_key;
} RefBatch;

// Random weights that floats hold exactly, and room for batches of `row_limit` rows.
RefModel *ref_model(Arena *arena, const RefNetwork *network, int row_limit, RefRandom *random);
static inline int ref_row_width(const RefModel *model) {
    return model->inputs + model->outputs + 1;
}
static inline const double *ref_outputs(const RefModel *model) {
    return model->stages[model->stage_count - 1].y;
}
// Random rows whose targets suit the loss. A softmax's are one-hot, or else probabilities.
double *ref_data(Arena *arena, const RefModel *model, int rows, bool one_hot, RefRandom *random);

// Returns the mean of the rows' weighted losses. Training also moves the running statistics.
double ref_forward(RefModel *model, const RefBatch *batch);
// The gradient of what ref_forward last returned.
void ref_backward(RefModel *model, const RefBatch *batch);
void ref_update(RefModel *model, double rate);

// One layer, without its activation: from x to z, and from dz into dx and the gradients.
void ref_layer_forward(RefModel *model, RefStage *stage, const RefBatch *batch);
void ref_layer_backward(RefModel *model, RefStage *stage, const RefBatch *batch);
void ref_note_kink(RefModel *model, double distance);

#endif
