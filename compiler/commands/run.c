// train, eval and predict: the runtime's own commands, once the network is compiled and loaded.
#include "compiler/commands/commands.h"

#include "compiler/commands/load.h"
#include "runtime/commands.h"

bool command_train(Arena *arena, const Options *options, Error *error) {
    const Network *network = load_description(arena, options, true, error);
    const CompiledNetwork *compiled =
        network ? load_compiled(arena, network, options->isa, TO_TRAIN, error) : nullptr;
    return compiled && run_train(compiled, options, error);
}

static const CompiledNetwork *compile_model(Arena *arena, const Options *options, Model *model,
                                            Error *error) {
    const Network *network = load_model(arena, options, model, error);
    return network ? load_compiled(arena, network, options->isa, TO_INFER, error) : nullptr;
}

bool command_eval(Arena *arena, const Options *options, Error *error) {
    Model model;
    const CompiledNetwork *compiled = compile_model(arena, options, &model, error);
    return compiled && run_eval(compiled, &model, options, error);
}

bool command_predict(Arena *arena, const Options *options, Error *error) {
    Model model;
    const CompiledNetwork *compiled = compile_model(arena, options, &model, error);
    return compiled && run_predict(compiled, &model, options, error);
}
