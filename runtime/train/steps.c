// The inner loop. For a tiny network a step takes about 100 ns, so nothing else happens here.
#include "runtime/train/run.h"

#include "runtime/support/clamp.h"
#include "runtime/train/random.h"

#include <limits.h>
#include <math.h>

typedef struct {
    const Run *run;
    const uint32_t *order;
    float rate;
    size_t steps;
    Cursor end;
} Stretch;

static inline float learn(const Run *run, const Batch *batch, Staged *staged, const Pace *pace,
                          const Team *team) {
    float *memory = run->runner->memory;
    if (batch->data)
        return run->network->learn(memory, batch, pace, team);
    Batch floats = runner_stage(run->runner, run->training.dataset, *batch, staged, team);
    return run->network->learn(memory, &floats, pace, team);
}

// Learns this machine's share of a step, a call at a time. Every machine makes the same number of
// calls, since a call may sum batch statistics over all of them.
static double learn_in_parts(const Run *run, Batch step, const Pace *pace, const Team *team) {
    size_t rows = step.rows, machines = run->machines.count, most = run->network->learn_rows;
    size_t next = rows * run->machines.rank / machines;
    size_t end = rows * (run->machines.rank + 1) / machines;
    double loss = 0;
    for (size_t done = 0; done * machines < rows; done += most) {
        Batch part = step;
        part.order += next;
        part.first_row = (int)next;
        part.rows = (int)smaller(most, end - next);
        next += part.rows;
        part.upcoming = (int)smaller(most, end - next);
        loss += learn(run, &part, &(Staged){}, pace, team);
    }
    run->network->update(run->runner->memory, pace, team);
    return loss;
}

static void take_stretch(void *context, const Team *team) {
    Stretch *stretch = context;
    const Run *run = stretch->run;
    const Optimizer *optimizer = &run->settings.optimizer;
    const bool adam = optimizer->kind == OPTIMIZER_ADAM || optimizer->kind == OPTIMIZER_ADAMW;
    const size_t size = run->settings.batch, epoch_rows = run->epoch_rows;
    const Random keys = random_stream(run->settings.seed, FOR_DROPOUT, 0);

    Cursor cursor = run->state.cursor;
    Pace pace = {stretch->rate, 1, 1};
    Batch batch = dataset_batch(run->training.dataset);
    Staged staged = {};
    batch.rows = 0;
    for (size_t left = stretch->steps; left && cursor.row < epoch_rows; left--) {
        int rows = (int)smaller(size, epoch_rows - cursor.row);
        if (rows != batch.rows) {
            batch.rows = rows;
            batch.row_share = 1 / (float)rows;
        }
        batch.order = stretch->order + cursor.row;
        cursor.row += rows;
        batch.upcoming = (int)smaller(INT_MAX / 2, epoch_rows - cursor.row);
        batch.dropout_key = (uint32_t)random_at(keys, cursor.step++);
        // Once both powers are this small, the corrections are 1 as floats.
        if (adam && cursor.beta1_power + cursor.beta2_power > 0x1p-28) {
            cursor.beta1_power *= optimizer->beta1;
            cursor.beta2_power *= optimizer->beta2;
            pace.first_correction = (float)(1 / (1 - cursor.beta1_power));
            pace.second_correction = (float)(1 / sqrt(1 - cursor.beta2_power));
        }
        double loss = run->network->update ? learn_in_parts(run, batch, &pace, team)
                                           : learn(run, &batch, &staged, &pace, team);
        cursor.loss_sum += loss * rows;
        batch.follows = true;
    }
    if (team->member == 0)
        stretch->end = cursor;
}

void take_steps(Run *run, const uint32_t *order, double rate, size_t steps) {
    Stretch stretch = {.run = run, .order = order, .rate = (float)rate, .steps = steps};
    crew_run(run->runner->crew, take_stretch, &stretch);
    run->state.cursor = stretch.end;
}
