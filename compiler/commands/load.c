#include "compiler/commands/load.h"

#include "compiler/front/front.h"
#include "compiler/pipeline.h"
#include "runtime/support/file.h"

#include <string.h>

Network *load_description(Arena *arena, const Options *options, bool for_training, Error *error) {
    Contents contents;
    if (!file_read(arena, options->network, DESCRIPTION_BYTES_LIMIT, &contents, error))
        return nullptr;
    Description description = {options->network, contents.bytes, contents.length, for_training,
                               wants_dump(options, "ast") ? stdout : nullptr};
    *error = (Error){};
    return read_network(arena, &description, stderr);
}

Network *load_model(Arena *arena, const Options *options, Model *model, Error *error) {
    if (!model_load(arena, options->model, model, error))
        return nullptr;
    // The model's name stands in for the file's, and so becomes an identifier like any other.
    Description description = {.path = arena_format(arena, "%s.nn", model->name),
                               .text = model->description,
                               .length = strlen(model->description)};
    Network *network = read_network(arena, &description, stderr);
    if (!network)
        fail_at(error, options->model, 0, "the description inside it has errors");
    return network && model_match(model, options->model, &network->blueprint, error) ? network
                                                                                     : nullptr;
}

const CompiledNetwork *load_compiled(Arena *arena, const Network *network, const char *isa,
                                     Purpose purpose, Error *error) {
    const Plan *plan = plan_trainer(arena, network, &(Options){.isa = isa}, error);
    return plan ? make_loaded_network(arena, plan, purpose, error) : nullptr;
}
