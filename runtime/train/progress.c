#include "runtime/train/progress.h"

#include "runtime/support/clock.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static const double seconds_between_bars = 0.1, seconds_between_lines = 2;

constexpr int USUAL_COLUMNS = 80;
constexpr int LEAST_BAR = 8;
constexpr int LONGEST_BAR = 30;
constexpr int BAR_FRAME = 4;

static bool can_draw(void) {
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

const char *erase_line(void) { return can_draw() ? "\r\033[K" : ""; }

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static const char *duration_text(Arena *arena, double seconds) {
    long whole = seconds < 1e9 ? (long)(seconds + 0.5) : 1000000000;
    if (seconds < 10)
        return arena_format(arena, "%.2g s", seconds < 0.001 ? 0.001 : seconds);
    if (whole < 60)
        return arena_format(arena, "%ld s", whole);
    if (whole < 3600)
        return arena_format(arena, "%ld min %02ld s", whole / 60, whole % 60);
    return arena_format(arena, "%ld h %02ld min", whole / 3600, whole / 60 % 60);
}

static double rows_done(const Run *run) {
    return (double)run->state.epochs_done * (double)run->epoch_rows + (double)run->state.cursor.row;
}

static const char *speed_text(Arena *arena, const Run *run) {
    double speed = rows_done(run) / (run->state.seconds + 1e-9);
    if (speed >= 1e6)
        return arena_format(arena, "%.1fM samples/s", speed / 1e6);
    return speed >= 1e4 ? arena_format(arena, "%.0fk samples/s", speed / 1e3)
                        : arena_format(arena, "%.0f samples/s", speed);
}

static const char *validation_text(Arena *arena, const Run *run, const EpochFigures *figures) {
    const char *loss = arena_format(arena, "validation loss %.4g", figures->valid_loss);
    return has_accuracy(run)
               ? arena_format(arena, "%s, accuracy %.4f", loss, figures->valid_accuracy)
               : loss;
}

static int terminal_columns(void) {
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
                                                                       : USUAL_COLUMNS;
}

// Figures are added in order of worth for as long as they fit, and the bar takes what is left.
static void draw_bar(const char *epoch, double fraction, const char *const *figures, int count,
                     Arena *arena) {
    int columns = terminal_columns() - 1, room = columns - (int)strlen(epoch);
    const char *tail = "";
    for (int i = 0; i < count; i++) {
        int needed = 2 + (int)strlen(figures[i]), reserved = i < 2 ? 0 : LEAST_BAR + BAR_FRAME;
        if (figures[i][0] && needed + reserved <= room) {
            tail = arena_format(arena, "%s  %s", tail, figures[i]);
            room -= needed;
        }
    }
    int length = room - BAR_FRAME < LONGEST_BAR ? room - BAR_FRAME : LONGEST_BAR;
    char cells[LONGEST_BAR + 1] = "";
    for (int i = 0; i < length; i++)
        cells[i] = i + 0.5 < fraction * length ? '#' : '-';
    const char *bar = length >= LEAST_BAR ? arena_format(arena, "  [%s]", cells) : "";
    fprintf(stderr, "\r%.*s%s%s\033[K", columns, epoch, bar, tail);
}

Progress progress_start(const Run *run) {
    Progress progress = {.run = run, .as_bar = can_draw() && !run->options->trace};
    progress.due = seconds_now() + (progress.as_bar ? seconds_between_bars : seconds_between_lines);
    if (!is_reporter(run))
        return progress;
    if (run->settings.bf16 && !run->network->uses_bf16)
        fprintf(stderr, "note: training in f32, since the code for %s has no bf16 products here\n",
                run->network->isa);
    int threads = crew_size(run->runner->crew);
    fprintf(stderr, "training %s: %zu parameter%s, %zu row%s", run->network->blueprint.name,
            run->value_count, plural(run->value_count), run->training.count,
            plural(run->training.count));
    if (run->validation.count)
        fprintf(stderr, " and %zu to validate", run->validation.count);
    fprintf(stderr, ", %s, %d thread%s", run->network->isa, threads, plural(threads));
    if (run->machines.count > 1)
        fprintf(stderr, " on each of %d ranks", run->machines.count);
    fputc('\n', stderr);
    return progress;
}

void progress_update(Progress *progress, double now) {
    const Run *run = progress->run;
    if (now < progress->due || !is_reporter(run))
        return;
    const RunState *state = &run->state;
    size_t row = state->cursor.row;
    bool in_long_epoch = state->epoch_seconds > 10 * seconds_between_lines &&
                         now > progress->due + 10 * seconds_between_lines;
    if (!progress->as_bar && row && !in_long_epoch)
        return;
    progress->due = now + (progress->as_bar ? seconds_between_bars : seconds_between_lines);

    Arena arena = {};
    double fraction = rows_done(run) / run->settings.epochs / (double)run->epoch_rows;
    double loss = row ? state->cursor.loss_sum / (double)row : state->last.loss;
    bool validated = run->validation.count && state->last.epoch;
    const char *epoch =
        arena_format(&arena, "epoch %d/%d", state->epochs_done + (row > 0), run->settings.epochs);
    const char *left = duration_text(&arena, state->seconds * (1 - fraction) / (fraction + 1e-15));
    const char *figures[] = {arena_format(&arena, "loss %#.4g", loss),
                             arena_format(&arena, "%s left", left), speed_text(&arena, run),
                             validated ? arena_format(&arena, "valid %#.4g", state->last.valid_loss)
                                       : ""};
    if (progress->as_bar)
        draw_bar(epoch, fraction, figures, COUNT_OF(figures), &arena);
    else
        fprintf(stderr, "%s: %s, %s%s%s, %s\n", epoch, figures[0],
                validated ? validation_text(&arena, run, &state->last) : "", validated ? ", " : "",
                figures[2], figures[1]);
    arena_free(&arena);
}

void progress_end(const Progress *progress) {
    if (progress->as_bar && is_reporter(progress->run))
        fputs(erase_line(), stderr);
}

void print_outcome(const Run *run) {
    const RunState *state = &run->state;
    Arena arena = {};
    fprintf(stderr, "%d epoch%s in %s (%s): loss %.4g\n", state->epochs_done,
            plural(state->epochs_done), duration_text(&arena, state->seconds),
            speed_text(&arena, run), state->last.loss);
    if (run->settings.perceptron && state->last.loss == 0)
        fprintf(stderr, "stopped: epoch %d made no mistake\n", state->epochs_done);
    else if (state->epochs_done < run->settings.epochs)
        fprintf(stderr, "stopped early: no better validation loss in %d epoch%s\n",
                run->settings.patience, plural(run->settings.patience));
    else if (run->settings.perceptron)
        fprintf(stderr, "note: the perceptron still makes mistakes at the epoch limit; the data "
                        "may not be linearly separable\n");
    if (state->best.epoch)
        fprintf(stderr, "kept the best epoch, %d: %s\n", state->best.epoch,
                validation_text(&arena, run, &state->best));
    arena_free(&arena);
}
