// Cache lines that a kernel asks for a few at a time, in the shadow of its arithmetic.
#include "compiler/emit/tile.h"

void declare_lookahead(Body *body) {
    const Kernel *kernel = body->kernel;
    if (kernel->lookahead.lines)
        line(body->out, "Lookahead ahead = lookahead_start(%s, %d, %d, %d, %s);",
             use_context(body, CONTEXT_BATCH), kernel->lookahead.first_row,
             kernel->lookahead.end_row, body->routine->rows,
             kernel->shared ? use_context(body, CONTEXT_TEAM) : "NULL");
}

void fetch_before_tile(Body *body) {
    const Kernel *kernel = body->kernel;
    if (kernel->lookahead.lines && !kernel->lookahead.period)
        line(body->out, "lookahead_advance(&ahead, %ld);", kernel->lookahead.lines);
    if (kernel->claims.count)
        line(body->out, "claims_advance(&%s, %ld);", use_context(body, CONTEXT_CLAIMS),
             kernel->claims.lines);
}

void fetch_in_turn(Body *body, Axis summed) {
    int period = body->kernel->lookahead.period;
    if (period)
        line(body->out, "if (%c %% %d == 0) lookahead_advance(&ahead, 1);", axis_letter(summed),
             period);
}

// The weights that a tile will update arrive while it sums their gradient. Fetched all at once
// they would hold up the sum, and left alone they would hold up the update.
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
            offset += buffer_distance(buffer, dim,
                                      points[p].shifts[update->loop_of[access_axis(weights, dim)]]);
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

// One fetch for each line's worth of the vectors that a turn loads.
void fetch_stream(Body *body, const Point *points, int count, Axis summed, int ways) {
    const Kernel *kernel = body->kernel;
    const Stream *stream = &kernel->stream;
    for (int way = 0; way < ways; way++)
        for (int p = 0; p < count; p++) {
            Point point = points[p];
            point.shifts[summed] = way;
            if ((way * stream->row + point.shifts[kernel->nest.lane]) % LINE_FLOATS == 0)
                line(body->out, "fetch_beyond(&%s, %ld);",
                     element_text(body, kernel->stages, stream->weights, &point), stream->lead);
        }
}
