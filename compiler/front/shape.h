#ifndef COMPILER_FRONT_SHAPE_H
#define COMPILER_FRONT_SHAPE_H

#include "runtime/blueprint.h"
#include "runtime/support/memory.h"

// As in a description: "784", "3x100" or "1x28x28".
const char *shape_text(Arena *arena, Shape shape);

// Writes the sizes that shape_text shows, and returns how many.
int shape_sizes(Shape shape, int sizes[3]);

// In a double, which no product of three ints overflows.
double shape_units(Shape shape);

#endif
