// One register tile: initialise, accumulate, finish, store.
#ifndef COMPILER_EMIT_TILE_H
#define COMPILER_EMIT_TILE_H

#include "compiler/emit/body.h"

// `sizes` gives its units along each of the result's axes.
void emit_tile(Body *body, const int sizes[AXES]);

// `end`, or the end of a short batch.
const char *axis_end(Body *body, Axis axis, int end);
// Where a loop over an axis starts and stops, within the block if the axis is blocked.
const char *loop_start(Body *body, Axis axis);
const char *loop_limit(Body *body, Axis axis, int end);
// Elements in one unit of an axis.
int unit_of(const Body *body, Axis axis);

#endif
