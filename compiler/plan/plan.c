#include "compiler/plan/lanes.h"
#include "compiler/plan/passes.h"

constexpr int MOST_ROW_POINTERS = 1024; // they lie on each thread's stack

// A vector has one layout; and an export has one copy of its weights for all instruction sets.
static signed char *settled_layouts(Arena *arena, const Graph *graph, const Plan *model) {
    signed char *inner = ARENA_NEW(arena, signed char, graph->tensor_count);
    for (int id = 0; id < graph->tensor_count; id++) {
        const Tensor *tensor = graph->tensors[id];
        inner[id] = -1;
        for (int dim = 1; dim >= 0; dim--)
            if (tensor_size(tensor) == tensor->extents[dim])
                inner[id] = (signed char)dim;
        if (model && model->persistent[id])
            inner[id] = (signed char)model->persistent[id]->inner;
    }
    return inner;
}

static void place_persistent(Arena *arena, Plan *plan, const signed char *inner) {
    for (int id = 0; id < plan->graph->tensor_count; id++) {
        const Tensor *tensor = plan->graph->tensors[id];
        if (!tensor->persistent)
            continue;
        if (!plan->persistent[id]) // no step reads it, but a model still holds it
            plan->persistent[id] = new_buffer(arena, plan->isa, tensor, inner[id]);
        plan->persistent[id]->offset = plan->persistent_floats;
        plan->persistent_floats += plan->persistent[id]->floats * (1 + tensor->moments);
    }
}

// The inputs, if kernels might read them in the data set's own memory.
static const Tensor *inputs_at_hand(const Program *program, PlanRequest request) {
    for (int i = 0;
         i < program->step_count && request.inputs_at_hand && program->rows <= MOST_ROW_POINTERS;
         i++)
        if (program->steps[i]->kind == STEP_RECEIVE && program->steps[i]->port == PORT_INPUTS)
            return program->steps[i]->result.tensor;
    return nullptr;
}

Plan *plan_graph(Arena *arena, const Graph *graph, PlanRequest request) {
    // What matters most comes first, and has its way with the parameters' layouts.
    static const ProgramKind order[PROGRAM_KINDS] = {
        PROGRAM_LEARN, PROGRAM_UPDATE, PROGRAM_INFER_ONE, PROGRAM_INFER, PROGRAM_DIFFERENTIATE};
    Plan *plan = ARENA_NEW(arena, Plan, 1);
    *plan = (Plan){.isa = request.isa, .graph = graph};
    plan->persistent = ARENA_NEW(arena, Buffer *, graph->tensor_count);

    signed char *inner = settled_layouts(arena, graph, request.layouts_of);
    for (int i = 0; i < PROGRAM_KINDS; i++) {
        const Program *program = &graph->programs[order[i]];
        const Nest *nests =
            choose_nests(arena, plan->isa, graph, program, inputs_at_hand(program, request), inner);
        fuse_steps(arena, graph, program, nests, &plan->routines[order[i]]);
        pack_into_slabs(plan, &plan->routines[order[i]]);
    }
    for (int id = 0; id < graph->tensor_count; id++)
        if (inner[id] < 0)
            inner[id] = (signed char)default_inner(graph->tensors[id]);

    for (int i = 0; i < PROGRAM_KINDS; i++) {
        Routine *routine = &plan->routines[order[i]];
        connect_buffers(arena, plan, inner, routine);
        leave_in_place(routine, inputs_at_hand(&graph->programs[order[i]], request));
        if (!plan->useful_threads && routine->kernel_count)
            plan->useful_threads = request.hosted ? count_useful_threads(routine) : 1;
        if (plan->useful_threads > 1)
            share_kernels(arena, plan, routine);
    }
    cut_panels(arena, plan);
    if (request.hosted) {
        schedule_lookahead(plan, &plan->routines[PROGRAM_LEARN]);
        overlap_steps(arena, plan, &plan->routines[PROGRAM_LEARN]);
    }
    for (Routine *routine = plan->routines; routine < plan->routines + PROGRAM_KINDS; routine++) {
        if (request.hosted) // an export may have little stack
            copy_into_slabs(plan, routine);
        place_scratch(arena, plan, routine);
        place_waits(routine);
        if (routine->scratch_floats > plan->scratch_floats)
            plan->scratch_floats = routine->scratch_floats;
    }
    schedule_claims(arena, graph, &plan->routines[PROGRAM_LEARN]);
    schedule_weight_fetches(plan, &plan->routines[PROGRAM_LEARN]);
    place_persistent(arena, plan, inner);
    if (request.fixed_weights)
        cut_tails(arena, plan, request.layouts_of);
    schedule_streams(plan, &plan->routines[PROGRAM_INFER_ONE]);
    return plan;
}
