// What a network's outputs, and a batch's targets, mean in the user's terms.
#ifndef RUNTIME_SCORE_OUTPUTS_H
#define RUNTIME_SCORE_OUTPUTS_H

#include "runtime/data/schema.h"
#include "runtime/step.h"

static inline bool is_on(float unit) { return unit >= 0.5f; }

// The first of the largest units; for a lone unit, whether it is on.
static inline int class_of(const float *units, int width) {
    if (width == 1)
        return is_on(units[0]);
    int best = 0;
    float largest = units[0];
    for (int i = 1; i < width; i++) {
        best = units[i] > largest ? i : best;
        largest = units[i] > largest ? units[i] : largest;
    }
    return best;
}

static inline double unscaled(const Scaling *scaling, int unit, float value) {
    return value * scaling->divisors[unit] + scaling->offsets[unit];
}

static inline const float *inputs_of_row(const Batch *batch, int row) {
    return batch->data + batch->order[row] * batch->stride;
}

static inline const float *targets_of_row(const Batch *batch, int row, const Signature *signature) {
    return inputs_of_row(batch, row) + (signature->autoencoder ? 0 : shape_size(signature->input));
}

static inline int class_of_row(const Batch *batch, int row, const Signature *signature) {
    const float *targets = targets_of_row(batch, row, signature);
    return batch->target_form == TARGETS_CLASS ? (int)targets[0]
                                               : class_of(targets, signature->output_width);
}

// The name of each output unit: its column's, "column=category", or "output1" and so on.
const char **output_names(Arena *arena, const Signature *signature, const Schema *schema);
// The same for the input units.
const char **input_names(Arena *arena, const Signature *signature, const Schema *schema);
// The name of the one column that holds a row's class.
const char *class_column_name(const Schema *schema);

#endif
