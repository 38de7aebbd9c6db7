// The programs: which passes each one strings together, and on how many rows.
#include "compiler/lower/lower.h"

#include "compiler/lower/gradient.h"
#include "compiler/lower/loss.h"
#include "compiler/lower/optimizer.h"
#include "compiler/lower/packed.h"

// A larger one would outgrow the cache, and is learnt in parts.
constexpr int LARGEST_WHOLE_BATCH = 512;

// In points of the forward pass. To count its rows would take much of so short a step's time.
constexpr int LARGEST_FILLED_PASS = 12 << 10;

constexpr int PART_ROWS = 256;
constexpr int FEWEST_INFER_ROWS = 16;
constexpr int MOST_INFER_ROWS = 192;
constexpr int INFER_ROW_UNIT = 48; // whole tiles on every instruction set
constexpr int INFER_FLOATS = 128 << 10;

static Builder begin_program(Graph *graph, ProgramKind kind, int rows) {
    graph->programs[kind].rows = rows;
    return (Builder){.graph = graph, .pool = graph->pool, .program = &graph->programs[kind]};
}

// Sums over every axis of `over` that the result lacks, even one that the formula ignores.
static Tensor *assign_sum(Builder *b, Tensor *result, const Expr *formula, Tensor *over) {
    Access reach = whole(over);
    return append_step(b, new_step(b, STEP_SET, whole(result), formula, &reach));
}

static void lower_infer(Graph *graph, ProgramKind kind, int rows, bool losses) {
    Builder builder = begin_program(graph, kind, rows), *b = &builder;
    Forward forward = append_forward(b);
    transfer(b, STEP_DELIVER, forward.outputs, PORT_OUTPUTS);
    if (!losses)
        return;
    const Expr *term = append_loss_terms(b, &forward).term;
    transfer(b, STEP_DELIVER, assign_sum(b, new_per_row(b, "row_loss"), term, forward.outputs),
             PORT_ROW_LOSSES);
}

static void lower_differentiate(Graph *graph) {
    Builder builder = begin_program(graph, PROGRAM_DIFFERENTIATE, 1), *b = &builder;
    Forward forward = append_forward(b);
    Backward backward = {.forward_steps = b->program->step_count,
                         .end = forward.outputs,
                         .variable = forward.inputs};
    b->prefix = nullptr;
    backward.seed = transfer(b, STEP_RECEIVE, new_like(b, "seed", forward.outputs), PORT_SEED);
    Tensor *gradient = append_backward(b, &backward);
    if (!gradient)
        gradient = assign(b, new_like(b, "flat", forward.inputs), NUMBER(0));
    transfer(b, STEP_DELIVER, gradient, PORT_INPUT_GRADIENTS);
}

// Whether the forward pass is brief, and a copy of a row would change nothing and give the same.
static bool suits_filling(const Builder *b) {
    const Network *network = b->graph->network;
    for (int i = 0; i < network->layer_count; i++)
        if (network->layers[i].kind == LAYER_DROPOUT || network->layers[i].kind == LAYER_BATCH_NORM)
            return false;
    double points = 0;
    for (int i = 0; i < b->program->step_count; i++)
        points += step_points(b->program->steps[i]);
    return points <= LARGEST_FILLED_PASS;
}

static void lower_learn(Graph *graph, bool may_fill) {
    bool distributed = graph->distributed;
    const Settings *settings = &graph->network->blueprint.settings;
    bool in_parts = !settings->batch_norm &&
                    (settings->batch == BATCH_ALL || settings->batch > LARGEST_WHOLE_BATCH);
    int rows = in_parts ? PART_ROWS : settings->batch;
    // Code for one row does not count its rows, and a machine may be left with none.
    Builder builder = begin_program(graph, PROGRAM_LEARN, distributed && rows == 1 ? 2 : rows);
    Builder *b = &builder;
    b->training = true;

    Forward forward = append_forward(b);
    b->program->is_filled = may_fill && rows > 1 && !in_parts && !distributed && suits_filling(b);
    LossTerms loss = append_loss_terms(b, &forward);
    const Expr *weight = append_row_weight(b);
    Updates updates = {.when = in_parts || distributed ? UPDATE_LATER
                               : settings->clip > 0    ? UPDATE_AT_END
                                                       : UPDATE_AT_ONCE};
    Backward backward = {.forward_steps = b->program->step_count,
                         .end = loss.end,
                         .deliver = take_gradient,
                         .context = &updates};
    backward.seed = assign(b, new_like(b, "error", loss.end), MULTIPLY(weight, loss.slope));
    Tensor *total =
        assign_sum(b, new_scalar(b, "total_loss"), MULTIPLY(weight, loss.term), loss.end);
    transfer(b, STEP_DELIVER, total, PORT_LOSS);
    append_backward(b, &backward);
    if (graph->uses_bf16)
        halve_products(b);

    if (updates.when == UPDATE_LATER)
        builder = begin_program(graph, PROGRAM_UPDATE, 1);
    append_held_updates(b, &updates);
}

// Drops the steps whose results nothing uses, such as the slopes of frozen layers.
static void remove_dead_steps(const Graph *graph, Program *program) {
    bool *used = ARENA_NEW(graph->arena, bool, graph->tensor_count);
    int first_kept = program->step_count;
    for (int i = program->step_count - 1; i >= 0; i--) {
        Step *step = program->steps[i];
        const Tensor *result = step->result.tensor;
        if (step->kind != STEP_DELIVER && !result->persistent && !used[result->id])
            continue;
        used[result->id] = true;
        for (int k = 0; k < step->operand_count; k++) {
            const Access *read = operand_access(graph, step->operands[k]);
            if (read)
                used[read->tensor->id] = true;
        }
        program->steps[--first_kept] = step;
    }
    if (first_kept) {
        program->steps += first_kept;
        program->step_count -= first_kept;
    }
}

// As many as keep the widest layer's activations in the cache.
static int infer_rows(const Network *network) {
    int rows = INFER_FLOATS / widest_layer(network) / INFER_ROW_UNIT * INFER_ROW_UNIT;
    return rows > MOST_INFER_ROWS ? MOST_INFER_ROWS : rows ? rows : FEWEST_INFER_ROWS;
}

Graph *lower_network(Arena *arena, const Network *network, Needs needs) {
    Graph *graph = ARENA_NEW(arena, Graph, 1);
    *graph = (Graph){.arena = arena,
                     .pool = network->pool,
                     .network = network,
                     .distributed = needs.distributed,
                     .quantisation = needs.quantisation,
                     .uses_bf16 = needs.bf16};
    graph->parameters = ARENA_NEW(arena, Tensor *, network->blueprint.parameter_count);
    if (needs.learn)
        lower_learn(graph, needs.fills);
    lower_infer(graph, PROGRAM_INFER, needs.infer_rows ? needs.infer_rows : infer_rows(network),
                needs.losses);
    if (needs.one_row)
        lower_infer(graph, PROGRAM_INFER_ONE, 1, false);
    if (needs.differentiate)
        lower_differentiate(graph);
    for (ProgramKind kind = 0; kind < PROGRAM_KINDS; kind++)
        remove_dead_steps(graph, &graph->programs[kind]);
    return graph;
}
