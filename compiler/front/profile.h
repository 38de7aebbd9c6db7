// What an activation is like, found from its formula so that a user's own gets the same defaults
// and checks as a built-in. A null formula is softmax.
#ifndef COMPILER_FRONT_PROFILE_H
#define COMPILER_FRONT_PROFILE_H

#include "compiler/expr/expr.h"

// Whether it passes positive values and damps negative ones, as He's initial weights assume.
bool is_rectifier(ExprPool *pool, const Expr *formula);

// Whether its slope in argument 0 is 0 everywhere, so that no gradient gets through.
bool is_flat(ExprPool *pool, const Expr *formula);

typedef struct {
    double low, high; // either may be infinite
} Range;

Range range_of(ExprPool *pool, const Expr *formula);

#endif
