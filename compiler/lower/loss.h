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
// A row's part in the step's loss.
const Expr *append_row_weight(Builder *b);

#endif
