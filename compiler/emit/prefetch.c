// The weights that a tile will update arrive a few lines at a time, while it sums their gradient.
// Fetched all at once they would hold up the sum, and left alone they would hold up the update.
#include "compiler/emit/tile.h"

int declare_weight_lines(Body *body, const Point *points, int count) {
    Writer *out = body->out;
    const Kernel *kernel = body->kernel;
    const Stage *update = &kernel->stages[kernel->stage_count - 1];
    const Access *weights = &update->step->result;
    const Buffer *buffer = kernel_buffer(kernel, update, weights);
    const char *offsets = "";
    int lines = 0;
    for (int p = 0; p < count; p++) {
        long offset = 0;
        for (int dim = 0; dim < DIMS; dim++)
            offset +=
                buffer->strides[dim] * points[p].shifts[update->loop_of[access_axis(weights, dim)]];
        for (int copy = 0; copy <= buffer->tensor->moments &&
                           points[p].shifts[kernel->nest.lane] % LINE_FLOATS == 0;
             copy++, lines++)
            offsets = listed(out, offsets, FORMAT(out, "%ld", offset + copy * buffer->floats));
    }
    for (; lines % kernel->weight_fetches; lines++)
        offsets = listed(out, offsets, "0");
    line(out, "static const long lines[] = {%s};", offsets);
    line(out, "const float *weights = &%s;", element_text(body, update, weights, points));
    if (nest_blocks_a_sum(&kernel->nest, kernel_head(kernel)))
        line(out, "int fetched = %s ? %d : 0;", more_blocks_text(body), lines);
    else
        line(out, "int fetched = 0;");
    return lines;
}

void fetch_weight_lines(Body *body, int lines) {
    line(body->out, "fetched = fetch_lines(weights, lines, fetched, %d, %d);",
         body->kernel->weight_fetches, lines);
}
