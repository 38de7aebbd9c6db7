#include "compiler/commands/commands.h"

#include "compiler/commands/load.h"
#include "compiler/front/shape.h"
#include "compiler/lower/lower.h"
#include "compiler/pipeline.h"

#include <string.h>

static const char *bytes_text(Arena *arena, long floats) {
    double bytes = (double)floats * sizeof(float);
    if (bytes < 1e4)
        return arena_format(arena, "%.0f bytes", bytes);
    return bytes < 1e6 ? arena_format(arena, "%.0f kB", bytes / 1e3)
                       : arena_format(arena, "%.1f MB", bytes / 1e6);
}

static size_t count_parameters(const Blueprint *blueprint, const Layer *layer) {
    size_t count = 0;
    if (layer->weight != NO_PARAMETER)
        count += parameter_size(&blueprint->parameters[layer->weight]);
    if (layer->bias != NO_PARAMETER)
        count += parameter_size(&blueprint->parameters[layer->bias]);
    return count;
}

static const char *layer_title(Arena *arena, const Layer *layer) {
    return layer->label ? arena_format(arena, "%s: %s", layer->label, layer->text) : layer->text;
}

static void print_layers(Arena *arena, const Graph *graph) {
    const Network *network = graph->network;
    int width = (int)strlen("layer");
    for (int i = 0; i < network->layer_count; i++) {
        int length = (int)strlen(layer_title(arena, &network->layers[i]));
        width = length > width ? length : width;
    }
    printf("%-*s  %12s  %10s  %12s\n", width, "layer", "shape", "parameters", "FLOPs");
    printf("%-*s  %12s\n", width, "input", shape_text(arena, network->blueprint.signature.input));
    size_t total = 0;
    for (int i = 0; i < network->layer_count; i++) {
        const Layer *layer = &network->layers[i];
        size_t parameters = count_parameters(&network->blueprint, layer);
        printf("%-*s  %12s  %10zu  %12.0f\n", width, layer_title(arena, layer),
               shape_text(arena, layer->output), parameters,
               program_flops(graph, PROGRAM_INFER, i));
        total += parameters;
    }
    printf("%-*s  %12s  %10zu  %12.0f\n\n", width, "total", "", total,
           program_flops(graph, PROGRAM_INFER, ANY_LAYER));
}

static void print_needs(Arena *arena, const Plan *trainer) {
    const Network *network = trainer->graph->network;
    const Routine *learn = &trainer->routines[PROGRAM_LEARN];
    if (network->untrainable)
        printf("training:  not possible: %s\n", network->untrainable);
    else
        printf("training:  %.0f FLOPs a row; %s beside the data; up to %d thread%s (%s)\n",
               program_flops(trainer->graph, PROGRAM_LEARN, ANY_LAYER),
               bytes_text(arena, trainer->persistent_floats + learn->scratch_floats),
               trainer->useful_threads, trainer->useful_threads == 1 ? "" : "s",
               trainer->isa->name);

    const Graph *graph = lower_network(arena, network, (Needs){.one_row = true});
    const Plan *plan = plan_graph(arena, graph, (PlanRequest){.isa = trainer->isa});
    printf("inference: %s of weights, and %s of scratch for one row\n",
           bytes_text(arena, plan->persistent_floats),
           bytes_text(arena, plan->routines[PROGRAM_INFER_ONE].scratch_floats));
}

bool command_check(Arena *arena, const Options *options, Error *error) {
    const Network *network = load_description(arena, options, false, error);
    const Plan *plan = network ? plan_trainer(arena, network, options, error) : nullptr;
    if (plan && !options->dump) {
        print_layers(arena, plan->graph);
        print_needs(arena, plan);
    }
    return plan != nullptr;
}
