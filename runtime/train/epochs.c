#include "runtime/train/epochs.h"

#include "runtime/model/finite.h"
#include "runtime/model/placement.h"
#include "runtime/score/score.h"
#include "runtime/support/clock.h"
#include "runtime/train/governor.h"
#include "runtime/train/order.h"
#include "runtime/train/progress.h"

#include <math.h>
#include <time.h>

// Steps are taken in stretches of about this long. The clock, signals and the loss are looked at
// only between them, and where they end has no effect on the result.
static const double stretch_seconds = 0.005, seconds_between_flushes = 0.1;

// A loss can stay finite when weights do not, so they are checked too, once in this many rows.
constexpr int ROWS_BETWEEN_WEIGHT_CHECKS = 1 << 18;

typedef struct {
    Run *run;
    Checkpoint *checkpoint;
    Journal *journal;
    const volatile sig_atomic_t *stop;
    Progress progress;
    Governor governor;
    Score validation;

    uint32_t *order;
    float *parameters; // room for a copy
    size_t stretch_steps, unchecked_rows;
    double clock, flush_due;
    bool interrupted;
    const char *not_finite; // what diverged
} Loop;

// The seconds since the last call.
static double lap(Loop *loop) {
    double now = seconds_now(), seconds = now - loop->clock;
    loop->clock = now;
    loop->run->state.seconds += seconds;
    return seconds;
}

static void keep_house(Loop *loop) {
    progress_update(&loop->progress, loop->clock);
    bool checkpoint_is_due = loop->checkpoint->path && loop->clock >= loop->checkpoint->due;
    if (!checkpoint_is_due && loop->clock < loop->flush_due)
        return;
    journal_flush(loop->journal);
    if (checkpoint_is_due)
        checkpoint_save_on_time(loop->checkpoint);
    lap(loop);
    loop->flush_due = loop->clock + seconds_between_flushes;
}

// All machines must take the same steps, and stop together. Only the first holds the total loss.
static void confer(Loop *loop, double steps_wanted) {
    Run *run = loop->run;
    double shared[] = {run->state.cursor.loss_sum, *loop->stop != 0,
                       is_reporter(run) ? steps_wanted : 0};
    machines_sum(shared, COUNT_OF(shared));
    run->state.cursor.loss_sum = shared[0];
    loop->interrupted = shared[1] > 0;
    loop->stretch_steps = run->options->trace ? 1 : (size_t)shared[2];
}

// A count that the user gave is obeyed, and ranks wait on each other more than on their cores.
static void govern_threads(Loop *loop, double rows, double seconds) {
    const Run *run = loop->run;
    if (loop->governor.most == 1 || run->options->threads || run->machines.count > 1)
        return;
    double processor_seconds = (double)clock() / CLOCKS_PER_SEC;
    crew_employ(run->runner->crew,
                governor_observe(&loop->governor, rows, seconds, loop->clock, processor_seconds));
}

static bool take_stretch(Loop *loop, double rate) {
    Run *run = loop->run;
    Cursor *cursor = &run->state.cursor, before = *cursor;
    if (!is_reporter(run))
        cursor->loss_sum = 0;
    take_steps(run, loop->order, rate, loop->stretch_steps);
    double seconds = lap(loop), steps = (double)(cursor->step - before.step);
    run->state.epoch_seconds += seconds;
    govern_threads(loop, (double)(cursor->row - before.row), seconds);
    confer(loop, 1 + fmin(16 * steps, steps * stretch_seconds / (seconds + 1e-9)));
    if (!is_finite(cursor->loss_sum)) {
        loop->not_finite = "the loss";
        return false;
    }
    if (run->options->trace) {
        journal_step(loop->journal,
                     (cursor->loss_sum - before.loss_sum) / (double)(cursor->row - before.row));
        lap(loop);
    }
    return true;
}

static bool read_finite_parameters(Loop *loop, float *values) {
    const Run *run = loop->run;
    network_read(run->network, PARAMETERS_ONLY, run->runner->memory, values);
    loop->unchecked_rows = 0;
    if (!all_finite(values, run->value_count))
        loop->not_finite = "a weight";
    return !loop->not_finite;
}

// Each machine scores its share of the rows.
static bool validate(Loop *loop, EpochFigures *figures) {
    Run *run = loop->run;
    const Subset *subset = &run->validation;
    size_t first = subset->count * run->machines.rank / run->machines.count;
    size_t end = subset->count * (run->machines.rank + 1) / run->machines.count;
    score_clear(&loop->validation);
    score_rows(&loop->validation, run->runner, subset->dataset, subset->rows + first, end - first);
    double sums[] = {loop->validation.loss, (double)loop->validation.correct};
    machines_sum(sums, COUNT_OF(sums));
    figures->valid_loss = sums[0] / (double)subset->count;
    figures->valid_accuracy = sums[1] / (double)subset->count;
    if (!is_finite(figures->valid_loss)) {
        loop->not_finite = "the validation loss";
        return false;
    }
    if (run->state.best.epoch && figures->valid_loss >= run->state.best.valid_loss)
        return true;
    run->state.best = *figures;
    return read_finite_parameters(loop, run->values);
}

static void add_to_curve(Curve *curve, const EpochFigures *figures) {
    if ((figures->epoch - 1) & ((1 << curve->thinning) - 1))
        return;
    curve->points[curve->count++] = *figures;
    if (curve->count < CURVE_POINTS)
        return;
    curve->count /= 2;
    curve->thinning++;
    for (int i = 0; i < curve->count; i++)
        curve->points[i] = curve->points[2 * i];
}

static bool end_epoch(Loop *loop, double rate) {
    Run *run = loop->run;
    RunState *state = &run->state;
    EpochFigures figures = {.epoch = state->epochs_done + 1,
                            .loss = state->cursor.loss_sum / (double)run->epoch_rows};
    loop->unchecked_rows += run->epoch_rows;
    if ((run->validation.count && !validate(loop, &figures)) ||
        (loop->unchecked_rows >= ROWS_BETWEEN_WEIGHT_CHECKS &&
         !read_finite_parameters(loop, loop->parameters)))
        return false;
    schedule_observe(&run->settings, state->epochs_done,
                     run->validation.count ? figures.valid_loss : figures.loss, &state->plateau);
    state->last = figures;
    add_to_curve(&state->curve, &figures);
    journal_epoch(loop->journal, rate, state->epoch_seconds);
    state->epochs_done++;
    state->cursor.row = 0;
    state->cursor.loss_sum = state->epoch_seconds = 0;
    lap(loop);
    return true;
}

static RunEnd train_epoch(Loop *loop) {
    Run *run = loop->run;
    int epoch = run->state.epochs_done;
    double rate = scheduled_rate(&run->settings, epoch, &run->state.plateau);
    if (!run->options->no_shuffle)
        shuffle_rows(random_stream(run->settings.seed, FOR_SHUFFLE, epoch), run->training.rows,
                     run->training.count, dataset_block_rows(run->training.dataset), loop->order);
    run->state.epoch_seconds += lap(loop); // apart from the first stretch, which the governor times
    while (run->state.epochs_done == epoch) {
        if (loop->interrupted)
            return RUN_INTERRUPTED;
        if (!take_stretch(loop, rate) ||
            (run->state.cursor.row == run->epoch_rows && !end_epoch(loop, rate)))
            return RUN_DIVERGED;
        keep_house(loop);
    }
    return RUN_GOES_ON;
}

static bool is_finished(const Run *run) {
    const Settings *settings = &run->settings;
    const RunState *state = &run->state;
    return state->epochs_done >= settings->epochs ||
           (settings->perceptron && state->last.epoch && state->last.loss == 0) ||
           (settings->patience && state->last.epoch - state->best.epoch >= settings->patience);
}

static RunEnd finish(Loop *loop) {
    Run *run = loop->run;
    if (!run->state.best.epoch)
        return read_finite_parameters(loop, run->values) ? RUN_FINISHED : RUN_DIVERGED;
    network_write(run->network, PARAMETERS_ONLY, run->values, run->runner->memory);
    return RUN_FINISHED;
}

static void explain_divergence(const Loop *loop, Error *error) {
    const Run *run = loop->run;
    fail(error, "training diverged in epoch %d: %s is not finite",
         run->state.epochs_done + (run->state.cursor.row > 0), loop->not_finite);
    with_hint(error, "try a lower rate, such as --rate %.3g, or `clip 1`%s",
              run->settings.optimizer.rate > 1 ? 0.01 : run->settings.optimizer.rate / 10,
              run->signature.input_scale == SCALE_NONE ? ", or scale the inputs" : "");
}

RunEnd train_epochs(Run *run, Checkpoint *checkpoint, Journal *journal,
                    const volatile sig_atomic_t *stop, Error *error) {
    size_t order_bytes = run->training.count * sizeof(uint32_t);
    Loop loop = {.run = run,
                 .checkpoint = checkpoint,
                 .journal = journal,
                 .stop = stop,
                 .progress = progress_start(run),
                 .governor = governor_start(crew_size(run->runner->crew)),
                 .validation = score_start(&run->arena, &run->signature, &run->schema),
                 .order = memcpy(allocate_pages(order_bytes), run->training.rows, order_bytes),
                 .parameters = ARENA_NEW(&run->arena, float, run->value_count),
                 .stretch_steps = 1,
                 .clock = seconds_now()};
    RunEnd end = RUN_GOES_ON;
    while (end == RUN_GOES_ON)
        end = is_finished(run) ? finish(&loop) : train_epoch(&loop);
    progress_end(&loop.progress);
    if (end == RUN_DIVERGED)
        explain_divergence(&loop, error);
    free_pages(loop.order, order_bytes);
    return end;
}
