// The forward pass of each kind of layer. Backward passes are derived from it.
#ifndef COMPILER_LOWER_LAYERS_H
#define COMPILER_LOWER_LAYERS_H

#include "compiler/lower/builder.h"

typedef struct {
    Tensor *inputs, *logits, *outputs; // logits: the outputs before the last activation
    Tensor *largest, *log_total;       // of each row, after a softmax
} Forward;

constexpr double NORM_EPSILON = 1e-5;

static inline bool layer_weighs(const Layer *layer) {
    return layer->kind == LAYER_DENSE || layer->kind == LAYER_CONV;
}

// Whether a later `add` reads the layer's output.
bool is_addend(const Network *network, int index);
// Whether nothing but the next layer sees a layer's output, and sees it with no activation.
bool passes_straight_on(const Network *network, int index);
// Whether it is a dense layer that takes the network's input, which then has no need of a shape.
bool layer_sees_flat_input(const Network *network, int layer);

// Appends the steps from the input port to the last layer's output.
Forward append_forward(Builder *b);

#endif
