#include "compiler/pipeline.h"

#include "compiler/lower/lower.h"

#include <string.h>

bool wants_dump(const Options *options, const char *stage) {
    return options->dump && strcmp(options->dump, stage) == 0;
}

Plan *plan_trainer(Arena *arena, const Network *network, const Options *options, Error *error) {
    const Isa *isa = isa_named(options->isa, error);
    if (!isa)
        return nullptr;

    if (network->blueprint.settings.bf16)
        isa = isa_with_bf16(arena, isa);

    Needs needs = {.bf16 = isa->has_bf16,
                   .learn = !network->untrainable,
                   .distributed = options->mpi,
                   .fills = true,
                   .losses = true};
    Graph *graph = lower_network(arena, network, needs);
    if (wants_dump(options, "steps"))
        dump_steps(graph, stdout);

    Plan *plan =
        plan_graph(arena, graph, (PlanRequest){.isa = isa, .hosted = true, .inputs_at_hand = true});
    if (wants_dump(options, "plan"))
        dump_plan(plan, stdout);
    return plan;
}
