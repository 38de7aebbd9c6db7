#include "compiler/front/shape.h"

int shape_sizes(Shape shape, int sizes[3]) {
    sizes[0] = shape.channels;
    sizes[1] = shape.rank == 3 ? shape.height : shape.rank == 2 ? shape.width : 0;
    sizes[2] = shape.rank == 3 ? shape.width : 0;
    return shape.rank;
}

const char *shape_text(Arena *arena, Shape shape) {
    int sizes[3], count = shape_sizes(shape, sizes);
    const char *text = arena_format(arena, "%d", sizes[0]);
    for (int i = 1; i < count && i < COUNT_OF(sizes); i++)
        text = arena_format(arena, "%sx%d", text, sizes[i]);
    return text;
}

double shape_units(Shape shape) { return (double)shape.channels * shape.height * shape.width; }
