// A standalone trainer: the runtime around one compiled network.
#include "runtime/commands.h"
#include "runtime/run/machines.h"

extern const CompiledNetwork bakeprop_network;

static bool train(Arena *, const Options *options, Error *error) {
    return run_train(&bakeprop_network, options, error);
}

typedef bool ModelCommand(const CompiledNetwork *network, const Model *model,
                          const Options *options, Error *error);

// Under MPI every rank would print the same, so all but the first do nothing.
static bool with_model(ModelCommand *run, Arena *arena, const Options *options, Error *error) {
    int rank = machines_join().rank;
    machines_leave();
    Model model;
    return rank > 0 || (model_load(arena, options->model, &model, error) &&
                        model_match(&model, options->model, &bakeprop_network.blueprint, error) &&
                        run(&bakeprop_network, &model, options, error));
}

static bool eval(Arena *arena, const Options *options, Error *error) {
    return with_model(run_eval, arena, options, error);
}

static bool predict(Arena *arena, const Options *options, Error *error) {
    return with_model(run_predict, arena, options, error);
}

int main(int argc, char **argv) {
    static const Command commands[] = {
        {"train", "DATA", "MODEL", "train the network", TRAIN_TAKES, train},
        {"eval", "MODEL DATA", nullptr, "score a model on rows with targets", EVAL_TAKES, eval},
        {"predict", "MODEL DATA", nullptr, "print predictions as CSV", PREDICT_TAKES, predict},
    };
    return run_command_line(commands, COUNT_OF(commands), argc, argv);
}
