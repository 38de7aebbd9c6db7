// A reference network as the text of a .nn file.
#include "tests/support/reference.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_layer(FILE *out, const RefLayer *layer) {
    static const char *const keywords[] = {
        [REF_MAX_POOL] = "max_pool",
        [REF_AVG_POOL] = "avg_pool",
        [REF_BATCH_NORM] = "batch_norm",
        [REF_LAYER_NORM] = "layer_norm",
    };
    if (layer->kind == REF_DENSE)
        fprintf(out, "dense %d(", layer->size);
    else if (layer->kind == REF_CONV)
        fprintf(out, "conv %d(kernel = %d, stride = %d, padding = %d, ", layer->size, layer->kernel,
                layer->stride, layer->padding);
    else if (layer->kind == REF_DROPOUT)
        fprintf(out, "dropout %g", layer->probability);
    else if (layer->kind == REF_ADD)
        fprintf(out, "add l%d", layer->size);
    else if (layer->size)
        fprintf(out, "%s %d", keywords[layer->kind], layer->size);
    else
        fputs(keywords[layer->kind], out);
    if (layer->kind == REF_DENSE || layer->kind == REF_CONV)
        fprintf(out, "bias = %s%s)", layer->no_bias ? "false" : "true",
                layer->frozen ? ", frozen = true" : "");
    fprintf(out, " %s\n", layer->activation ? layer->activation : "");
}

static void print_optimizer(FILE *out, RefOptimizer optimizer) {
    if (optimizer == REF_SGD)
        fputs("optimizer sgd(rate = 0.1", out);
    else if (optimizer == REF_MOMENTUM || optimizer == REF_NESTEROV)
        fprintf(out, "optimizer sgd(rate = 0.1, momentum = %g, nesterov = %s", REF_MOMENTUM_FACTOR,
                optimizer == REF_NESTEROV ? "true" : "false");
    else if (optimizer == REF_RMSPROP)
        fprintf(out, "optimizer rmsprop(alpha = %g, epsilon = %g", REF_ALPHA, REF_EPSILON);
    else
        fprintf(out, "optimizer %s(beta1 = %g, beta2 = %g, epsilon = %g",
                optimizer == REF_ADAM ? "adam" : "adamw", REF_BETA1, REF_BETA2, REF_EPSILON);
    if (optimizer == REF_ADAMW)
        fprintf(out, ", decay = %g", REF_DECAY);
    fputs(")\n", out);
}

static void print_settings(FILE *out, const RefNetwork *network) {
    fprintf(out, "loss %s\nscale none\n", network->loss);
    print_optimizer(out, network->optimizer);
    if (network->batch == REF_BATCH_ALL)
        fputs("batch all\n", out);
    else
        fprintf(out, "batch %d\n", network->batch);
    if (network->l2)
        fprintf(out, "l2 %g\n", network->l2);
    if (network->clip)
        fprintf(out, "clip %g\n", network->clip);
    fputs(network->balance ? "balance classes\n" : "", out);
    fputs(network->autoencoder ? "target input\n" : "", out);
    fputs(network->bf16 ? "precision bf16\n" : "", out);
}

static bool uses(const RefNetwork *network, const char *call) {
    for (const RefLayer *layer = network->layers; layer->kind != REF_END; layer++)
        if (layer->activation && strcmp(layer->activation, call) == 0)
            return true;
    return strcmp(network->loss, call) == 0;
}

static void print_definitions(FILE *out, const RefNetwork *network, const RefFormula *table) {
    for (; table->call; table++)
        if (table->definition && uses(network, table->call))
            fprintf(out, "%s\n", table->definition);
}

char *ref_describe(Arena *arena, const RefNetwork *network) {
    char *text = nullptr;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    print_definitions(out, network, ref_activations);
    print_definitions(out, network, ref_losses);
    fprintf(out, "input %d", network->input.channels);
    if (network->input.height)
        fprintf(out, "x%d", network->input.height);
    if (network->input.width)
        fprintf(out, "x%d", network->input.width);
    fputs("\n", out);
    for (int i = 0; network->layers[i].kind != REF_END; i++) {
        fprintf(out, "l%d: ", i);
        print_layer(out, &network->layers[i]);
    }
    print_settings(out, network);
    fclose(out);
    char *copy = arena_text(arena, text, length);
    free(text);
    return copy;
}
