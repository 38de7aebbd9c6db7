// Kernels that only move data. The code that does the moving is in runtime/simd.
#include "compiler/emit/body.h"

constexpr int CLEARED_AT_ONCE = 1024;

// It is valid for the rows in the same panel as `row`.
static const char *view_text(Body *body, const Buffer *buffer, const char *row) {
    const int *extents = buffer->tensor->extents;
    const char *start = buffer_name(body, buffer);
    if (buffer->panels.width)
        start = FORMAT(body->out, "%s + %s - %s", start, inner_offset_text(body, buffer, row), row);
    return FORMAT(body->out, "view_of(%s, %d, %d, %ld, %ld, %ld)", start, extents[1],
                  extents[2] * extents[3], extents[0] > 1 ? buffer->strides[0] : 0,
                  buffer->strides[1], buffer->strides[3]);
}

// Opens a loop whose turns are the kernel's tasks.
static void open_loop(Body *body, const char *name, const char *limit, int stride) {
    declare_share(body, limit);
    line(body->out, "for (long %s = 0; %s < %s; %s += %d) {", name, name, limit, name, stride);
    skip_others_tasks(body, plus_constant(body, name, stride / 2));
}

// Strips of LANES rows of the source, a panel's width at a time if that matters.
static void emit_transposition(Body *body, const Buffer *from, const Buffer *to) {
    Writer *out = body->out;
    const Kernel *kernel = body->kernel;
    const int *extents = from->tensor->extents;
    int height = extents[to->inner], width = extents[from->inner], places = extents[2] * extents[3];
    bool counts_rows = from->tensor->has_rows && to->inner == 0 && height == body->routine->rows;
    const char *limit = counts_rows ? row_count(body) : FORMAT(out, "%d", height);
    bool by_places = kernel->shared && kernel->divided == AXIS_Y;
    bool by_columns = kernel->shared && (int)kernel->divided == from->inner;
    int piece = from->panels.width ? (int)from->panels.width
                : by_columns       ? TRANSPOSED_AT_ONCE
                                   : width;
    int lanes = body->plan->isa->lanes;

    declare_share(body, by_places    ? FORMAT(out, "%d", places)
                        : by_columns ? FORMAT(out, "%d", width)
                                     : limit);
    line(out, "for (long p = 0; p < %d; p++) {", places);
    line(out, "for (long first = 0; first < %s; first += LANES) {", limit);
    line(out, "for (long column = 0; column < %d; column += %d) {", width, piece);
    skip_others_tasks(body, by_places    ? "p"
                            : by_columns ? plus_constant(body, "column", piece / 2)
                                         : plus_constant(body, "first", lanes / 2));
    line(out,
         "transpose_strip(%s + %ld * p + %ld * column + %s, %ld, %s + %ld * p + %s, %ld, first, "
         "%d, %s);",
         buffer_name(body, to), to->strides[3], to->strides[from->inner],
         inner_offset_text(body, to, "first"), to->strides[from->inner], buffer_name(body, from),
         from->strides[3], inner_offset_text(body, from, "column"), from->strides[to->inner],
         height,
         width % piece ? FORMAT(out, "lesser(%d, %d - column)", piece, width)
                       : FORMAT(out, "%d", piece));
    for (int loop = 0; loop < 3; loop++)
        line(out, "}");
}

static void emit_receipt(Body *body, const Buffer *buffer, Port port) {
    const char *batch = use_context(body, CONTEXT_BATCH), *rows = row_count(body);
    const char *view = view_text(body, buffer, "first");
    const int inputs = shape_size(body->plan->graph->network->blueprint.signature.input);
    if (buffer->in_place) {
        bool with_next = overlaps_steps(body->routine);
        line(body->out, "point_at_rows(%s, %d, %s, %s);", buffer_name(body, buffer),
             body->routine->rows + with_next, batch,
             with_next ? "1 + (batch->upcoming > 0)" : rows);
        return;
    }
    open_loop(body, "first", rows, body->plan->isa->lanes);
    if (port == PORT_TARGETS)
        line(body->out, "gather_targets(%s, %s, %d, first, %s);", view, batch, inputs, rows);
    else
        line(body->out, "gather_%s(%s, %s, first, %s);",
             port == PORT_ROW_WEIGHTS  ? "weights"
             : port == PORT_ROW_SHARES ? "shares"
             : port == PORT_SEED       ? "seed"
                                       : "inputs",
             view, batch, rows);
    line(body->out, "}");
}

static void emit_delivery(Body *body, const Buffer *buffer) {
    const Tensor *tensor = buffer->tensor;
    open_loop(body, "row", tensor->has_rows ? row_count(body) : "1", 1);
    line(body->out, "copy_row_out(%s + %.0f * row, %s, row);",
         use_context(body, CONTEXT_DESTINATION), tensor_size(tensor) / tensor->extents[0],
         view_text(body, buffer, "row"));
    line(body->out, "}");
}

void emit_movement(Body *body) {
    Writer *out = body->out;
    const Step *step = kernel_head(body->kernel);
    const Buffer *buffer = body->kernel->uses[0].buffer;
    if (!step) {
        emit_transposition(body, buffer, body->kernel->uses[1].buffer);
    } else if (step->kind == STEP_RECEIVE) {
        emit_receipt(body, buffer, step->port);
    } else if (step->kind == STEP_DELIVER) {
        emit_delivery(body, buffer);
    } else if (step->kind == STEP_CLEAR) {
        open_loop(body, "first", FORMAT(out, "%ld", buffer->floats), CLEARED_AT_ONCE);
        line(out, "memset(%s + first, 0, sizeof(float) * (size_t)lesser(%d, %ld - first));",
             buffer_name(body, buffer), CLEARED_AT_ONCE, buffer->floats);
        line(out, "}");
    } else {
        line(out, "exchange(%s, %s, %ld);", use_context(body, CONTEXT_TEAM),
             buffer_name(body, buffer), buffer->floats);
    }
}
