// A checked network: what the front end hands on. Nothing later needs to validate it.
#ifndef COMPILER_FRONT_NETWORK_H
#define COMPILER_FRONT_NETWORK_H

#include "compiler/expr/expr.h"
#include "runtime/blueprint.h"

typedef enum {
    LAYER_DENSE,
    LAYER_DROPOUT,
    LAYER_CONV,
    LAYER_MAX_POOL,
    LAYER_AVG_POOL,
    LAYER_BATCH_NORM,
    LAYER_LAYER_NORM,
    LAYER_ADD,
} LayerKind;

typedef struct {
    const char *name;    // "linear" if none is written
    const Expr *formula; // of argument 0, with every call inlined; null for softmax
} Activation;

constexpr int NO_PARAMETER = -1;

typedef struct {
    LayerKind kind;
    const char *label; // null only if it has no parameters and the user gave none
    const char *text;  // in a fixed spelling, such as "dense 16 relu"
    Shape input, output;
    Activation activation;

    double probability;          // dropout
    int kernel, stride, padding; // conv and pools; along the width alone if the input is CxL
    int addend;                  // add: the index of the earlier layer

    int weight, bias, running_mean, running_var; // indices of parameters, or NO_PARAMETER
} Layer;

typedef enum {
    LOSS_FORMULA,
    LOSS_CROSS_ENTROPY,        // the last activation is softmax
    LOSS_BINARY_CROSS_ENTROPY, // the last activation is sigmoid
    LOSS_PERCEPTRON,           // the network is one dense step layer
} LossKind;

typedef struct {
    LossKind kind;
    const char *name;
    const Expr *formula; // of arguments 0 (output) and 1 (target); null for the cross-entropies
} Loss;

typedef struct {
    Blueprint blueprint;
    Layer *layers;
    int layer_count;
    Loss loss;
    const char *untrainable; // why it cannot learn, such as a hidden step layer; or null
    ExprPool *pool;          // of its formulas
} Network;

// The most values that the input or any layer's output has.
static inline int widest_layer(const Network *network) {
    int widest = shape_size(network->blueprint.signature.input);
    for (int i = 0; i < network->layer_count; i++)
        if (shape_size(network->layers[i].output) > widest)
            widest = shape_size(network->layers[i].output);
    return widest;
}

#endif
