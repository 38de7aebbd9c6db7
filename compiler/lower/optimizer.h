// From gradients to updates: summing over calls and machines, clipping and l2.
#ifndef COMPILER_LOWER_OPTIMIZER_H
#define COMPILER_LOWER_OPTIMIZER_H

#include "compiler/lower/gradient.h"

typedef enum {
    UPDATE_AT_ONCE, // as each gradient is ready, so that it never reaches memory
    UPDATE_AT_END,  // of the call, since clipping needs them all
    UPDATE_LATER,   // in a program of its own, after gradients have added up
} UpdateTime;

typedef struct {
    UpdateTime when;
    Gradient *held;
    int held_count;
} Updates;

// A Backward's `deliver`; the context is an Updates.
void take_gradient(Builder *b, Gradient gradient, void *context);
void append_held_updates(Builder *b, const Updates *updates);

#endif
