// At inference a batch_norm is y = gain * x + shift for each channel, which a layer with weights
// on either side of it can take over.
#include "compiler/export/export.h"

#include "compiler/lower/layers.h"

#include <math.h>

// In deviations. The layer after it would take a larger mean off its sums, and lose their digits.
constexpr double FARTHEST_FOLDED_MEAN = 16;

typedef struct {
    double *gains, *shifts;
} Affine;

static Affine affine_of(Arena *arena, const Trained *trained, const Layer *norm) {
    int channels = norm->output.channels;
    Affine affine = {ARENA_NEW(arena, double, channels), ARENA_NEW(arena, double, channels)};
    float *const *values = trained->values;
    for (int c = 0; c < channels; c++) {
        affine.gains[c] =
            values[norm->weight][c] / sqrt(values[norm->running_var][c] + NORM_EPSILON);
        affine.shifts[c] = values[norm->bias][c] - affine.gains[c] * values[norm->running_mean][c];
    }
    return affine;
}

// The host takes the norm's bias if it has none, and the norm becomes a layer that does nothing.
static void absorb(Arena *arena, Trained *trained, Layer *norm, Layer *host) {
    Affine affine = affine_of(arena, trained, norm);
    int outputs = host->output.channels;
    if (host->bias == NO_PARAMETER) {
        host->bias = norm->bias;
        trained->values[host->bias] = ARENA_NEW(arena, float, outputs);
    }
    float *weights = trained->values[host->weight], *biases = trained->values[host->bias];
    size_t fan_in = parameter_size(&trained->network.blueprint.parameters[host->weight]) / outputs;
    size_t places = fan_in / host->input.channels;
    for (int o = 0; o < outputs; o++) {
        double bias = host < norm ? biases[o] * affine.gains[o] + affine.shifts[o] : biases[o];
        for (size_t i = 0; i < fan_in; i++, weights++) {
            if (host > norm)
                bias += *weights * affine.shifts[i / places];
            *weights = (float)(*weights * affine.gains[host < norm ? (size_t)o : i / places]);
        }
        biases[o] = (float)bias;
    }
    Activation linear = host < norm ? host->activation : norm->activation;
    if (host < norm)
        host->activation = norm->activation;
    host->text = arena_format(arena, "%s, with %s folded in", host->text, norm->text);
    norm->kind = LAYER_DROPOUT;
    norm->activation = linear;
}

// The nearest layer in that direction that does anything at inference, or null.
static Layer *neighbour(const Network *network, int index, int direction) {
    for (int i = index + direction; i >= 0 && i < network->layer_count; i += direction)
        if (network->layers[i].kind != LAYER_DROPOUT || !passes_straight_on(network, i))
            return &network->layers[i];
    return nullptr;
}

static bool has_near_means(const Trained *trained, const Layer *norm) {
    const float *means = trained->values[norm->running_mean];
    const float *variances = trained->values[norm->running_var];
    for (int c = 0; c < norm->output.channels; c++)
        if (fabsf(means[c]) > FARTHEST_FOLDED_MEAN * sqrt(variances[c] + NORM_EPSILON))
            return false;
    return true;
}

void fold_batch_norms(Arena *arena, Trained *trained) {
    Network *network = &trained->network;
    Layer *layers = network->layers;
    for (int i = 0; i < network->layer_count; i++) {
        if (layers[i].kind != LAYER_BATCH_NORM)
            continue;
        Layer *before = neighbour(network, i, -1), *after = neighbour(network, i, 1);
        if (before && layer_weighs(before) && passes_straight_on(network, (int)(before - layers)))
            absorb(arena, trained, &layers[i], before);
        else if (after && layer_weighs(after) && after->padding == 0 &&
                 passes_straight_on(network, i) && has_near_means(trained, &layers[i]))
            absorb(arena, trained, &layers[i], after);
    }
}
