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
    if (kernel->repeats_tasks)
        line(body->out, "const Share before_blocks = share;");
    line(body->out, "for (long block = 0; block == 0 || block < %s; block += %d) {",
         axis_end(body, nest->block_axis, kernel_head(kernel)->extents[nest->block_axis]),
         nest->block);
    if (kernel->repeats_tasks)
        line(body->out, "share = before_blocks; // a tile stays with one member");
    emit_axis_loop(body, level, sizes);
    line(body->out, "}");
}

static void emit_loops(Body *body, int level, int sizes[AXES]) {
    const Kernel *kernel = body->kernel;
    if (level == kernel->task_loops)
        skip_others_tasks(body);
    if (kernel->nest.block_axis != NO_AXIS && level == kernel->nest.block_level)
        emit_block_loop(body, level, sizes);
    else
        emit_axis_loop(body, level, sizes);
}

// A short batch has fewer tasks.
static const char *task_count(Body *body) {
    const Kernel *kernel = body->kernel;
    long tasks = kernel_turns(kernel, kernel->task_loops);
    for (int level = 0; level < kernel->task_loops; level++)
        if (kernel->nest.loops[level] == AXIS_R)
            return FORMAT(body->out, "%ld * %s / %d", tasks, row_count(body), body->routine->rows);
    return FORMAT(body->out, "%ld", tasks);
}

void emit_nest(Body *body) {
    const Kernel *kernel = body->kernel;
    if (kernel->lookahead.lines)
        line(body->out, "Lookahead ahead = lookahead_start(%s, %d, %d, %s);",
             use_context(body, CONTEXT_BATCH), kernel->lookahead.first_row,
             kernel->lookahead.end_row, kernel->shared ? use_context(body, CONTEXT_TEAM) : "NULL");
    declare_share(body, kernel->shared ? task_count(body) : NULL);
    emit_loops(body, 0, (int[AXES]){1, 1, 1, 1, 1, 1, 1});
}
