#include "compiler/lower/builder.h"

#include <math.h>
#include <string.h>

constexpr int DEEPEST_GUESS = 6; // how far into a formula its density is followed

Tensor *new_tensor(Builder *b, const char *name, const int extents[DIMS], bool has_rows) {
    Graph *graph = b->graph;
    Tensor *tensor = ARENA_NEW(graph->arena, Tensor, 1);
    *tensor = (Tensor){.id = graph->tensor_count,
                       .name = name,
                       .extents = {extents[0], extents[1], extents[2], extents[3]},
                       .has_rows = has_rows,
                       .parameter = NO_PARAMETER,
                       .density = 1};
    ARENA_PUSH(graph->arena, graph->tensors, graph->tensor_count, tensor);
    return tensor;
}

static const char *name_for(Builder *b, const char *role) {
    return b->prefix ? arena_format(b->graph->arena, "%s_%s", b->prefix, role) : role;
}

Tensor *new_activations(Builder *b, const char *role, Shape shape) {
    int extents[DIMS] = {b->program->rows, shape.channels, shape.height, shape.width};
    return new_tensor(b, name_for(b, role), extents, true);
}

Tensor *new_per_row(Builder *b, const char *role) {
    return new_activations(b, role, (Shape){1, 1, 1, 1});
}

Tensor *new_scalar(Builder *b, const char *name) {
    return new_tensor(b, name, (int[]){1, 1, 1, 1}, false);
}

Tensor *new_like(Builder *b, const char *role, const Tensor *model) {
    return new_tensor(b, name_for(b, role), model->extents, model->has_rows);
}

Tensor *parameter(Builder *b, int index, const int extents[DIMS]) {
    Tensor **tensor = &b->graph->parameters[index];
    const Parameter *declared = &b->graph->network->blueprint.parameters[index];
    if (!*tensor) {
        *tensor = new_tensor(b, name_for(b, declared->role), extents, false);
        (*tensor)->persistent = true;
        (*tensor)->parameter = index;
    }
    return *tensor;
}

static void add_index(Access *access, int dim, Axis axis, int factor, int extent) {
    if (axis == NO_AXIS || extent == 1)
        return;
    access->factors[dim][axis] = factor;
    access->extents[axis] = extent;
}

Access at(Tensor *tensor, Axis first, Axis second, Axis third, Axis fourth) {
    Access access = {.tensor = tensor};
    Axis axes[DIMS] = {first, second, third, fourth};
    for (int dim = 0; dim < DIMS; dim++)
        add_index(&access, dim, axes[dim], 1, tensor->extents[dim]);
    return access;
}

Access whole(Tensor *tensor) {
    return tensor->has_rows ? at(tensor, AXIS_R, AXIS_O, AXIS_Y, AXIS_X)
                            : at(tensor, AXIS_O, AXIS_I, AXIS_V, AXIS_U);
}

Access windows(Tensor *image, Axis channel, int window_height, int window_width, int stride,
               Shape places) {
    Access access = at(image, AXIS_R, channel, NO_AXIS, NO_AXIS);
    add_index(&access, 2, AXIS_Y, stride, places.height);
    add_index(&access, 2, AXIS_V, 1, window_height);
    add_index(&access, 3, AXIS_X, stride, places.width);
    add_index(&access, 3, AXIS_U, 1, window_width);
    return access;
}

Access narrowed(Access access, Axis axis, int extent, int offset) {
    int dim = access_dim(&access, axis);
    access.factors[dim][axis] = access.extents[axis] = 0;
    add_index(&access, dim, axis, 1, extent);
    access.offsets[dim] += offset;
    return access;
}

static const Expr *new_operand(Builder *b, Operand operand) {
    Graph *graph = b->graph;
    ARENA_PUSH(graph->arena, graph->operands, graph->operand_count, operand);
    return expr_argument(b->pool, graph->operand_count - 1);
}

const Expr *element(Builder *b, Access access) {
    Tensor *tensor = access.tensor;
    for (int i = 0; i < tensor->operand_count; i++) {
        const Access *known = &b->graph->operands[tensor->operands[i]].access;
        if (memcmp(known->factors, access.factors, sizeof access.factors) == 0 &&
            memcmp(known->offsets, access.offsets, sizeof access.offsets) == 0 &&
            memcmp(known->extents, access.extents, sizeof access.extents) == 0)
            return expr_argument(b->pool, tensor->operands[i]);
    }
    ARENA_PUSH(b->graph->arena, tensor->operands, tensor->operand_count, b->graph->operand_count);
    return new_operand(b, (Operand){.kind = OPERAND_TENSOR, .access = access});
}

const Expr *value_of(Builder *b, Tensor *tensor) { return element(b, whole(tensor)); }

const Expr *row_share(Builder *b) { return new_operand(b, (Operand){.kind = OPERAND_ROW_SHARE}); }

const Expr *rows_in_call(Builder *b) {
    return new_operand(b, (Operand){.kind = OPERAND_ROW_COUNT});
}

const Expr *position_along(Builder *b, Axis axis, int extent) {
    Operand operand = {.kind = OPERAND_POSITION};
    add_index(&operand.access, 0, axis, 1, extent);
    return new_operand(b, operand);
}

const Expr *window_position(Builder *b, int height, int width) {
    Operand operand = {.kind = OPERAND_POSITION};
    add_index(&operand.access, 0, AXIS_V, width, height);
    add_index(&operand.access, 0, AXIS_U, 1, width);
    return new_operand(b, operand);
}

const Expr *random_draw(Builder *b, const Tensor *activations, int stream) {
    Operand operand = {.kind = OPERAND_RANDOM, .stream = stream};
    const int *extents = activations->extents;
    int places = extents[2] * extents[3];
    add_index(&operand.access, 0, AXIS_X, 1, extents[3]);
    add_index(&operand.access, 0, AXIS_Y, extents[3], extents[2]);
    add_index(&operand.access, 0, AXIS_O, places, extents[1]);
    add_index(&operand.access, 0, AXIS_R, extents[1] * places, extents[0]);
    return new_operand(b, operand);
}

const Expr *call(Builder *b, const Expr *formula, const Expr *first, const Expr *second) {
    return expr_substitute(b->pool, formula, (const Expr *[]){first, second});
}

static void take_extents(Step *step, const Access *access) {
    for (Axis axis = 0; axis < AXES; axis++)
        if (access->extents[axis] > step->extents[axis])
            step->extents[axis] = access->extents[axis];
}

Step *new_step(Builder *b, StepKind kind, Access result, const Expr *formula, const Access *reach) {
    Graph *graph = b->graph;
    Step *step = ARENA_NEW(graph->arena, Step, 1);
    *step = (Step){.kind = kind, .result = result, .formula = formula, .layer = b->layer};
    for (Axis axis = 0; axis < AXES; axis++)
        step->extents[axis] = 1;
    take_extents(step, &result);
    if (reach)
        take_extents(step, reach);

    ExprList list = formula ? expr_nodes(b->pool, formula) : (ExprList){};
    for (int i = 0; i < list.count; i++) {
        if (list.nodes[i]->op != OP_ARGUMENT)
            continue;
        int operand = (int)list.nodes[i]->value;
        ARENA_PUSH(graph->arena, step->operands, step->operand_count, operand);
        take_extents(step, &graph->operands[operand].access);
    }
    for (Axis axis = 0; axis < AXES; axis++)
        if (step->extents[axis] > 1 && !has_axis(access_axes(&result), axis))
            step->reduced |= 1u << axis;
    return step;
}

// Takes a rectifier, and any other condition but a random one, to hold half the time.
static double guess_density(const Graph *graph, const Expr *expr, int depth) {
    const Expr *const *parts = expr->operands;
    if (expr->op == OP_ARGUMENT && operand_access(graph, (int)expr->value))
        return operand_access(graph, (int)expr->value)->tensor->density;
    if (expr->op == OP_CONSTANT || depth == 0)
        return !expr_is(expr, 0);
    if (expr->op == OP_MAX && (expr_is(parts[0], 0) || expr_is(parts[1], 0)))
        return 0.5;
    if (expr->op == OP_MULTIPLY)
        return guess_density(graph, parts[0], depth - 1) *
               guess_density(graph, parts[1], depth - 1);
    if (!expr_is_choice(expr) || expr->op == OP_IF_EQUAL)
        return 1;
    bool is_random =
        parts[0]->op == OP_ARGUMENT && graph->operands[(int)parts[0]->value].kind == OPERAND_RANDOM;
    double chance = is_random ? parts[1]->value : 0.5;
    if (expr->op == OP_IF_LESS && expr_is(parts[0], 0)) // only what is not 0 can be above it
        chance = fmin(chance, guess_density(graph, parts[1], depth - 1));
    return chance * guess_density(graph, parts[2], depth - 1) +
           (1 - chance) * guess_density(graph, parts[3], depth - 1);
}

void insert_step(Builder *b, int position, Step *step) {
    if (step->kind == STEP_SET && !step->reduced)
        step->result.tensor->density = guess_density(b->graph, step->formula, DEEPEST_GUESS);
    Program *program = b->program;
    ARENA_PUSH(b->graph->arena, program->steps, program->step_count, step);
    memmove(program->steps + position + 1, program->steps + position,
            (size_t)(program->step_count - 1 - position) * sizeof *program->steps);
    program->steps[position] = step;
}

Step *last_step(Builder *b) { return b->program->steps[b->program->step_count - 1]; }

Tensor *append_step(Builder *b, Step *step) {
    insert_step(b, b->program->step_count, step);
    return step->result.tensor;
}

Tensor *assign(Builder *b, Tensor *result, const Expr *formula) {
    return append_step(b, new_step(b, STEP_SET, whole(result), formula, nullptr));
}

Tensor *assign_largest(Builder *b, Tensor *result, const Expr *formula) {
    Step *step = new_step(b, STEP_SET, whole(result), formula, nullptr);
    step->reduction = REDUCE_MAX;
    step->slope = NUMBER(0);
    return append_step(b, step);
}

Tensor *transfer(Builder *b, StepKind kind, Tensor *tensor, Port port) {
    Step *step = new_step(b, kind, whole(tensor), nullptr, nullptr);
    step->port = port;
    return append_step(b, step);
}

// It goes ahead of the latest run of maps, which the planner will want to fuse with the next.
Tensor *clear(Builder *b, Tensor *tensor) {
    int position = b->program->step_count;
    while (position > 0 && step_is_map(b->program->steps[position - 1]))
        position--;
    insert_step(b, position ? position - 1 : 0,
                new_step(b, STEP_CLEAR, whole(tensor), nullptr, nullptr));
    return tensor;
}

void exchange_if_over_rows(Builder *b) {
    const Step *last = last_step(b);
    if (b->graph->distributed && has_axis(last->reduced, AXIS_R))
        append_step(b, new_step(b, STEP_EXCHANGE, whole(last->result.tensor), nullptr, nullptr));
}
