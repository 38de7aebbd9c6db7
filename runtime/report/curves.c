// Loss and accuracy by epoch.
#include "runtime/report/figures.h"

#include "runtime/report/svg.h"

typedef enum { TRAINING_LOSS, VALIDATION_LOSS, VALIDATION_ACCURACY } Series;

constexpr int LOGARITHMIC_RATIO = 100;

typedef struct {
    EpochFigures points[CURVE_POINTS + 2];
    int count;
} History;

static double value_of(const EpochFigures *figures, Series series) {
    return series == TRAINING_LOSS     ? figures->loss
           : series == VALIDATION_LOSS ? figures->valid_loss
                                       : figures->valid_accuracy;
}

// The thinned curve, with the best and the last epoch put back.
static void gather(const RunState *state, History *history) {
    for (int i = 0, epoch = 0; i <= state->curve.count; i++) {
        const EpochFigures *next = i < state->curve.count ? &state->curve.points[i] : &state->last;
        if (epoch < state->best.epoch && state->best.epoch < next->epoch)
            history->points[history->count++] = state->best;
        if (next->epoch > epoch)
            history->points[history->count++] = *next;
        epoch = next->epoch > epoch ? next->epoch : epoch;
    }
}

static Plot plot_of(const History *history, const char *name, Series first, Series last) {
    Plot plot = {empty_axis("epoch"), empty_axis(name)};
    for (int i = 0; i < history->count; i++) {
        axis_include(&plot.x, history->points[i].epoch);
        for (Series series = first; series <= last; series++)
            axis_include(&plot.y, value_of(&history->points[i], series));
    }
    plot.x.whole = true;
    plot.y.logarithmic = plot.y.low > 0 && plot.y.high > LOGARITHMIC_RATIO * plot.y.low;
    axis_pad(&plot.x);
    axis_pad(&plot.y);
    return plot;
}

static void draw_series(FILE *page, const Plot *plot, const History *history, Series series) {
    fprintf(page, "<polyline stroke=\"%s\" points=\"", series_colour(series != TRAINING_LOSS));
    for (int i = 0; i < history->count; i++)
        fprintf(page, "%.1f,%.1f ", plot_x(plot, history->points[i].epoch),
                plot_y(plot, value_of(&history->points[i], series)));
    fputs("\"/>\n", page);
    if (history->count == 1)
        put_dot(page, plot, 1, value_of(&history->points[0], series), series != TRAINING_LOSS);
}

static void mark_best(FILE *page, const Plot *plot, const EpochFigures *best, Series series) {
    double x = plot_x(plot, best->epoch), top = plot_y(plot, plot->y.high);
    double bottom = plot_y(plot, plot->y.low);
    bool on_left = x > PICTURE_WIDTH / 2.0;
    fprintf(page,
            "<path class=\"guide\" d=\"M%.1f %.1fV%.1f\"/>"
            "<text x=\"%.1f\" y=\"%.1f\" class=\"best%s\">best: epoch %d</text>\n",
            x, top, bottom, x + (on_left ? -5 : 5),
            series == VALIDATION_LOSS ? top + 10 : bottom - 6, on_left ? " end" : "", best->epoch);
    put_dot(page, plot, best->epoch, value_of(best, series), 1);
}

void draw_curves(FILE *page, const Run *run) {
    History history = {};
    gather(&run->state, &history);
    bool validated = run->validation.count;
    Plot plot =
        plot_of(&history, "loss", TRAINING_LOSS, validated ? VALIDATION_LOSS : TRAINING_LOSS);
    open_plot(page, "loss", "Loss", &plot);
    draw_series(page, &plot, &history, TRAINING_LOSS);
    if (validated) {
        draw_series(page, &plot, &history, VALIDATION_LOSS);
        mark_best(page, &plot, &run->state.best, VALIDATION_LOSS);
    }
    put_legend(page, (const char *[]){"training", "validation"}, 1 + validated);
    if (!has_accuracy(run))
        return;
    plot = plot_of(&history, "accuracy", VALIDATION_ACCURACY, VALIDATION_ACCURACY);
    open_plot(page, "accuracy", "Validation accuracy", &plot);
    draw_series(page, &plot, &history, VALIDATION_ACCURACY);
    mark_best(page, &plot, &run->state.best, VALIDATION_ACCURACY);
    close_figure(page);
}
