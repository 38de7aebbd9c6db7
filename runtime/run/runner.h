// A compiled network with the memory and the threads that run it.
#ifndef RUNTIME_RUN_RUNNER_H
#define RUNTIME_RUN_RUNNER_H

#include "runtime/compiled.h"
#include "runtime/data/dataset.h"
#include "runtime/model/model.h"
#include "runtime/run/crew.h"

typedef struct {
    const CompiledNetwork *network;
    Crew *crew;
    float *memory;
    float *outputs, *losses; // of the rows last inferred

    float *staged; // for rows that a dataset does not keep as floats
    size_t staged_bytes;
    uint32_t *in_order; // 0, 1, 2, ...
} Runner;

// Refuses a network that was compiled for instructions that this processor lacks.
bool check_processor(const CompiledNetwork *network, Error *error);

// Calls `work` with a runner whose memory is zeroed. `threads` is as --threads gives it.
typedef bool RunnerWork(Runner *runner, void *context, Error *error);
bool with_runner(const CompiledNetwork *network, int threads, Machines machines, RunnerWork *work,
                 void *context, Error *error);

// The model must have been matched to the network.
void runner_load(Runner *runner, const Model *model);

// Once for each dataset, before any of its rows is staged or inferred.
void runner_make_room(Runner *runner, const Dataset *dataset);

// The rows that lie staged for a caller's next batches, which must go on where its last one ended.
typedef struct {
    int next, end;
} Staged;

// For a batch with no `data`. The whole team calls this, and each gets the batch of staged rows.
Batch runner_stage(const Runner *runner, const Dataset *dataset, Batch batch, Staged *staged,
                   const Team *team);

void runner_infer(Runner *runner, const Batch *batch);
// Infers as many of these rows as one call takes, and returns them as a batch.
Batch runner_infer_rows(Runner *runner, const Dataset *dataset, const uint32_t *rows, size_t count);

#endif
