// The reference's passes over a whole network, and its update rules.
#include "tests/support/reference.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static const RefFormula *activation_of(const RefStage *s) {
    return ref_formula(ref_activations, s->layer.activation ? s->layer.activation : "linear");
}

static double log_sum_exp(const double *z, int count) {
    double top = z[0], sum = 0;
    for (int i = 0; i < count; i++)
        top = fmax(top, z[i]);
    for (int i = 0; i < count; i++)
        sum += exp(z[i] - top);
    return top + log(sum);
}

static void activate(RefModel *model, RefStage *s, int rows) {
    const RefFormula *activation = activation_of(s);
    int width = ref_size(s->output);
    for (int i = 0; i < rows * width; i++) {
        if (activation->at) {
            RefPoint point = activation->at(s->z[i], 0);
            s->y[i] = point.value;
            ref_note_kink(model, point.to_kink);
        } else {
            s->y[i] = exp(s->z[i] - log_sum_exp(s->z + (i - i % width), width));
        }
    }
}

static void activate_backward(RefStage *s, int rows) {
    const RefFormula *activation = activation_of(s);
    int width = ref_size(s->output);
    for (int i = 0; i < rows * width; i++) {
        if (activation->at) {
            s->dz[i] += s->dy[i] * activation->at(s->z[i], 0).slope;
            continue;
        }
        for (int j = i - i % width; j < i - i % width + width; j++)
            s->dz[i] += s->dy[j] * s->y[j] * ((i == j) - s->y[i]);
    }
}

// Returns a row's loss, and leaves `share` times its gradient in the last stage's dy or dz.
static double score_row(RefModel *model, int row, const double *t, double share) {
    assert(model->stage_count > 0);
    RefStage *s = &model->stages[model->stage_count - 1];
    const RefFormula *formula = ref_formula(ref_losses, model->network.loss);
    int width = model->outputs;
    const double *z = s->z + row * width, *y = s->y + row * width;
    double *dz = s->dz + row * width, *dy = s->dy + row * width, loss = 0;
    for (int i = 0; i < width; i++) {
        if (formula->at) {
            RefPoint point = formula->at(y[i], t[i]);
            ref_note_kink(model, point.to_kink);
            loss += point.value / width;
            dy[i] = share * point.slope / width;
        } else if (strcmp(formula->call, "cross_entropy") == 0) {
            loss += t[i] * (log_sum_exp(z, width) - z[i]);
            dz[i] = share * (y[i] - t[i]);
        } else if (strcmp(formula->call, "binary_cross_entropy") == 0) {
            loss += (log_sum_exp((double[]){0, z[i]}, 2) - t[i] * z[i]) / width;
            dz[i] = share * (y[i] - t[i]) / width;
        } else { // the perceptron's rule, which is no gradient
            loss += fabs(y[i] - t[i]) / width;
            dz[i] = share * (y[i] - t[i]);
        }
    }
    return loss;
}

double ref_forward(RefModel *model, const RefBatch *batch) {
    for (int row = 0; row < batch->rows; row++)
        memcpy(model->stages[0].x + row * model->inputs,
               batch->data + batch->order[row] * ref_row_width(model),
               model->inputs * sizeof(double));
    for (RefStage *s = model->stages; s < model->stages + model->stage_count; s++) {
        ref_layer_forward(model, s, batch);
        activate(model, s, batch->rows);
        memset(s->dy, 0, batch->rows * ref_size(s->output) * sizeof(double));
        memset(s->dz, 0, batch->rows * ref_size(s->output) * sizeof(double));
    }
    double mean = 0;
    for (int row = 0; row < batch->rows; row++) {
        const double *values = batch->data + batch->order[row] * ref_row_width(model);
        const double *target = model->network.autoencoder ? values : values + model->inputs;
        double weight = model->network.balance ? values[ref_row_width(model) - 1] : 1;
        model->losses[row] = score_row(model, row, target, weight / batch->rows);
        mean += model->losses[row] * weight / batch->rows;
    }
    return mean;
}

void ref_backward(RefModel *model, const RefBatch *batch) {
    for (int i = 0; i < model->tensor_count; i++)
        memset(model->tensors[i].gradient, 0, model->tensors[i].count * sizeof(double));
    for (int i = model->stage_count - 1; i >= 0; i--) {
        activate_backward(&model->stages[i], batch->rows);
        ref_layer_backward(model, &model->stages[i], batch);
    }
}

static double clip_factor(const RefModel *model) {
    double squares = 0;
    for (const RefTensor *t = model->tensors; t < model->tensors + model->tensor_count; t++)
        for (int i = 0; t->trained && i < t->count; i++)
            squares += t->gradient[i] * t->gradient[i];
    return model->network.clip ? fmin(1, model->network.clip / (sqrt(squares) + 1e-6)) : 1;
}

// How far a weight moves downhill at a rate of 1.
static double descent(const RefModel *model, RefTensor *t, int i, double g) {
    double *first = &t->first[i], *second = &t->second[i];
    RefOptimizer optimizer = model->network.optimizer;
    if (optimizer == REF_SGD)
        return g;
    if (optimizer == REF_MOMENTUM || optimizer == REF_NESTEROV) {
        *first = REF_MOMENTUM_FACTOR * *first + g;
        return optimizer == REF_NESTEROV ? g + REF_MOMENTUM_FACTOR * *first : *first;
    }
    if (optimizer == REF_RMSPROP) {
        *second = REF_ALPHA * *second + (1 - REF_ALPHA) * g * g;
        return g / (sqrt(*second) + REF_EPSILON);
    }
    *first = REF_BETA1 * *first + (1 - REF_BETA1) * g;
    *second = REF_BETA2 * *second + (1 - REF_BETA2) * g * g;
    double mean = *first / (1 - pow(REF_BETA1, model->steps));
    double square = *second / (1 - pow(REF_BETA2, model->steps));
    double decay = optimizer == REF_ADAMW ? REF_DECAY * t->values[i] : 0;
    return mean / (sqrt(square) + REF_EPSILON) + decay;
}

void ref_update(RefModel *model, double rate) {
    double factor = clip_factor(model);
    model->steps++;
    for (RefTensor *t = model->tensors; t < model->tensors + model->tensor_count; t++) {
        for (int i = 0; t->trained && i < t->count; i++) {
            double g = factor * t->gradient[i] + (t->decays ? model->network.l2 * t->values[i] : 0);
            t->values[i] -= rate * descent(model, t, i, g);
        }
    }
}
