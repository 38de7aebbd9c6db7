#ifndef COMPILER_LOWER_LOSS_H
#define COMPILER_LOWER_LOSS_H

#include "compiler/lower/layers.h"

typedef struct {
    const Expr *term;  // sums, over a row's outputs, to its loss
    const Expr *slope; // the derivative of that sum by each element of `end`
    Tensor *end;
} LossTerms;

// Receives the targets, and appends whatever the terms need.
LossTerms append_loss_terms(Builder *b, const Forward *forward);

#endif
