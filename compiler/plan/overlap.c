// With one row to a step, a step ends by storing the first layer's weights, and the next begins by
// loading them. The stores leave the arithmetic units idle, so the update does the next row's
// product on its way. The product keeps its tile, and so gives the same bits in either place.
#include "compiler/plan/passes.h"

constexpr int SUMS_BEHIND_STORES = 4; // at a store a cycle, these hide a multiply-add's latency

static bool uses_buffer(const Kernel *kernel, const Buffer *buffer) {
    for (int i = 0; i < kernel->use_count; i++)
        if (kernel->uses[i].buffer == buffer)
            return true;
    return false;
}

// It may read only parameters and inputs in place, and write only scratch that the update ignores.
static bool can_run_early(const Graph *graph, const Kernel *product, const Kernel *update) {
    for (const Use *use = product->uses; use < product->uses + product->use_count; use++)
        if (use->written != buffer_is_scratch(use->buffer) ||
            (use->written && uses_buffer(update, use->buffer)))
            return false;
    for (int s = 0; s < product->stage_count; s++)
        for (int i = 0; i < product->stages[s].step->operand_count; i++)
            if (!operand_access(graph, product->stages[s].step->operands[i]))
                return false;
    return true;
}

// Whether it is a plain update of the weights of a dense layer's product, with the same lanes.
static bool updates_weights_of(const Graph *graph, const Kernel *update, const Kernel *product) {
    const Step *head = kernel_head(product), *gradient = kernel_head(update);
    return head && gradient && head->weighs && head->reduced == 1u << AXIS_I &&
           head->reduction == REDUCE_SUM && access_axes(&head->result) == 1u << AXIS_O &&
           gradient->weighs && gradient->layer == head->layer && !gradient->reduced &&
           update->stages[update->stage_count - 1].step->kind == STEP_UPDATE &&
           update->nest.lane == product->nest.lane &&
           graph->network->blueprint.settings.optimizer.kind == OPTIMIZER_SGD;
}

void overlap_steps(Arena *arena, const Plan *plan, Routine *routine) {
    if (routine->rows != 1 || plan->useful_threads > 1 || !routine->kernel_count)
        return;
    Kernel *product = routine->kernels, *last = product + routine->kernel_count - 1;
    while (kernel_head(product) && kernel_head(product)->kind == STEP_RECEIVE)
        product++;
    if (!updates_weights_of(plan->graph, last, product) ||
        !can_run_early(plan->graph, product, last))
        return;

    Nest *nest = &product->nest;
    while (nest->ways / 2 * nest->splits[AXIS_O].size >= SUMS_BEHIND_STORES)
        nest->ways /= 2;
    Kernel *update = arena_copy(arena, last, 1, sizeof *last);
    for (const Use *use = product->uses; use < product->uses + product->use_count; use++) {
        add_use(arena, update, *use);
        use->buffer->last_kernel = routine->kernel_count - 1;
    }
    update->nest = *nest;
    *last = *product;
    last->uses = update->uses;
    last->use_count = update->use_count;
    last->cycles += update->cycles;
    last->on_the_way = update;
    product->may_be_done = true;
}
