#include "runtime/run/runner.h"

#include "runtime/model/placement.h"
#include "runtime/support/clamp.h"

#include <stdlib.h>

constexpr size_t STAGED_TOGETHER = 32 << 10; // bytes

bool check_processor(const CompiledNetwork *network, Error *error) {
    if (network->cpu_is_able())
        return true;
    fail(error, "this network was compiled for %s, which this processor lacks", network->isa);
    return with_hint(error, "compile it with another --isa, such as --isa generic");
}

static size_t rows_per_call(const CompiledNetwork *network) {
    return network->learn_rows > network->infer_rows ? network->learn_rows : network->infer_rows;
}

typedef struct {
    Runner runner;
    RunnerWork *work;
    void *context;
    Error *error;
    bool done;
} Errand;

static void lead(Crew *crew, void *context) {
    Errand *errand = context;
    errand->runner.crew = crew;
    errand->done = errand->work(&errand->runner, errand->context, errand->error);
}

bool with_runner(const CompiledNetwork *network, int threads, Machines machines, RunnerWork *work,
                 void *context, Error *error) {
    size_t output_count = (size_t)network->infer_rows * network->blueprint.signature.output_width;
    Errand errand = {.work = work, .context = context, .error = error};
    Runner *runner = &errand.runner;
    *runner = (Runner){.network = network,
                       .memory = allocate_pages(network->memory_floats * sizeof(float)),
                       .outputs = allocate(output_count, sizeof(float)),
                       .losses = allocate(network->infer_rows, sizeof(float)),
                       .in_order = allocate(rows_per_call(network), sizeof(uint32_t))};
    for (size_t i = 0; i < rows_per_call(network); i++)
        runner->in_order[i] = (uint32_t)i;
    crew_lead((CrewRequest){threads, network->useful_threads, machines}, lead, &errand);
    free_pages(runner->memory, network->memory_floats * sizeof(float));
    free_pages(runner->staged, runner->staged_bytes);
    free(runner->outputs);
    free(runner->losses);
    free(runner->in_order);
    return errand.done;
}

void runner_load(Runner *runner, const Model *model) {
    for (int i = 0; i < model->tensor_count; i++)
        placement_write(&runner->network->placements[i], 0, model->tensors[i].values,
                        runner->memory);
}

void runner_make_room(Runner *runner, const Dataset *dataset) {
    Batch form = dataset_batch(dataset);
    size_t bytes = rows_per_call(runner->network) * form.stride * sizeof(float);
    if (form.data || bytes <= runner->staged_bytes)
        return;
    free_pages(runner->staged, runner->staged_bytes);
    runner->staged = allocate_pages(bytes);
    runner->staged_bytes = bytes;
}

// Small batches go several at a time, so that their waits for memory overlap.
static int rows_to_stage(const Runner *runner, const Batch *batch) {
    size_t fitting = STAGED_TOGETHER / (batch->stride * sizeof(float));
    int most = (int)smaller(fitting, rows_per_call(runner->network));
    if (batch->rows == 0 || batch->rows > most)
        return batch->rows;
    return (int)smaller(most - most % batch->rows, batch->rows + batch->upcoming);
}

Batch runner_stage(const Runner *runner, const Dataset *dataset, Batch batch, Staged *staged,
                   const Team *team) {
    if (staged->next == staged->end) {
        *staged = (Staged){0, rows_to_stage(runner, &batch)};
        long first = part_first(team, staged->end), end = part_end(team, staged->end);
        dataset_stage(dataset, batch.order + first, (int)(end - first),
                      runner->staged + first * batch.stride);
        if (team->size > 1)
            team->wait(team);
        batch.follows = false;
    }
    batch.data = runner->staged;
    batch.order = runner->in_order + staged->next;
    staged->next += batch.rows;
    batch.upcoming = staged->end - staged->next;
    return batch;
}

typedef struct {
    Runner *runner;
    const Dataset *dataset;
    Batch given, inferred;
} Inference;

static void infer(void *context, const Team *team) {
    Inference *inference = context;
    Runner *runner = inference->runner;
    Batch batch = inference->given;
    if (!batch.data) {
        batch.upcoming = 0; // each call stages its own rows
        batch = runner_stage(runner, inference->dataset, batch, &(Staged){}, team);
    }
    runner->network->infer(runner->memory, &batch, runner->outputs, runner->losses, team);
    if (team->member == 0)
        inference->inferred = batch;
}

void runner_infer(Runner *runner, const Batch *batch) {
    crew_run(runner->crew, infer, &(Inference){.runner = runner, .given = *batch});
}

Batch runner_infer_rows(Runner *runner, const Dataset *dataset, const uint32_t *rows,
                        size_t count) {
    Inference inference = {.runner = runner, .dataset = dataset, .given = dataset_batch(dataset)};
    size_t most = runner->network->infer_rows, taken = smaller(count, most);
    inference.given.order = rows;
    inference.given.rows = (int)taken;
    inference.given.upcoming = (int)smaller(count - taken, most);
    crew_run(runner->crew, infer, &inference);
    return inference.inferred;
}
