#include "runtime/commands.h"

#include "runtime/model/finite.h"
#include "runtime/score/guess.h"
#include "runtime/score/streaming.h"
#include "runtime/score/summary.h"

// `guesser` may be null.
static bool score_file(Streaming *streaming, Runner *runner, Runner *guesser, Error *error) {
    const char *path = streaming->options->data;
    Score score = score_start(&streaming->arena, streaming->signature, &streaming->model->schema);
    double guess_loss = 0;
    for (Batch batch;;) {
        if (!infer_next(streaming, runner, &batch, error))
            return false;
        if (batch.rows == 0)
            break;
        score_add(&score, runner, &batch);
        if (guesser)
            runner_infer(guesser, &batch);
        for (int row = 0; guesser && row < batch.rows; row++)
            guess_loss += guesser->losses[row];
    }
    note_skipped_rows(path, row_stream_skipped_rows(streaming->rows));
    if (score.rows == 0)
        return fail_at(error, path, 0, "it has no row with a target to score");
    if (!is_finite(score.loss))
        return fail_at(error, path, 0, "the loss on these rows is not a finite number");
    if (streaming->options->json)
        print_score_as_json(&score);
    else
        print_score(&score, guesser && is_finite(guess_loss) ? &guess_loss : nullptr);
    return true;
}

static bool evaluate(Runner *runner, void *context, Error *error) {
    Streaming *streaming = context;
    if (streaming->options->json)
        return score_file(streaming, runner, nullptr, error);
    size_t bytes = runner->network->memory_floats * sizeof(float);
    Runner guesser = *runner;
    guesser.memory = allocate_pages(bytes);
    bool can_guess = become_constant_guess(&guesser, &streaming->model->schema);
    bool done = score_file(streaming, runner, can_guess ? &guesser : nullptr, error);
    free_pages(guesser.memory, bytes);
    return done;
}

bool run_eval(const CompiledNetwork *network, const Model *model, const Options *options,
              Error *error) {
    return stream_through(network, model, options, true, evaluate, error);
}
