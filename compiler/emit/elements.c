// The text that picks an element out of a buffer.
#include "compiler/emit/body.h"

#include <string.h>

const char *term_text(Body *body, long factor, const char *variable) {
    if (factor == 1 || !*variable)
        return variable;
    return FORMAT(body->out, strchr(variable, '+') ? "%ld * (%s)" : "%ld * %s", factor, variable);
}

const char *sum_text(Body *body, const char *a, const char *b) {
    return FORMAT(body->out, "%s%s%s", a, *a && *b ? " + " : "", b);
}

const char *plus_constant(Body *body, const char *text, long constant) {
    if (constant < 0 && *text)
        return FORMAT(body->out, "%s - %ld", text, -constant);
    return constant == 0 && *text ? text : sum_text(body, text, FORMAT(body->out, "%ld", constant));
}

// The part of a point's place along a loop that is not constant; empty if there is none.
static const char *variable_text(Body *body, const Point *point, Axis loop) {
    const char *walker = point->walkers[loop] ? point->walkers[loop] : "";
    bool is_one_tile = split_tiles(body->kernel->nest.splits[loop]) == 1 &&
                       !has_axis(kernel_head(body->kernel)->reduced, loop);
    return is_one_tile ? walker
                       : sum_text(body, FORMAT(body->out, "%c", axis_letter(loop)), walker);
}

typedef struct {
    const char *variables;
    long constant;
} Index;

static void add_dimension(Body *body, const Stage *stage, const Access *access, const Point *point,
                          int dim, long stride, Index *index) {
    index->constant += access->offsets[dim] * stride;
    for (Axis axis = 0; axis < AXES; axis++) {
        long factor = access->factors[dim][axis] * stride;
        Axis loop = stage->loop_of[axis];
        if (factor == 0)
            continue;
        index->constant += factor * point->shifts[loop];
        index->variables = sum_text(body, index->variables,
                                    term_text(body, factor, variable_text(body, point, loop)));
    }
}

const char *index_text(Body *body, const Stage *stage, const Access *access, const Point *point,
                       const long strides[DIMS]) {
    Index index = {"", 0};
    for (int dim = 0; dim < DIMS; dim++)
        add_dimension(body, stage, access, point, dim, strides[dim], &index);
    return plus_constant(body, index.variables, index.constant);
}

const char *inner_offset_text(Body *body, const Buffer *buffer, const char *index) {
    Panels panels = buffer->panels;
    return panels.width
               ? FORMAT(body->out, "in_panels(%s, %zu, %zu)", index, panels.width, panels.stride)
               : index;
}

// A number that divides every value of the loop's variable.
static int alignment_of(const Body *body, const Point *point, Axis loop) {
    bool moves_by_tiles =
        !point->walkers[loop] && !has_axis(kernel_head(body->kernel)->reduced, loop);
    return moves_by_tiles ? body->alignments[loop] : unit_of(body, loop);
}

// Points that must lie in the same panel share one calculation.
static void add_panels(Body *body, const Stage *stage, const Access *access, const Point *point,
                       const Buffer *buffer, Index *index) {
    Index column = {"", 0};
    add_dimension(body, stage, access, point, buffer->inner, 1, &column);
    if (*column.variables) {
        Axis loop = stage->loop_of[access_axis(access, buffer->inner)];
        int width = (int)buffer->panels.width;
        long shift = column.constant % width -
                     column.constant % common_divisor(width, alignment_of(body, point, loop));
        const char *offset =
            inner_offset_text(body, buffer, plus_constant(body, column.variables, shift));
        if (stage == body->kernel->stages &&
            access == body->kernel->nest.skipped) // a mask lies within one panel
            offset = FORMAT(body->out, "%s - base + %s", inner_offset_text(body, buffer, "base"),
                            column.variables);
        index->variables = sum_text(body, index->variables, offset);
        column.constant -= shift;
    }
    index->constant += buffer_distance(buffer, buffer->inner, column.constant);
}

const char *row_text(Body *body, const Stage *stage, const Access *access, const Point *point) {
    const char *row =
        body->kernel->on_the_way ? "1" : index_text(body, stage, access, point, (long[DIMS]){1});
    return FORMAT(body->out, "%s[%s]",
                  buffer_name(body, kernel_buffer(body->kernel, stage, access)), row);
}

// The access's buffer, or that buffer's tail.
static const Buffer *buffer_at(const Body *body, const Stage *stage, const Access *access,
                               const Point *point) {
    const Buffer *buffer = kernel_buffer(body->kernel, stage, access);
    if (!buffer->tail)
        return buffer;
    Axis loop = stage->loop_of[access_axis(access, buffer->inner)];
    return body->firsts[loop] + point->shifts[loop] < buffer_columns(buffer) ? buffer
                                                                             : buffer->tail;
}

const char *element_text(Body *body, const Stage *stage, const Access *access, const Point *point) {
    const Buffer *buffer = buffer_at(body, stage, access, point);
    Index index = {"", -buffer->first_column};
    for (int dim = 0; dim < DIMS; dim++)
        if (buffer->panels.width && dim == buffer->inner)
            add_panels(body, stage, access, point, buffer, &index);
        else
            add_dimension(body, stage, access, point, dim, buffer->strides[dim], &index);
    const char *base =
        buffer->in_place ? row_text(body, stage, access, point) : buffer_name(body, buffer);
    if (buffer->in_place && *index.variables &&
        index.constant) // or GCC would spend a register on each constant
        return FORMAT(body->out, "(%s + %s)[%ld]", base, index.variables, index.constant);
    return FORMAT(body->out, "%s[%s]", base, plus_constant(body, index.variables, index.constant));
}
