// Backpropagation, derived step by step from the forward pass.
#ifndef COMPILER_LOWER_GRADIENT_H
#define COMPILER_LOWER_GRADIENT_H

#include "compiler/lower/builder.h"

typedef struct {
    Tensor *parameter, *tensor;
    int layer;
    bool of_all_machines; // it came from sums that were exchanged already
} Gradient;

typedef struct {
    int forward_steps;      // the program's first steps, which are differentiated
    Tensor *end, *seed;     // the last of their tensors that matters, and its gradient
    const Tensor *variable; // what to differentiate by; null for every trained parameter
    // Called as each parameter's gradient is ready. By then the backward pass has no more use for
    // the old value of the parameter, so a step appended here may change it.
    void (*deliver)(Builder *b, Gradient gradient, void *context);
    void *context;
} Backward;

// Returns the variable's gradient, or null if there is no variable or nothing depends on it.
Tensor *append_backward(Builder *b, const Backward *backward);

#endif
