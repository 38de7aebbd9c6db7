#include "compiler/lower/packed.h"

// Each packed value must serve this many products, or packing would cost more than it saves.
constexpr int LEAST_REUSE = 24;
constexpr int SHORTEST_HALVED_SUM = 8;

static Tensor *quantiser(Builder *b, int which, int channels) {
    return parameter(b, b->graph->quantisation.first_parameter[b->layer] + which,
                     (int[]){channels, 1, 1, 1});
}

void measure_range(Builder *b, Tensor *input) {
    const Expr *x = value_of(b, input);
    for (int which = INPUT_FACTOR; which <= INPUT_SHIFT; which++) {
        Tensor *record = quantiser(b, which, input->extents[1]);
        Tensor *here = assign_largest(b, new_like(b, "extreme", record),
                                      which == INPUT_FACTOR ? x : APPLY(OP_NEGATE, x));
        assign(b, record, APPLY(OP_MAX, value_of(b, here), value_of(b, record)));
    }
}

static Tensor *new_packed(Builder *b, const char *role, const Tensor *model, int dim, int parts) {
    Tensor *packed = new_like(b, role, model);
    packed->extents[dim] = packed_extent(model->extents[dim], parts);
    return packed;
}

static Access read_packed(Access access, Axis axis, Tensor *packed) {
    access = narrowed(access, axis, packed->extents[access_dim(&access, axis)], 0);
    access.tensor = packed;
    return access;
}

static Tensor *quantise_input(Builder *b, Tensor *input) {
    int channels = input->extents[1];
    Tensor *levels = new_packed(b, "levels", input, 1, BYTES_IN_LANE);
    Tensor *sources[] = {input, quantiser(b, INPUT_FACTOR, channels),
                         quantiser(b, INPUT_SHIFT, channels)};
    const Expr *parts[BYTES_IN_LANE];
    for (int part = 0; part < BYTES_IN_LANE; part++) {
        const Expr *terms[COUNT_OF(sources)];
        for (int i = 0; i < COUNT_OF(sources); i++)
            terms[i] = element(b, narrowed(whole(sources[i]), AXIS_O, levels->extents[1],
                                           part_offset(channels, BYTES_IN_LANE, part)));
        parts[part] = ADD(MULTIPLY(terms[0], terms[1]), terms[2]);
    }
    return assign(b, levels, expr_apply(b->pool, OP_PACK_BYTES, parts));
}

Tensor *weigh_in_bytes(Builder *b, const Layer *layer, Access input, int height, int width) {
    int outputs = layer->output.channels;
    Tensor *levels = quantise_input(b, input.tensor);
    Tensor *weight =
        parameter(b, layer->weight, (int[]){outputs, levels->extents[1], height, width});
    weight->packed = true;
    Tensor *dot =
        assign(b, new_activations(b, "dot", layer->output),
               MULTIPLY(element(b, read_packed(input, AXIS_I, levels)), value_of(b, weight)));
    last_step(b)->reduction = REDUCE_BYTES;
    last_step(b)->weighs = true;
    return assign(b, new_like(b, "biased", dot),
                  ADD(MULTIPLY(value_of(b, dot), value_of(b, quantiser(b, OUTPUT_GAIN, outputs))),
                      value_of(b, parameter(b, layer->bias, (int[]){outputs, 1, 1, 1}))));
}

// A tensor is often packed along two axes. The program's last step moves up behind the first such
// pack, while the tensor is still in the cache.
static void join_earlier_pack(Builder *b, const Tensor *tensor) {
    Step **steps = b->program->steps, *last = last_step(b);
    int end = b->program->step_count - 1;
    for (int i = end - 1; i >= 0 && steps[i]->result.tensor != tensor; i--)
        if (step_packs_halves(steps[i]) && step_reads(b->graph, steps[i], tensor)) {
            b->program->step_count--;
            insert_step(b, i + 1, last);
            return;
        }
}

// The upper half is 0 where it would repeat a lower one, or lie past a short batch's last row.
static Access pack_halves(Builder *b, Access read, Axis summed) {
    Tensor *tensor = read.tensor;
    int dim = access_dim(&read, summed), extent = tensor->extents[dim];
    b->prefix = tensor->name;
    Tensor *halves = new_packed(b, "halves", tensor, dim, 2);
    Access all = whole(tensor);
    Axis axis = access_axis(&all, dim);
    int length = halves->extents[dim], offset = part_offset(extent, 2, 1);
    const Expr *high = element(b, narrowed(all, axis, length, offset));
    const Expr *place = ADD(position_along(b, axis, length), NUMBER(offset));
    if (offset < length)
        high = APPLY(OP_IF_LESS, place, NUMBER(length), NUMBER(0), high);
    if (summed == AXIS_R)
        high = APPLY(OP_IF_LESS, place, rows_in_call(b), high, NUMBER(0));
    assign(b, halves, APPLY(OP_PACK_HALVES, element(b, narrowed(all, axis, length, 0)), high));
    join_earlier_pack(b, tensor);
    return read_packed(read, summed, halves);
}

// The reduced axis to pack along, or NO_AXIS to leave the step as it is.
static Axis axis_to_halve(const Graph *graph, const Step *step) {
    if (!step->weighs || step->operand_count != 2)
        return NO_AXIS;
    double points = step_points(step);
    for (int i = 0; i < 2; i++)
        if (points < LEAST_REUSE * tensor_size(operand_access(graph, step->operands[i])->tensor))
            return NO_AXIS;
    for (Axis axis = AXIS_R; axis <= AXIS_I; axis++)
        if (has_axis(step->reduced, axis) && step->extents[axis] >= SHORTEST_HALVED_SUM)
            return axis;
    return NO_AXIS;
}

void halve_products(Builder *b) {
    Program old = *b->program;
    *b->program = (Program){.rows = old.rows};
    for (int i = 0; i < old.step_count; i++) {
        Step *step = old.steps[i];
        Axis axis = axis_to_halve(b->graph, step);
        if (axis != NO_AXIS) {
            b->layer = step->layer;
            const Expr *factors[2];
            for (int k = 0; k < 2; k++)
                factors[k] =
                    element(b, pack_halves(b, *operand_access(b->graph, step->operands[k]), axis));
            step = new_step(b, step->kind, step->result, MULTIPLY(factors[0], factors[1]), nullptr);
            step->reduction = REDUCE_HALVES;
            step->weighs = true;
        }
        append_step(b, step);
    }
}
