// The loops around a kernel's tiles. A remainder is a second loop with a smaller tile.
#include "compiler/emit/tile.h"

static void emit_loops(Body *body, int level, int sizes[AXES]) {
    const Kernel *kernel = body->kernel;
    const Nest *nest = &kernel->nest;
    if (level == kernel->task_loops)
        skip_others_tasks(body);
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
    const Nest *nest = &kernel->nest;
    if (kernel->lookahead)
        line(body->out, "Lookahead ahead = lookahead_start(%s, %s);",
             use_context(body, CONTEXT_BATCH),
             kernel->shared ? use_context(body, CONTEXT_TEAM) : "NULL");
    declare_share(body, kernel->shared ? task_count(body) : NULL);
    if (nest->block_axis != NO_AXIS) {
        const char *limit =
            nest->block_axis == AXIS_R
                ? FORMAT(body->out, "%s || block == 0", row_count(body))
                : FORMAT(body->out, "%d", kernel_head(kernel)->extents[nest->block_axis]);
        line(body->out, "for (long block = 0; block < %s; block += %d) {", limit, nest->block);
        if (kernel->shared && nest_blocks_a_sum(nest, kernel_head(kernel)))
            line(body->out, "share.next = 0; // a tile stays with one member");
    }
    int sizes[AXES] = {1, 1, 1, 1, 1, 1, 1};
    emit_loops(body, 0, sizes);
    if (nest->block_axis != NO_AXIS)
        line(body->out, "}");
}
