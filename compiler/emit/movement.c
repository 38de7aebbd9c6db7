// Kernels that only move data. The code that does the moving is in runtime/simd.
#include "compiler/emit/body.h"

enum { CLEARED_AT_ONCE = 1024 };

static const char *view_text(Body *body, const Buffer *buffer) {
    const int *extents = buffer->tensor->extents;
    return FORMAT(body->out, "view_of(%s, %d, %d, %ld, %ld, %ld)", buffer_name(body, buffer),
                  extents[1], extents[2] * extents[3], extents[0] > 1 ? buffer->strides[0] : 0,
                  buffer->strides[1], buffer->strides[3]);
}

// Opens a loop whose turns are the kernel's tasks.
static void open_loop(Body *body, const char *name, const char *limit, const char *stride) {
    declare_share(body, FORMAT(body->out, "(%s + %s - 1) / %s", limit, stride, stride));
    line(body->out, "for (long %s = 0; %s < %s; %s += %s) {", name, name, limit, name, stride);
    skip_others_tasks(body);
}

static void emit_transposition(Body *body, const Buffer *from, const Buffer *to) {
    const int *extents = from->tensor->extents;
    int height = extents[to->inner], places = extents[2] * extents[3];
    bool counts_rows = from->tensor->has_rows && to->inner == 0 && height == body->routine->rows;
    const char *limit = counts_rows ? row_count(body) : FORMAT(body->out, "%d", height);
    declare_share(body, FORMAT(body->out, "(%s + LANES - 1) / LANES * %d", limit, places));
    line(body->out, "for (long p = 0; p < %d; p++) {", places);
    line(body->out, "for (long first = 0; first < %s; first += LANES) {", limit);
    skip_others_tasks(body);
    line(body->out, "transpose_strip(%s + %ld * p, %ld, %s + %ld * p, %ld, first, %d, %d);",
         buffer_name(body, to), to->strides[3], to->strides[from->inner], buffer_name(body, from),
         from->strides[3], from->strides[to->inner], height, extents[from->inner]);
    line(body->out, "}");
    line(body->out, "}");
}

static void emit_receipt(Body *body, const Buffer *buffer, Port port) {
    const char *batch = use_context(body, CONTEXT_BATCH), *rows = row_count(body);
    const char *view = view_text(body, buffer);
    const int inputs = shape_size(body->plan->graph->network->blueprint.signature.input);
    if (port == PORT_INPUTS && body->routine->prefetches_on_receipt)
        line(body->out, "prefetch_batch(%s, %d);", batch, inputs);
    open_loop(body, "first", rows, "LANES");
    if (port == PORT_TARGETS)
        line(body->out, "gather_targets(%s, %s, %d, first, %s);", view, batch, inputs, rows);
    else
        line(body->out, "gather_%s(%s, %s, first, %s);",
             port == PORT_ROW_WEIGHTS ? "weights"
             : port == PORT_SEED      ? "seed"
                                      : "inputs",
             view, batch, rows);
    line(body->out, "}");
}

static void emit_delivery(Body *body, const Buffer *buffer) {
    const Tensor *tensor = buffer->tensor;
    open_loop(body, "row", tensor->has_rows ? row_count(body) : "1", "1");
    line(body->out, "copy_row_out(%s + %.0f * row, %s, row);",
         use_context(body, CONTEXT_DESTINATION), tensor_size(tensor) / tensor->extents[0],
         view_text(body, buffer));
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
        open_loop(body, "first", FORMAT(out, "%ld", buffer->floats),
                  FORMAT(out, "%d", CLEARED_AT_ONCE));
        line(out, "memset(%s + first, 0, sizeof(float) * (size_t)lesser(%d, %ld - first));",
             buffer_name(body, buffer), CLEARED_AT_ONCE, buffer->floats);
        line(out, "}");
    } else {
        line(out, "exchange(%s, %s, %ld);", use_context(body, CONTEXT_TEAM),
             buffer_name(body, buffer), buffer->floats);
    }
}
