// Where loops start and stop, which a cache block or a short batch may change.
#include "compiler/emit/body.h"

int unit_of(const Body *body, Axis axis) {
    return axis == body->kernel->nest.lane ? body->plan->isa->lanes : 1;
}

const char *loop_start(Body *body, Axis axis) {
    return axis == body->kernel->nest.block_axis ? "block" : "0";
}

bool may_fall_short(const Body *body, Axis axis) {
    return axis == AXIS_R && body->routine->rows > 1 && !body->routine->is_filled;
}

const char *axis_end(Body *body, Axis axis, int end) {
    if (!may_fall_short(body, axis))
        return FORMAT(body->out, "%d", end);
    return end < body->routine->rows ? FORMAT(body->out, "lesser(%s, %d)", row_count(body), end)
                                     : row_count(body);
}

const char *loop_limit(Body *body, Axis axis, int end) {
    const Nest *nest = &body->kernel->nest;
    const char *limit = axis_end(body, axis, end);
    if (axis != nest->block_axis)
        return limit;
    bool whole_blocks = !may_fall_short(body, axis) && end % nest->block == 0 &&
                        end == kernel_head(body->kernel)->extents[axis];
    return whole_blocks ? FORMAT(body->out, "block + %d", nest->block)
                        : FORMAT(body->out, "lesser(block + %d, %s)", nest->block, limit);
}

const char *more_blocks_text(Body *body) {
    const Nest *nest = &body->kernel->nest;
    return FORMAT(
        body->out, "block + %d < %s", nest->block,
        axis_end(body, nest->block_axis, kernel_head(body->kernel)->extents[nest->block_axis]));
}
