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

// In a sum that goes in blocks: true before the last.
const char *more_blocks_text(Body *body);

// prefetch.c: ahead of a tile's sum, which returns a count of lines; and in each of its turns.
int declare_weight_lines(Body *body, const Point *points, int count);
void fetch_weight_lines(Body *body, int lines);

#endif
