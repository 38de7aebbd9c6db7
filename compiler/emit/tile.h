// One register tile: initialise, accumulate, finish, store.
#ifndef COMPILER_EMIT_TILE_H
#define COMPILER_EMIT_TILE_H

#include "compiler/emit/body.h"

// `sizes` gives its units along each of the result's axes.
void emit_tile(Body *body, const int sizes[AXES]);

// slab.c: ahead of the loop that passes over the slab, and at the start of each tile.
void declare_slab(Body *body);
void fill_slab_once(Body *body, int vectors);

// prefetch.c: at the start of a kernel, of each tile, and of each turn of its sum.
void declare_lookahead(Body *body);
void fetch_before_tile(Body *body);
void fetch_in_turn(Body *body, Axis summed);
// Likewise for the weights that the tile updates: ahead of a tile's sum, which returns a count of
// lines; and in each of its turns.
int declare_weight_lines(Body *body, const Point *points, int count);
void fetch_weight_lines(Body *body, int lines);
// In each turn, for the weights that the sum itself will come to.
void fetch_stream(Body *body, const Point *points, int count, Axis summed, int ways);

#endif
