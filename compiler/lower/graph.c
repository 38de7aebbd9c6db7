#include "compiler/lower/graph.h"

const char *const program_names[PROGRAM_KINDS] = {"learn", "update", "infer", "infer_one",
                                                  "differentiate"};

AxisSet access_axes(const Access *access) {
    AxisSet axes = 0;
    for (Axis axis = 0; axis < AXES; axis++)
        axes |= (AxisSet)(access->extents[axis] > 1) << axis;
    return axes;
}

Axis access_axis(const Access *access, int dim) {
    Axis found = NO_AXIS;
    for (Axis axis = 0; axis < AXES; axis++) {
        if (access->factors[dim][axis] == 0)
            continue;
        if (found != NO_AXIS || access->factors[dim][axis] != 1)
            return NO_AXIS;
        found = axis;
    }
    return found;
}

int access_dim(const Access *access, Axis axis) {
    if (axis == NO_AXIS)
        return -1;
    return access->factors[0][axis] ? 0 : access->factors[1][axis] ? 1 : -1;
}

const Access *operand_access(const Graph *graph, int operand) {
    const Operand *found = &graph->operands[operand];
    return found->kind == OPERAND_TENSOR ? &found->access : nullptr;
}

double tensor_size(const Tensor *tensor) {
    return (double)tensor->extents[0] * tensor->extents[1] * tensor->extents[2] *
           tensor->extents[3];
}

bool step_is_map(const Step *step) {
    if (step->kind != STEP_SET && step->kind != STEP_UPDATE)
        return false;
    AxisSet plain = 0;
    for (int dim = 0; dim < DIMS; dim++)
        plain |= 1u << access_axis(&step->result, dim);
    return !step->reduced && (access_axes(&step->result) & ~plain) == 0;
}

bool step_reads(const Graph *graph, const Step *step, const Tensor *tensor) {
    for (int i = 0; i < step->operand_count; i++)
        if (graph->operands[step->operands[i]].access.tensor == tensor)
            return true;
    return false;
}

double step_points(const Step *step) {
    double points = 1;
    for (Axis axis = 0; axis < AXES; axis++)
        points *= step->extents[axis];
    return points;
}

double program_flops(const Graph *graph, ProgramKind kind, int layer) {
    static const int per_point[] = {[REDUCE_SUM] = 2, [REDUCE_HALVES] = 4, [REDUCE_BYTES] = 8};
    const Program *program = &graph->programs[kind];
    double flops = 0;
    for (int i = 0; i < program->step_count; i++) {
        const Step *step = program->steps[i];
        if (step->weighs && (layer == ANY_LAYER || layer == step->layer))
            flops += per_point[step->reduction] * step_points(step) / program->rows;
    }
    return flops;
}
