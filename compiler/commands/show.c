#include "compiler/commands/commands.h"

#include "runtime/model/weights.h"

bool command_show(Arena *arena, const Options *options, Error *error) {
    Model model;
    if (!model_load(arena, options->model, &model, error))
        return false;
    tensors_to_json(stdout, &model, true);
    return true;
}
