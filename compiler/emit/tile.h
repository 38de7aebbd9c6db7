// One register tile: initialise, accumulate, finish, store.
#ifndef COMPILER_EMIT_TILE_H
#define COMPILER_EMIT_TILE_H

#include "compiler/emit/body.h"

// `sizes` gives its units along each of the result's axes.
void emit_tile(Body *body, const int sizes[AXES]);

// Where a loop over an axis starts, and where it stops if `end` is as far as its tiles reach.
const char *loop_start(Body *body, Axis axis);
const char *loop_limit(Body *body, Axis axis, int end);
// Elements in one unit of an axis.
int unit_of(const Body *body, Axis axis);

#endif
