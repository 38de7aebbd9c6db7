#include "compiler/export/calibrate.h"

#include "compiler/export/quantise.h"
#include "compiler/lower/lower.h"
#include "compiler/toolchain/make.h"
#include "runtime/model/placement.h"
#include "runtime/score/score.h"

#include <stdlib.h>

typedef struct {
    Trained *trained;
    const Dataset *dataset;
    Score score;
} Trial;

static bool infer_all(Runner *runner, void *context, Error *) {
    Trial *trial = context;
    const CompiledNetwork *network = runner->network;
    for (int i = 0; i < network->blueprint.parameter_count; i++)
        placement_write(&network->placements[i], 0, trial->trained->values[i], runner->memory);

    size_t count = dataset_rows(trial->dataset);
    uint32_t *rows = allocate(count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)i;
    runner_make_room(runner, trial->dataset);
    score_rows(&trial->score, runner, trial->dataset, rows, count);
    free(rows);

    for (int i = 0; i < network->blueprint.parameter_count; i++)
        placement_read(&network->placements[i], 0, runner->memory, trial->trained->values[i]);
    return true;
}

// Runs the network as it stands over every row, which also measures its ranges if it is set to.
static bool try_out(Arena *arena, Trial trial, const char *title, Error *error) {
    Needs needs = {.losses = true, .quantisation = trial.trained->quantisation};
    const Graph *graph = lower_network(arena, &trial.trained->network, needs);
    const Plan *plan =
        plan_graph(arena, graph, (PlanRequest){isa_named(nullptr, error), .hosted = true});
    const CompiledNetwork *network = make_loaded_network(arena, plan, TO_INFER, error);
    score_clear(&trial.score);
    if (!network || !with_runner(network, 0, ONE_MACHINE, infer_all, &trial, error))
        return false;

    const Score *score = &trial.score;
    printf("%s  loss %.5g", title, score->loss / (double)score->rows);
    if (score->schema->task == TASK_REGRESSION) {
        Fit fit = score_fit(score, ALL_OUTPUTS, false);
        printf("  RMSE %.5g  R2 %.4f\n", fit.rmse, fit.r2);
    } else {
        printf("  accuracy %.4f\n", share_of(score->correct, score->rows));
    }
    return true;
}

static bool check_quantisable(const Trained *trained, const char *path, Error *error) {
    for (int i = 0; i < trained->network.layer_count; i++)
        if (trained->quantisation.first_parameter[i] != NO_PARAMETER)
            return true;
    fail_at(error, path, 0, "none of its layers has enough inputs to be smaller in int8");
    return with_hint(error, "export it without --int8");
}

bool calibrate(Arena *arena, Trained *trained, const Schema *schema, const Options *options,
               Error *error) {
    const Signature *signature = &trained->network.blueprint.signature;
    DataRequest request = data_request(options, options->int8, options->labels);
    Dataset *dataset = dataset_load(&request, signature, schema, error);
    if (!dataset)
        return false;
    Trial trial = {trained, dataset, score_start(arena, signature, schema)};
    prepare_to_measure(arena, trained);
    bool done = check_quantisable(trained, options->model, error) &&
                dataset_prepare(dataset, schema, false, error) &&
                try_out(arena, trial, "f32 ", error);
    if (done)
        quantise_weights(arena, trained);
    done = done && try_out(arena, trial, "int8", error);
    dataset_free(dataset);
    return done;
}
