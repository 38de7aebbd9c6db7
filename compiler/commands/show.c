#include "compiler/commands/commands.h"

#include "runtime/model/weights.h"

bool command_show(const Options *options, Error *error) {
    Arena arena = {0};
    Model model;
    bool loaded = model_load(&arena, options->model, &model, error);
    if (loaded)
        tensors_to_json(stdout, &model, true);
    arena_free(&arena);
    return loaded;
}
