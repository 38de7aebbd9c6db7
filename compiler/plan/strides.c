// How a buffer's elements lie in memory.
#include "compiler/plan/passes.h"

static long round_up(long value, long unit) { return (value + unit - 1) / unit * unit; }

static bool is_large(const Isa *isa, const Tensor *tensor) {
    return isa->lanes > 1 && tensor_size(tensor) * sizeof(float) > isa->l1_bytes / 2.0;
}

// A stride of an even number of cache lines would crowd a column into a few of the cache's sets.
static long odd_lines(long floats) {
    return (round_up(floats, LINE_FLOATS) / LINE_FLOATS | 1) * LINE_FLOATS;
}

static long padded_extent(const Isa *isa, const Tensor *tensor, long extent) {
    if (extent == 1) // update rules move whole vectors
        return tensor->updated ? isa->lanes : 1;
    long padded = round_up(extent, isa->lanes);
    // Each prediction streams through the fixed weights, and their padding with them.
    int longest_unspread = (tensor->persistent && !tensor->updated ? 8 : 2) * LINE_FLOATS;
    if (!is_large(isa, tensor) || extent <= longest_unspread || tensor_size(tensor) == extent)
        return padded;
    return odd_lines(padded);
}

static long padded_image(const Isa *isa, const Tensor *tensor, long floats) {
    bool is_image = tensor->has_rows && tensor->extents[2] * tensor->extents[3] > 1;
    return is_image && is_large(isa, tensor) && floats > 2L * LINE_FLOATS ? odd_lines(floats)
                                                                          : floats;
}

static void lay_out(const Isa *isa, Buffer *buffer, long width) {
    const Tensor *tensor = buffer->tensor;
    int inner = buffer->inner;
    buffer->strides[inner] = 1;
    buffer->strides[3] = width;
    buffer->strides[2] = buffer->strides[3] * tensor->extents[3];
    buffer->strides[1 - inner] = padded_image(isa, tensor, buffer->strides[2] * tensor->extents[2]);
    buffer->floats = buffer->strides[1 - inner] * tensor->extents[1 - inner];
    if (isa->lanes > 1)
        buffer->floats = round_up(buffer->floats, LINE_FLOATS);
}

Buffer *new_buffer(Arena *arena, const Isa *isa, const Tensor *tensor, int inner) {
    Buffer *buffer = ARENA_NEW(arena, Buffer, 1);
    *buffer = (Buffer){.tensor = tensor, .inner = inner, .first_kernel = -1};
    lay_out(isa, buffer, padded_extent(isa, tensor, tensor->extents[inner]));
    return buffer;
}

void cut_into_panels(const Isa *isa, Buffer *buffer, int width) {
    lay_out(isa, buffer, width);
    buffer->panels = (Panels){width, odd_lines(buffer->floats)};
    buffer->floats =
        (long)buffer->panels.stride * divide_up(buffer->tensor->extents[buffer->inner], width);
}

void cut_off_tail(Arena *arena, const Isa *isa, Buffer *buffer, int first_column) {
    Buffer *tail = arena_copy(arena, buffer, 1, sizeof *buffer);
    tail->first_column = first_column;
    lay_out(isa, tail, buffer_columns(tail));
    // The same on every instruction set, with rows to spare for the widest vector to run into.
    int spare_rows = (LINE_FLOATS - 1) / buffer_columns(tail);
    tail->floats = tail->strides[3] * (buffer->tensor->extents[1] + spare_rows);
    buffer->tail = tail;
    lay_out(isa, buffer, padded_extent(isa, buffer->tensor, first_column));
}
