// What `eval` and `predict` share: a model applied to a file, a batch at a time.
#ifndef RUNTIME_SCORE_STREAMING_H
#define RUNTIME_SCORE_STREAMING_H

#include "runtime/options.h"
#include "runtime/run/runner.h"

typedef struct {
    Arena arena;
    const Options *options;
    const Model *model;
    const Signature *signature;
    RowStream *rows;
    size_t rows_done;
} Streaming;

// Opens DATA, and calls `work` with a runner that holds the model and a Streaming as its context.
bool stream_through(const CompiledNetwork *network, const Model *model, const Options *options,
                    bool with_targets, RunnerWork *work, Error *error);

// Reads the next batch, which has no rows at the end, and infers it. Outputs are always finite.
bool infer_next(Streaming *streaming, Runner *runner, Batch *batch, Error *error);

#endif
