#include "compiler/lower/optimizer.h"

constexpr double CLIP_EPSILON = 1e-6;

static int moment_count(const Optimizer *optimizer) {
    if (optimizer->kind == OPTIMIZER_SGD)
        return optimizer->momentum != 0;
    return optimizer->kind == OPTIMIZER_RMSPROP ? 1 : 2;
}

static void append_update(Builder *b, Tensor *parameter, const Expr *gradient) {
    const Settings *settings = &b->graph->network->blueprint.settings;
    if (parameter->decays)
        gradient = ADD(MULTIPLY(NUMBER(settings->l2), value_of(b, parameter)), gradient);
    parameter->updated = true;
    parameter->moments = moment_count(&settings->optimizer);
    append_step(b, new_step(b, STEP_UPDATE, whole(parameter), gradient, nullptr));
}

void take_gradient(Builder *b, Gradient gradient, void *context) {
    Updates *updates = context;
    b->layer = gradient.layer;
    if (updates->when == UPDATE_AT_ONCE) {
        append_update(b, gradient.parameter, value_of(b, gradient.tensor));
        return;
    }
    if (updates->when == UPDATE_LATER) {
        b->prefix = "summed";
        Tensor *sum = new_like(b, gradient.parameter->name, gradient.parameter);
        sum->persistent = true;
        gradient.tensor = assign(b, sum, ADD(value_of(b, sum), value_of(b, gradient.tensor)));
    }
    ARENA_PUSH(b->graph->arena, updates->held, updates->held_count, gradient);
}

// Squares are summed for each output first, which threads can share.
static const Expr *clipping_factor(Builder *b, const Updates *updates, double limit) {
    const Expr *total = NUMBER(0);
    for (int i = 0; i < updates->held_count; i++) {
        Tensor *gradient = updates->held[i].tensor;
        b->layer = updates->held[i].layer;
        const Expr *square = MULTIPLY(value_of(b, gradient), value_of(b, gradient));
        if (gradient->extents[0] > 1 && gradient->extents[1] > 1) {
            const int outputs[] = {gradient->extents[0], 1, 1, 1};
            square = value_of(b, assign(b, new_tensor(b, "squares", outputs, false), square));
        }
        const Expr *own = value_of(b, assign(b, new_scalar(b, "square_sum"), square));
        total = value_of(b, assign(b, new_scalar(b, "square_total"), ADD(total, own)));
    }
    const Expr *ratio = DIVIDE(NUMBER(limit), ADD(APPLY(OP_SQRT, total), NUMBER(CLIP_EPSILON)));
    return value_of(b, assign(b, new_scalar(b, "clipping"), APPLY(OP_MIN, ratio, NUMBER(1))));
}

void append_held_updates(Builder *b, const Updates *updates) {
    for (int i = 0; i < updates->held_count && b->graph->distributed; i++)
        if (!updates->held[i].of_all_machines)
            append_step(
                b, new_step(b, STEP_EXCHANGE, whole(updates->held[i].tensor), nullptr, nullptr));
    double limit = b->graph->network->blueprint.settings.clip;
    const Expr *factor = limit > 0 ? clipping_factor(b, updates, limit) : NUMBER(1);
    for (int i = 0; i < updates->held_count; i++) {
        const Gradient *held = &updates->held[i];
        b->layer = held->layer;
        append_update(b, held->parameter, MULTIPLY(factor, value_of(b, held->tensor)));
        if (updates->when == UPDATE_LATER)
            assign(b, held->tensor, NUMBER(0));
    }
}
