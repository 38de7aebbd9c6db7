// Pictures of what the trained network answers.
#include "runtime/report/figures.h"

#include "runtime/model/finite.h"
#include "runtime/report/svg.h"
#include "runtime/score/outputs.h"
#include "runtime/train/order.h"

#include <math.h>

constexpr int MOST_DOTS = 600;
constexpr int MOST_PLOTTED_OUTPUTS = 6;
constexpr int MOST_IN_LEGEND = 10;
constexpr int GRID = 128;
constexpr int MATRIX_LEFT = 88;
constexpr int MATRIX_TOP = 6;
constexpr int MATRIX_FOOT = 76;
constexpr int CLASS_NAME_LENGTH = 10;

void draw_confusion(FILE *page, const Score *score) {
    if (!score->confusion)
        return;
    int count = score->tally_count, side = PICTURE_WIDTH - MATRIX_LEFT - 12;
    double cell = (double)side / count, font = fmin(11, cell * 0.9);
    open_figure(page, "confusion", "Confusion matrix", MATRIX_TOP + side + MATRIX_FOOT);
    for (int i = 0; i < count * count; i++) {
        int actual = i / count;
        double x = MATRIX_LEFT + i % count * cell, y = MATRIX_TOP + actual * cell;
        double share = share_of(score->confusion[i], score->classes[actual].actual);
        fprintf(page,
                "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\" "
                "opacity=\"%.2f\"><title>%zu</title></rect>\n",
                x, y, cell * 0.96, cell * 0.96, series_colour(0), 0.05 + 0.95 * sqrt(share),
                score->confusion[i]);
        int digits = snprintf(nullptr, 0, "%zu", score->confusion[i]);
        if (score->confusion[i])
            fprintf(page,
                    "<text x=\"%.1f\" y=\"%.1f\" class=\"middle count%s\" font-size=\"%.1f\">%zu"
                    "</text>\n",
                    x + cell * 0.48, y + cell * 0.48, share > 0.4 ? " on-dark" : "",
                    fmin(14, cell * 1.3 / fmax(digits, 3)), score->confusion[i]);
    }
    for (int i = 0; i < 2 * count; i++) {
        double along = (i % count + 0.5) * cell + font / 3;
        if (i < count)
            fprintf(page, "<text x=\"%d\" y=\"%.1f\"", MATRIX_LEFT - 5, MATRIX_TOP + along);
        else
            fprintf(page, "<text transform=\"translate(%.1f %d)rotate(-45)\"", MATRIX_LEFT + along,
                    MATRIX_TOP + side + 9);
        fprintf(page, " class=\"end\" font-size=\"%.1f\">", font);
        put_shortened(page, score->schema->classes[i % count], CLASS_NAME_LENGTH);
        fputs("</text>\n", page);
    }
    fprintf(page,
            "<text transform=\"translate(10 %d)rotate(-90)\" class=\"middle tick\">actual</text>"
            "<text x=\"%d\" y=\"%d\" class=\"middle tick\">predicted</text>\n",
            MATRIX_TOP + side / 2, MATRIX_LEFT + side / 2, MATRIX_TOP + side + MATRIX_FOOT - 4);
    close_figure(page);
}

// One row, in the user's units.
typedef struct {
    double inputs[2], actual[MOST_PLOTTED_OUTPUTS], predicted[MOST_PLOTTED_OUTPUTS];
    int class;
} Dot;

typedef struct {
    Dot *dots;
    int count;
} Sample;

static Dot dot_of(const Run *run, const Batch *batch, int row) {
    const Signature *signature = &run->signature;
    const Schema *schema = &run->schema;
    Dot dot = {.class = schema->task == TASK_CLASSES ? class_of_row(batch, row, signature) : 0};
    for (int i = 0; i < 2 && i < shape_size(signature->input); i++)
        dot.inputs[i] = unscaled(&schema->input_scaling, i, inputs_of_row(batch, row)[i]);
    int width = signature->output_width;
    for (int i = 0; schema->task == TASK_REGRESSION && i < width && i < MOST_PLOTTED_OUTPUTS; i++) {
        const Scaling *scaling = &schema->target_scaling;
        dot.actual[i] = unscaled(scaling, i, targets_of_row(batch, row, signature)[i]);
        dot.predicted[i] = unscaled(scaling, i, run->runner->outputs[(size_t)row * width + i]);
    }
    return dot;
}

static Sample take_sample(Run *run, const Subset *subset) {
    uint32_t *rows = ARENA_NEW(&run->arena, uint32_t, subset->count);
    shuffle_rows((Random){}, subset->rows, subset->count, 0, rows);
    int count = subset->count < MOST_DOTS ? (int)subset->count : MOST_DOTS;
    Sample sample = {ARENA_NEW(&run->arena, Dot, count), 0};
    while (sample.count < count) {
        Batch batch = runner_infer_rows(run->runner, subset->dataset, rows + sample.count,
                                        count - sample.count);
        for (int row = 0; row < batch.rows; row++)
            sample.dots[sample.count++] = dot_of(run, &batch, row);
    }
    return sample;
}

static void draw_scatter(FILE *page, Arena *arena, Sample sample, int output, const char *name) {
    Axis axis = empty_axis(arena_format(arena, "actual %s", name));
    for (const Dot *dot = sample.dots; dot < sample.dots + sample.count; dot++) {
        if (!is_finite(dot->predicted[output]))
            return;
        axis_include(&axis, dot->actual[output]);
        axis_include(&axis, dot->predicted[output]);
    }
    axis_pad(&axis);
    Plot plot = {axis, axis};
    plot.y.name = arena_format(arena, "predicted %s", name);
    open_plot(page, arena_format(arena, "scatter%d", output + 1), "Predicted against actual",
              &plot);
    fprintf(page, "<path class=\"guide\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", plot_x(&plot, axis.low),
            plot_y(&plot, axis.low), plot_x(&plot, axis.high), plot_y(&plot, axis.high));
    for (const Dot *dot = sample.dots; dot < sample.dots + sample.count; dot++)
        put_dot(page, &plot, dot->actual[output], dot->predicted[output], 0);
    close_figure(page);
}

static double along(const Axis *axis, double cell) {
    return axis->low + (axis->high - axis->low) * cell / GRID;
}

static void classify_line(Run *run, const Plot *plot, int line, int classes[GRID]) {
    const Scaling *scaling = &run->schema.input_scaling;
    int width = run->signature.output_width, most = run->network->infer_rows;
    float points[GRID + 1][2] = {{0}};
    for (int i = 0; i < GRID; i++) {
        double point[] = {along(&plot->x, i + 0.5), along(&plot->y, line + 0.5)};
        for (int unit = 0; unit < 2; unit++)
            points[i][unit] =
                (float)((point[unit] - scaling->offsets[unit]) / scaling->divisors[unit]);
    }
    for (int done = 0; done < GRID; done += most) {
        Batch batch = {.data = points[done],
                       .stride = 2,
                       .order = run->runner->in_order,
                       .rows = GRID - done < most ? GRID - done : most};
        runner_infer(run->runner, &batch);
        for (int row = 0; row < batch.rows; row++)
            classes[done + row] = class_of(run->runner->outputs + (size_t)row * width, width);
    }
}

// A rectangle for each run of one class along a line of the grid.
static void draw_regions(FILE *page, Run *run, const Plot *plot) {
    fputs("<g class=\"regions\">\n", page);
    for (int line = 0; line < GRID; line++) {
        int classes[GRID] = {};
        classify_line(run, plot, line, classes);
        for (int first = 0, end = 1; end <= GRID; end++) {
            if (end < GRID && classes[end] == classes[first])
                continue;
            fprintf(page, "<path d=\"M%.2f %.2fH%.2fV%.2fH%.2f\" fill=\"%s\"/>",
                    plot_x(plot, along(&plot->x, first)), plot_y(plot, along(&plot->y, line)),
                    plot_x(plot, along(&plot->x, end)), plot_y(plot, along(&plot->y, line + 1)),
                    plot_x(plot, along(&plot->x, first)), series_colour(classes[first]));
            first = end;
        }
    }
    fputs("</g>\n", page);
}

static void draw_boundary(FILE *page, Run *run, Sample sample) {
    const char **names = input_names(&run->arena, &run->signature, &run->schema);
    Plot plot = {empty_axis(names[0]), empty_axis(names[1])};
    for (const Dot *dot = sample.dots; dot < sample.dots + sample.count; dot++) {
        axis_include(&plot.x, dot->inputs[0]);
        axis_include(&plot.y, dot->inputs[1]);
    }
    axis_pad(&plot.x);
    axis_pad(&plot.y);
    open_plot(page, "boundary", "Decision boundary", &plot);
    draw_regions(page, run, &plot);
    for (const Dot *dot = sample.dots; dot < sample.dots + sample.count; dot++)
        put_dot(page, &plot, dot->inputs[0], dot->inputs[1], dot->class);
    int classes = run->schema.class_count;
    put_legend(page, run->schema.classes, classes <= MOST_IN_LEGEND ? classes : 0);
}

void draw_predictions(FILE *page, Run *run, const Subset *subset) {
    const Signature *signature = &run->signature;
    if (run->schema.task == TASK_CLASSES && shape_size(signature->input) == 2 &&
        signature->input_column_count != 1)
        draw_boundary(page, run, take_sample(run, &run->training));
    if (run->schema.task != TASK_REGRESSION)
        return;
    Sample sample = take_sample(run, subset);
    const char **names = output_names(&run->arena, signature, &run->schema);
    for (int i = 0; i < signature->output_width && i < MOST_PLOTTED_OUTPUTS; i++)
        draw_scatter(page, &run->arena, sample, i, names[i]);
}
