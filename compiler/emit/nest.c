// The loops around a kernel's tiles. A remainder is a second loop with a smaller tile.
#include "compiler/emit/tile.h"

static void emit_loops(Body *body, int level, int sizes[AXES]);

static void emit_axis_loop(Body *body, int level, int sizes[AXES]) {
    const Nest *nest = &body->kernel->nest;
    if (level == nest->result_loops) {
        emit_tile(body, sizes);
        return;
    }
    Axis axis = nest->loops[level];
    Split split = nest->splits[axis];
    if (body->kernel->slab.operand && axis == body->kernel->slab.loop)
        declare_slab(body);
    if (split_tiles(split) == 1) {
        sizes[axis] = split.size;
        emit_loops(body, level + 1, sizes);
        return;
    }
    char name = axis_letter(axis);
    int unit = unit_of(body, axis), end = 0;
    for (int rest = 0; rest <= (split.rest_count > 0); rest++) {
        const char *start = rest ? FORMAT(body->out, "%d", end) : loop_start(body, axis);
        sizes[axis] = rest ? split.rest_size : split.size;
        body->alignments[axis] = common_divisor(end, sizes[axis] * unit);
        body->firsts[axis] = end;
        end += sizes[axis] * unit * (rest ? split.rest_count : split.count);
        line(body->out, "for (long %c = %s; %c < %s; %c += %d) {", name, start, name,
             loop_limit(body, axis, end), name, sizes[axis] * unit);
        emit_loops(body, level + 1, sizes);
        line(body->out, "}");
    }
}

static void emit_block_loop(Body *body, int level, int sizes[AXES]) {
    const Kernel *kernel = body->kernel;
    const Nest *nest = &kernel->nest;
    line(body->out, "for (long block = 0; block == 0 || block < %s; block += %d) {",
         axis_end(body, nest->block_axis, kernel_head(kernel)->extents[nest->block_axis]),
         nest->block);
    emit_axis_loop(body, level, sizes);
    line(body->out, "}");
}

static long padded_extent(const Body *body, Axis axis) {
    Split split = body->kernel->nest.splits[axis];
    return (long)unit_of(body, axis) *
           (split.size * split.count + split.rest_size * split.rest_count);
}

// The elements of the tasks' other axes, for each one along the divided axis.
static long cross_section(const Body *body) {
    const Kernel *kernel = body->kernel;
    long elements = 1;
    for (int level = 0; level < kernel->task_loops; level++)
        elements *= padded_extent(body, kernel->nest.loops[level]);
    return elements / padded_extent(body, kernel->divided);
}

// A short batch has less.
static const char *all_work(Body *body) {
    Axis axis = body->kernel->divided;
    long work = cross_section(body) * padded_extent(body, axis);
    return axis == AXIS_R
               ? FORMAT(body->out, "%ld * %s / %d", work, row_count(body), body->routine->rows)
               : FORMAT(body->out, "%ld", work);
}

// The elements that come before the middle of this task, with the divided axis taken outermost.
static const char *task_middle(Body *body, const int sizes[AXES]) {
    const Kernel *kernel = body->kernel;
    long across = cross_section(body),
         task = (long)sizes[kernel->divided] * unit_of(body, kernel->divided);
    const char *text =
        term_text(body, across, FORMAT(body->out, "%c", axis_letter(kernel->divided)));
    for (int level = 0; level < kernel->task_loops; level++) {
        Axis axis = kernel->nest.loops[level];
        if (axis == kernel->divided)
            continue;
        across /= padded_extent(body, axis);
        if (split_tiles(kernel->nest.splits[axis]) > 1)
            text = sum_text(
                body, text,
                term_text(body, task * across, FORMAT(body->out, "%c", axis_letter(axis))));
        task *= (long)sizes[axis] * unit_of(body, axis);
    }
    return plus_constant(body, text, task / 2);
}

static void emit_loops(Body *body, int level, int sizes[AXES]) {
    const Kernel *kernel = body->kernel;
    if (kernel->shared && level == kernel->task_loops)
        skip_others_tasks(body, task_middle(body, sizes));
    if (kernel->nest.block_axis != NO_AXIS && level == kernel->nest.block_level)
        emit_block_loop(body, level, sizes);
    else
        emit_axis_loop(body, level, sizes);
}

void emit_nest(Body *body) {
    const Kernel *kernel = body->kernel;
    declare_lookahead(body);
    if (nest_skips_by_rows(&kernel->nest))
        line(body->out, "Nonzeros ready = {NULL, 0};");
    if (kernel->shared)
        declare_share(body, all_work(body));
    emit_loops(body, 0, (int[AXES]){1, 1, 1, 1, 1, 1, 1});
}
