#include "compiler/export/quantise.h"

#include "compiler/lower/layers.h"
#include "compiler/lower/packed.h"

#include <math.h>
#include <string.h>

constexpr int TOP_LEVEL = 127;

// Of the layer's widest range. A channel that was quiet on the sample may not stay so.
constexpr double NARROWEST_RANGE = 0.1;

static int add_parameter(Arena *arena, Trained *trained, const Layer *layer, const char *role,
                         int size) {
    Blueprint *blueprint = &trained->network.blueprint;
    int index = blueprint->parameter_count++;
    ((Parameter *)blueprint->parameters)[index] =
        (Parameter){.layer = layer->label, .role = role, .rank = 1, .shape = {size}};
    trained->values[index] = ARENA_NEW(arena, float, size);
    return index;
}

// A first dense layer sees an image as flat, and so each pixel as a channel.
static int input_channels(const Network *network, int index) {
    const Layer *layer = &network->layers[index];
    return layer_sees_flat_input(network, index) ? shape_size(layer->input) : layer->input.channels;
}

void prepare_to_measure(Arena *arena, Trained *trained) {
    Network *network = &trained->network;
    Blueprint *blueprint = &network->blueprint;
    int room = blueprint->parameter_count + network->layer_count * (QUANTISER_PARAMETERS + 1);
    blueprint->parameters = memcpy(ARENA_NEW(arena, Parameter, room), blueprint->parameters,
                                   blueprint->parameter_count * sizeof(Parameter));
    trained->values = memcpy(ARENA_NEW(arena, float *, room), trained->values,
                             blueprint->parameter_count * sizeof(float *));

    int *first = ARENA_NEW(arena, int, network->layer_count);
    for (int i = 0; i < network->layer_count; i++) {
        Layer *layer = &network->layers[i];
        int channels = input_channels(network, i), outputs = layer->output.channels;
        first[i] = NO_PARAMETER;
        if (!layer_weighs(layer) || channels < FEWEST_QUANTISED_CHANNELS)
            continue;
        first[i] = add_parameter(arena, trained, layer, "level_factor", channels);
        add_parameter(arena, trained, layer, "level_shift", channels);
        add_parameter(arena, trained, layer, "gain", outputs);
        if (layer->bias == NO_PARAMETER)
            layer->bias = add_parameter(arena, trained, layer, "bias", outputs);
    }
    trained->quantisation = (Quantisation){first, .measuring = true};
}

// In: each channel's highest and negated lowest value, neither below 0. Out: level = x * factor +
// shift. The shift is whole, so that 0, which rectifiers and padding make so often, is exact.
static void choose_levels(float *factors, float *shifts, int channels) {
    double widest = 0;
    for (int c = 0; c < channels; c++)
        widest = fmax(widest, factors[c] + shifts[c]);
    for (int c = 0; c < channels; c++) {
        double range = fmax(factors[c] + shifts[c], widest > 0 ? NARROWEST_RANGE * widest : 1);
        factors[c] = (float)(TOP_LEVEL / range);
        shifts[c] = roundf(shifts[c] * factors[c]);
    }
}

static void quantise_layer(Arena *arena, Trained *trained, int index) {
    const Layer *layer = &trained->network.layers[index];
    float **own = trained->values + trained->quantisation.first_parameter[index];
    const float *factors = own[INPUT_FACTOR], *shifts = own[INPUT_SHIFT];
    int channels = input_channels(&trained->network, index), outputs = layer->output.channels;
    int length = packed_extent(channels, BYTES_IN_LANE);
    size_t fan_in = parameter_size(&trained->network.blueprint.parameters[layer->weight]) / outputs;
    size_t places = fan_in / channels;
    choose_levels(own[INPUT_FACTOR], own[INPUT_SHIFT], channels);

    uint32_t *words = ARENA_NEW(arena, uint32_t, outputs *(length * places));
    for (int o = 0; o < outputs; o++) {
        const float *weights = trained->values[layer->weight] + o * fan_in;
        double largest = 0, shifted = 0;
        for (size_t i = 0; i < fan_in; i++)
            largest = fmax(largest, fabs((double)weights[i] / factors[i / places]));
        double gain = largest > 0 ? largest / TOP_LEVEL : 1;
        for (size_t i = 0; i < fan_in; i++) {
            int c = (int)(i / places), part = c / length;
            int lane = c - part_offset(channels, BYTES_IN_LANE, part);
            long byte = lround(weights[i] / factors[c] / gain);
            words[(o * (size_t)length + lane) * places + i % places] |= (uint32_t)(byte & 0xff)
                                                                        << 8 * part;
            shifted += (double)byte * shifts[c];
        }
        own[OUTPUT_GAIN][o] = (float)gain;
        trained->values[layer->bias][o] -= (float)(gain * shifted);
    }
    trained->values[layer->weight] =
        arena_copy(arena, words, outputs * (length * places), sizeof *words);
}

void quantise_weights(Arena *arena, Trained *trained) {
    for (int i = 0; i < trained->network.layer_count; i++)
        if (trained->quantisation.first_parameter[i] != NO_PARAMETER)
            quantise_layer(arena, trained, i);
    trained->quantisation.measuring = false;
}
