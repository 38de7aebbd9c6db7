// If a step is  y[p] = sum over q of f(x[s]),  its share of x's gradient is
//
//     d_x[s] = sum over the axes that s lacks of d_y[p] * f'(x[s])
//
// which is a step again. That one rule gives the backward pass of every layer.
#include "compiler/lower/gradient.h"

#include <string.h>

// A slope that costs more is worked out in the forward pass, where most of it is already known.
constexpr int DEAREST_RECOMPUTED_SLOPE = 6;

// A step's claim on the gradient of one operand.
typedef struct {
    const Step *step;
    Access operand;
    const Expr *slope;
} Claim;

typedef struct {
    const Backward *backward;
    Tensor **gradients; // by tensor id
    Claim *waiting;     // those on parameters
    int waiting_count;
} Pass;

static bool is_wanted(const Builder *b, const Backward *backward, const Tensor *tensor) {
    if (backward->variable)
        return tensor == backward->variable;
    return tensor->parameter != NO_PARAMETER &&
           b->graph->network->blueprint.parameters[tensor->parameter].trained;
}

static bool is_worth_keeping(Builder *b, const Expr *slope) {
    const Step *trial = new_step(b, STEP_SET, (Access){}, slope, nullptr);
    for (int i = 0; i < trial->operand_count; i++)
        if (b->graph->operands[trial->operands[i]].kind == OPERAND_RANDOM)
            return true;
    return expr_cost(b->pool, slope) > DEAREST_RECOMPUTED_SLOPE;
}

// May insert a step after `*position`, and then moves that on.
static const Expr *slope_of(Builder *b, const Step *step, int operand, int *position) {
    if (step->slope)
        return step->slope;
    const Expr *slope = expr_derivative(b->pool, step->formula, expr_argument(b->pool, operand));
    if (!step_is_map(step))
        return slope;
    slope = expr_replace(b->pool, slope, step->formula, element(b, step->result));
    if (!is_worth_keeping(b, slope))
        return slope;
    b->prefix = step->result.tensor->name;
    Tensor *kept = new_like(b, "slope", step->result.tensor);
    insert_step(b, ++*position, new_step(b, STEP_SET, whole(kept), slope, nullptr));
    return value_of(b, kept);
}

// Lists, in forward order, the claims on tensors that depend on a wanted one.
static Claim *list_claims(Builder *b, const Backward *backward, int *count) {
    Arena *arena = b->graph->arena;
    bool *depends = ARENA_NEW(arena, bool, b->graph->tensor_count);
    Claim *claims = nullptr;
    for (int position = 0, seen = 0; seen < backward->forward_steps; position++, seen++) {
        const Step *step = b->program->steps[position];
        b->layer = step->layer;
        for (int i = 0; i < step->operand_count && !step->result.tensor->persistent; i++) {
            const Access *read = operand_access(b->graph, step->operands[i]);
            if (!read || !(depends[read->tensor->id] || is_wanted(b, backward, read->tensor)))
                continue;
            Claim claim = {.step = step, .operand = *read};
            claim.slope = slope_of(b, step, step->operands[i], &position);
            if (expr_is(claim.slope, 0))
                continue;
            depends[step->result.tensor->id] = true;
            ARENA_PUSH(arena, claims, *count, claim);
        }
    }
    return claims;
}

static bool windows_overlap(const Access *access) {
    return (access->factors[2][AXIS_Y] && access->factors[2][AXIS_Y] < access->extents[AXIS_V]) ||
           (access->factors[3][AXIS_X] && access->factors[3][AXIS_X] < access->extents[AXIS_U]);
}

static bool covers_tensor(const Access *access) {
    double points = 1;
    for (Axis axis = 0; axis < AXES; axis++)
        points *= access->extents[axis] ? access->extents[axis] : 1;
    return points == tensor_size(access->tensor) && !windows_overlap(access);
}

static bool is_same_index(const Access *a, const Access *b) {
    return a->tensor->has_rows == b->tensor->has_rows &&
           memcmp(a->tensor->extents, b->tensor->extents, sizeof a->tensor->extents) == 0 &&
           memcmp(a->factors, b->factors, sizeof a->factors) == 0;
}

static Tensor *new_gradient(Builder *b, const Tensor *tensor) {
    b->prefix = "d";
    return new_like(b, tensor->name, tensor);
}

// The step that settles a claim, or null if the gradient passes through it unchanged.
static Step *settling_step(Builder *b, const Pass *pass, const Claim *claim) {
    const Step *step = claim->step;
    if (expr_is(claim->slope, 1) && is_same_index(&claim->operand, &step->result))
        return nullptr;
    Access incoming = step->result, outgoing = claim->operand, reach = {};
    incoming.tensor = pass->gradients[step->result.tensor->id];
    outgoing.tensor = new_gradient(b, claim->operand.tensor);
    memcpy(reach.extents, step->extents, sizeof reach.extents);
    b->layer = step->layer;
    return new_step(b, windows_overlap(&outgoing) ? STEP_ADD : STEP_SET, outgoing,
                    MULTIPLY(element(b, incoming), claim->slope), &reach);
}

static Tensor *settle(Builder *b, const Pass *pass, const Claim *claim, Step *step) {
    if (!step)
        return pass->gradients[claim->step->result.tensor->id];
    if (!covers_tensor(&step->result))
        clear(b, step->result.tensor);
    step->weighs = claim->step->weighs;
    return append_step(b, step);
}

static void settle_waiting(Builder *b, Pass *pass) {
    for (int i = 0; i < pass->waiting_count; i++) {
        const Claim *claim = &pass->waiting[i];
        Tensor *parameter = claim->operand.tensor;
        Tensor *gradient = parameter->cancels
                               ? assign(b, new_gradient(b, parameter), NUMBER(0))
                               : settle(b, pass, claim, settling_step(b, pass, claim));
        Gradient ready = {parameter, gradient, claim->step->layer,
                          .of_all_machines = !claim->step->result.tensor->has_rows};
        pass->backward->deliver(b, ready, pass->backward->context);
    }
    pass->waiting = nullptr;
    pass->waiting_count = 0;
}

// A parameter's gradient waits until just before the next sum: late enough that the maps ahead of
// it stay beside the product that feeds them, and soon enough to find its operands in the cache.
static void pass_on(Builder *b, Pass *pass, const Claim *claim) {
    Step *step = settling_step(b, pass, claim);
    if (step && !step_is_map(step))
        settle_waiting(b, pass);
    Tensor *share = settle(b, pass, claim, step);
    if (step)
        exchange_if_over_rows(b);
    Tensor **total = &pass->gradients[claim->operand.tensor->id];
    *total = *total ? assign(b, new_gradient(b, claim->operand.tensor),
                             ADD(value_of(b, *total), value_of(b, share)))
                    : share;
}

Tensor *append_backward(Builder *b, const Backward *backward) {
    int count = 0;
    const Claim *claims = list_claims(b, backward, &count);
    Pass pass = {backward, ARENA_NEW(b->graph->arena, Tensor *, b->graph->tensor_count), nullptr,
                 0};
    pass.gradients[backward->end->id] = backward->seed;
    for (int end = count, first = count; end > 0; end = first) {
        while (first > 0 && claims[first - 1].step == claims[end - 1].step)
            first--;
        if (!pass.gradients[claims[first].step->result.tensor->id])
            continue;
        // All of a step's other claims come first, since they may read a parameter's old value.
        for (int i = first; i < end; i++)
            if (!claims[i].operand.tensor->persistent)
                pass_on(b, &pass, &claims[i]);
        for (int i = first; i < end; i++)
            if (claims[i].operand.tensor->persistent)
                ARENA_PUSH(b->graph->arena, pass.waiting, pass.waiting_count, claims[i]);
    }
    settle_waiting(b, &pass);
    return backward->variable ? pass.gradients[backward->variable->id] : nullptr;
}
