#include "runtime/commands.h"

#include "runtime/score/decimal.h"
#include "runtime/score/outputs.h"
#include "runtime/score/streaming.h"

#include <float.h>
#include <math.h>
#include <string.h>

// Blanks at either end are quoted too, since readers trim them.
static void put_text(const char *text, bool last) {
    size_t length = strlen(text);
    bool padded = length && (strchr(" \t", text[0]) || strchr(" \t", text[length - 1]));
    if (!padded && !strpbrk(text, ",\"\r\n") && (length || !last)) {
        fwrite_unlocked(text, 1, length, stdout);
    } else {
        putchar_unlocked('"');
        for (; *text; text++) {
            if (*text == '"')
                putchar_unlocked('"');
            putchar_unlocked(*text);
        }
        putchar_unlocked('"');
    }
    putchar_unlocked(last ? '\n' : ',');
}

static void put_number(double value, double tolerance, bool last) {
    char text[DECIMAL_BYTES];
    int length = decimal_near(text, value, tolerance);
    text[length] = last ? '\n' : ',';
    fwrite_unlocked(text, 1, length + 1, stdout);
}

static void put_probability(float probability, bool last) {
    put_number(probability, float_tolerance(probability), last);
}

// Prints the digits that the output holds, which are more than a float's when the offset is large.
static void put_value(const Scaling *scaling, int unit, float output, bool last) {
    double tolerance = float_tolerance(output);
    if (scaling->offsets[unit] != 0)
        tolerance = fmax(tolerance, FLT_EPSILON / 8);
    put_number(unscaled(scaling, unit, output), tolerance * scaling->divisors[unit], last);
}

static void put_header(Streaming *streaming) {
    const Schema *schema = &streaming->model->schema;
    const char *class_column = class_column_name(schema), *const *names = &class_column;
    int count = 1;
    if (schema->task != TASK_CLASSES) {
        names = output_names(&streaming->arena, streaming->signature, schema);
        count = streaming->signature->output_width;
    } else if (streaming->options->probabilities) {
        names = schema->classes;
        count = schema->class_count;
    }
    for (int i = 0; i < row_stream_kept_count(streaming->rows); i++) {
        const char *kept = row_stream_kept_name(streaming->rows, i), *name = kept;
        for (int k = 0; k < count; k++)
            if (strcmp(kept, names[k]) == 0) // a kept target would pass for its prediction
                name = arena_format(&streaming->arena, "actual_%s", kept);
        put_text(name, false);
    }
    for (int i = 0; i < count; i++)
        put_text(names[i], i == count - 1);
}

// A column of two categories has one unit, and gets its own words back.
static const char *label_text(const Schema *schema, int unit, int width, bool on) {
    if (schema->target_count == width && schema->targets[unit].category_count == 2)
        return schema->targets[unit].categories[on];
    return on ? "1" : "0";
}

static void put_outputs(const Streaming *streaming, const float *outputs) {
    const Schema *schema = &streaming->model->schema;
    int width = streaming->signature->output_width;
    bool probabilities = streaming->options->probabilities;
    if (schema->task == TASK_CLASSES && !probabilities) {
        put_text(schema->classes[class_of(outputs, width)], true);
        return;
    }
    if (schema->task == TASK_CLASSES && width == 1)
        put_probability(1 - outputs[0], false);
    for (int i = 0; i < width; i++) {
        if (probabilities)
            put_probability(outputs[i], i == width - 1);
        else if (schema->task == TASK_MULTILABEL)
            put_text(label_text(schema, i, width, is_on(outputs[i])), i == width - 1);
        else
            put_value(&schema->target_scaling, i, outputs[i], i == width - 1);
    }
}

// Output that cannot be written ends the loop, and run_command_line reports it.
static bool predict(Runner *runner, void *context, Error *error) {
    Streaming *streaming = context;
    int kept = row_stream_kept_count(streaming->rows);
    Batch batch;
    if (!infer_next(streaming, runner, &batch, error))
        return false;
    put_header(streaming);
    while (batch.rows) {
        for (int row = 0; row < batch.rows; row++) {
            for (int i = 0; i < kept; i++)
                put_text(row_stream_kept_text(streaming->rows, row, i), false);
            put_outputs(streaming,
                        runner->outputs + (size_t)row * streaming->signature->output_width);
        }
        if (ferror(stdout))
            break;
        if (!infer_next(streaming, runner, &batch, error))
            return false;
    }
    return true;
}

bool run_predict(const CompiledNetwork *network, const Model *model, const Options *options,
                 Error *error) {
    if (options->probabilities && model->schema.task == TASK_REGRESSION)
        return fail_at(error, options->model, 0,
                       "--probabilities needs classes, and this model predicts numbers");
    return stream_through(network, model, options, false, predict, error);
}
