#include "compiler/export/export.h"

#include "compiler/lower/lower.h"

#include <assert.h>

// NAME_predict_batch has only the stack, and some threads have no more than 256 KiB of it.
constexpr int BATCH_STACK_FLOATS = 32 << 10;
constexpr int FEWEST_BATCH_ROWS = 4;

static int estimate_batch_rows(const Network *network) {
    static const int candidates[] = {96, 48, 24, 16, 12, 8, 6};
    double row_floats = 0;
    for (int i = 0; i < network->layer_count; i++) {
        double pair = shape_size(network->layers[i].input) + shape_size(network->layers[i].output);
        row_floats = pair > row_floats ? pair : row_floats;
    }
    for (int i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i] * row_floats <= BATCH_STACK_FLOATS)
            return candidates[i];
    return 1;
}

// Plain C is for small processors, which gain little from a batch and have no stack for one.
int export_batch_rows(const Plan *plan) {
    const Routine *batched = &plan->routines[PROGRAM_INFER];
    bool fits = batched->scratch_floats <= BATCH_STACK_FLOATS * 3 / 2;
    return plan->isa->lanes > 1 && fits ? batched->rows : 1;
}

long export_state_floats(const Plan *plan) {
    long scratch = shape_size(plan->graph->network->blueprint.signature.input);
    for (ProgramKind kind = 0; kind < PROGRAM_KINDS; kind++)
        if (kind != PROGRAM_INFER && plan->routines[kind].scratch_floats > scratch)
            scratch = plan->routines[kind].scratch_floats;
    return plan->persistent_floats + scratch + plan->isa->lanes - 1;
}

static void plan_for_rows(Export *export, const Isa *isa, int rows) {
    const Network *network = &export->trained.network;
    Needs needs = {.learn = export->trainable,
                   .one_row = true,
                   .differentiate = export->gradient,
                   .infer_rows = rows,
                   .quantisation = export->trained.quantisation};
    const Graph *graph = lower_network(export->arena, network, needs);
    // The commonest instruction set chooses the layout of the weights that all will share.
    PlanRequest request = {.isa = isa ? isa : &isas[ISA_AVX2],
                           .inputs_at_hand = export_reads_in_place(export),
                           .fixed_weights = !export->trainable};
    const Plan *leader = plan_graph(export->arena, graph, request);
    request.layouts_of = leader;
    export->plan_count = 0;
    for (int i = 0; i < ISA_COUNT; i++) {
        request.isa = &isas[i];
        if (request.isa == leader->isa)
            export->plans[export->plan_count++] = leader;
        else if (!isa)
            export->plans[export->plan_count++] = plan_graph(export->arena, graph, request);
    }
}

const Plan *plainest_plan(const Export *export) {
    assert(export->plan_count > 0);
    return export->plans[export->plan_count - 1];
}

static bool all_batches_fit(const Export *export) {
    for (int i = 0; i < export->plan_count; i++)
        if (export->plans[i]->isa->lanes > 1 && export_batch_rows(export->plans[i]) == 1)
            return false;
    return true;
}

// Only a plan knows what padding and residuals add to the estimate.
void plan_export(Export *export, const Isa *isa) {
    int rows = estimate_batch_rows(&export->trained.network);
    do {
        plan_for_rows(export, isa, rows);
        rows /= 2;
    } while (rows >= FEWEST_BATCH_ROWS && !all_batches_fit(export));
}

int export_input_count(const Export *export) {
    const Signature *signature = &export->trained.network.blueprint.signature;
    return signature->input_column_count ? signature->input_column_count
                                         : shape_size(signature->input);
}

int export_target_count(const Export *export) {
    const Signature *signature = &export->trained.network.blueprint.signature;
    if (signature->autoencoder)
        return 0;
    return export->schema->task == TASK_CLASSES ? 1 : signature->output_width;
}
