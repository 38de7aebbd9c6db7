// A standalone trainer: the runtime around one compiled network.
#include "runtime/commands.h"

extern const CompiledNetwork bakeprop_network;

static bool train(const Options *options, Error *error) {
    return run_train(&bakeprop_network, options, error);
}

static bool with_model(bool (*run)(const CompiledNetwork *, const Model *, const Options *,
                                   Error *),
                       const Options *options, Error *error) {
    Arena arena = {0};
    Model model;
    bool done = model_load(&arena, options->model, &model, error) &&
                model_match(&model, options->model, &bakeprop_network.blueprint, error) &&
                run(&bakeprop_network, &model, options, error);
    arena_free(&arena);
    return done;
}

static bool eval(const Options *options, Error *error) {
    return with_model(run_eval, options, error);
}

static bool predict(const Options *options, Error *error) {
    return with_model(run_predict, options, error);
}

int main(int argc, char **argv) {
    static const Command commands[] = {
        {"train", "DATA", "MODEL", "train the network", TRAIN_TAKES, train},
        {"eval", "MODEL DATA", NULL, "score a model on rows with targets", EVAL_TAKES, eval},
        {"predict", "MODEL DATA", NULL, "print predictions as CSV", PREDICT_TAKES, predict},
    };
    return run_command_line(commands, COUNT_OF(commands), argc, argv);
}
