// A standalone trainer: the runtime around one compiled network.
#include "runtime/commands.h"

extern const CompiledNetwork bakeprop_network;

static bool train(Arena *arena, const Options *options, Error *error) {
    (void)arena;
    return run_train(&bakeprop_network, options, error);
}

static bool load(Arena *arena, const char *path, Model *model, Error *error) {
    return model_load(arena, path, model, error) &&
           model_match(model, path, &bakeprop_network.blueprint, error);
}

static bool eval(Arena *arena, const Options *options, Error *error) {
    Model model;
    return load(arena, options->model, &model, error) &&
           run_eval(&bakeprop_network, &model, options, error);
}

static bool predict(Arena *arena, const Options *options, Error *error) {
    Model model;
    return load(arena, options->model, &model, error) &&
           run_predict(&bakeprop_network, &model, options, error);
}

int main(int argc, char **argv) {
    static const Command commands[] = {
        {"train", "DATA", "MODEL", "train the network", TRAIN_TAKES, train},
        {"eval", "MODEL DATA", NULL, "score a model on rows with targets", EVAL_TAKES, eval},
        {"predict", "MODEL DATA", NULL, "print predictions as CSV", PREDICT_TAKES, predict},
    };
    return run_command_line(commands, COUNT_OF(commands), argc, argv);
}
