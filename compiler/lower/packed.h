// Products of narrow numbers. A sum does not care about its order, so the parts of a lane come from
// far apart: lane j holds j, j + n/2 or j, j + n/4, ... That makes packing a plain map, with no
// shuffles, in any layout.
#ifndef COMPILER_LOWER_PACKED_H
#define COMPILER_LOWER_PACKED_H

#include "compiler/lower/builder.h"

constexpr int BYTES_IN_LANE = 4;
constexpr int FEWEST_QUANTISED_CHANNELS = BYTES_IN_LANE + 1;

static inline int packed_extent(int extent, int parts) { return (extent + parts - 1) / parts; }

// Where a part starts. If `parts` does not divide the extent, the last ones overlap.
static inline int part_offset(int extent, int parts, int part) {
    int length = packed_extent(extent, parts);
    return part * length < extent - length ? part * length : extent - length;
}

// A dense or conv layer's output before its activation, from int8 weights.
Tensor *weigh_in_bytes(Builder *b, const Layer *layer, Access input, int height, int width);
void measure_range(Builder *b, Tensor *input);

// Rewrites the program's products in bf16, where that repays the packing.
void halve_products(Builder *b);

#endif
