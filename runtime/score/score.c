#include "runtime/score/score.h"

#include "runtime/score/outputs.h"

#include <math.h>
#include <string.h>

Score score_start(Arena *arena, const Signature *signature, const Schema *schema) {
    int count = schema->task == TASK_CLASSES ? schema->class_count : signature->output_width;
    Score score = {.signature = signature, .schema = schema, .tally_count = count};
    if (schema->task == TASK_REGRESSION)
        score.outputs = ARENA_NEW(arena, OutputTally, count);
    else
        score.classes = ARENA_NEW(arena, ClassTally, count);
    if (schema->task == TASK_CLASSES && count <= CONFUSION_CLASS_LIMIT)
        score.confusion = ARENA_NEW(arena, size_t, count *count);
    return score;
}

void score_clear(Score *score) {
    size_t count = score->tally_count;
    score->rows = score->correct = score->guess_correct = 0;
    score->loss = 0;
    if (score->outputs)
        memset(score->outputs, 0, count * sizeof *score->outputs);
    if (score->classes)
        memset(score->classes, 0, count * sizeof *score->classes);
    if (score->confusion)
        memset(score->confusion, 0, count * count * sizeof *score->confusion);
}

int guessed_class(const Signature *signature, const Schema *schema) {
    const double *shares = schema->target_means;
    if (signature->output_width == 1)
        return is_on((float)shares[0]);
    int commonest = 0;
    for (int i = 1; i < signature->output_width; i++)
        if (shares[i] > shares[commonest])
            commonest = i;
    return commonest;
}

static void add_class(Score *score, int actual, int predicted, int guessed) {
    score->classes[actual].actual++;
    score->classes[predicted].predicted++;
    score->classes[actual].correct += actual == predicted;
    score->correct += actual == predicted;
    score->guess_correct += actual == guessed;
    if (score->confusion)
        score->confusion[actual * score->tally_count + predicted]++;
}

static void add_labels(Score *score, const float *targets, const float *outputs) {
    bool right = true, guessed_right = true;
    for (int i = 0; i < score->tally_count; i++) {
        bool actual = is_on(targets[i]), predicted = is_on(outputs[i]);
        score->classes[i].actual += actual;
        score->classes[i].predicted += predicted;
        score->classes[i].correct += actual && predicted;
        right &= actual == predicted;
        guessed_right &= actual == is_on((float)score->schema->target_means[i]);
    }
    score->correct += right;
    score->guess_correct += guessed_right;
}

static void add_error(Errors *errors, double error) {
    errors->squared += error * error;
    errors->absolute += fabs(error);
}

static void add_values(Score *score, const float *targets, const float *outputs) {
    const Scaling *scaling = &score->schema->target_scaling;
    for (int i = 0; i < score->tally_count; i++) {
        OutputTally *tally = &score->outputs[i];
        double target = unscaled(scaling, i, targets[i]);
        if (score->rows == 0)
            tally->origin = target;
        add_error(&tally->model, ((double)outputs[i] - targets[i]) * scaling->divisors[i]);
        add_error(&tally->guess, score->schema->target_means[i] - target);
        tally->sum += target - tally->origin;
        tally->squares += (target - tally->origin) * (target - tally->origin);
    }
}

void score_add(Score *score, const Runner *runner, const Batch *batch) {
    const Signature *signature = score->signature;
    Task task = score->schema->task;
    int width = signature->output_width;
    int guessed = task == TASK_CLASSES ? guessed_class(signature, score->schema) : 0;
    for (int row = 0; row < batch->rows; row++, score->rows++) {
        const float *outputs = runner->outputs + (size_t)row * width;
        score->loss += runner->losses[row];
        if (task == TASK_CLASSES)
            add_class(score, class_of_row(batch, row, signature), class_of(outputs, width),
                      guessed);
        else if (task == TASK_MULTILABEL)
            add_labels(score, targets_of_row(batch, row, signature), outputs);
        else
            add_values(score, targets_of_row(batch, row, signature), outputs);
    }
}

void score_rows(Score *score, Runner *runner, const Dataset *dataset, const uint32_t *rows,
                size_t count) {
    for (size_t done = 0; done < count;) {
        Batch batch = runner_infer_rows(runner, dataset, rows + done, count - done);
        score_add(score, runner, &batch);
        done += batch.rows;
    }
}

Fit score_fit(const Score *score, int output, bool of_guess) {
    int first = output == ALL_OUTPUTS ? 0 : output;
    int count = output == ALL_OUTPUTS ? score->tally_count : 1;
    double rows = (double)score->rows, squared = 0, absolute = 0, explained = 0;
    for (int i = first; i < first + count; i++) {
        const OutputTally *tally = &score->outputs[i];
        Errors errors = of_guess ? tally->guess : tally->model;
        double spread = tally->squares - tally->sum * tally->sum / rows;
        squared += errors.squared;
        absolute += errors.absolute;
        explained += spread > 0 ? 1 - errors.squared / spread : errors.squared == 0;
    }
    return (Fit){sqrt(squared / rows / count), absolute / rows / count, explained / count};
}
