#include "runtime/score/streaming.h"

#include "runtime/model/finite.h"

bool stream_through(const CompiledNetwork *network, const Model *model, const Options *options,
                    bool with_targets, RunnerWork *work, Error *error) {
    if (!check_processor(network, error))
        return false;
    if (options->fill && !model->is_fitted)
        return fail_at(error, options->model, 0,
                       "--fill needs the training rows' means, and imported weights bring none");
    const Signature *signature = &network->blueprint.signature;
    DataRequest request = data_request(options, options->data, options->labels);
    Streaming streaming = {.options = options, .model = model, .signature = signature};
    streaming.rows =
        row_stream_open(&request, signature, &model->schema, with_targets, options->keep, error);
    if (!streaming.rows)
        return false;
    bool done = with_runner(network, options->threads, ONE_MACHINE, work, &streaming, error);
    row_stream_close(streaming.rows);
    arena_free(&streaming.arena);
    return done;
}

bool infer_next(Streaming *streaming, Runner *runner, Batch *batch, Error *error) {
    *batch = (Batch){};
    if (!row_stream_next(streaming->rows, runner->network->infer_rows, batch, error))
        return false;
    if (batch->rows == 0)
        return true;
    if (streaming->rows_done == 0)
        runner_load(runner, streaming->model);
    runner_infer(runner, batch);
    size_t width = streaming->signature->output_width;
    for (int row = 0; row < batch->rows; row++) {
        streaming->rows_done++;
        if (all_finite(runner->outputs + row * width, width))
            continue;
        fail_at(error, streaming->options->data, 0,
                "the network's output for data row %zu is not a finite number",
                streaming->rows_done);
        return with_hint(error, "look in that row for a value far outside the training data");
    }
    return true;
}
