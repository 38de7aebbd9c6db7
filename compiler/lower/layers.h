// The forward pass of each kind of layer. Backward passes are derived from it.
#ifndef COMPILER_LOWER_LAYERS_H
#define COMPILER_LOWER_LAYERS_H

#include "compiler/lower/builder.h"

typedef struct {
    Tensor *inputs, *logits, *outputs; // logits: the outputs before the last activation
    Tensor *largest, *total;           // of each row, after a softmax
} Forward;

// Appends the steps from the input port to the last layer's output.
Forward append_forward(Builder *b);

#endif
