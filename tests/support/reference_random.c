// Seeded networks, weights and data for the reference.
#include "tests/support/reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

RefRandom ref_seed(unsigned seed) {
    uint64_t bits = (seed + 1ULL) * 0x9e3779b97f4a7c15ULL;
    return (RefRandom){{bits >> 16, bits >> 32, bits >> 48}};
}

double ref_uniform(RefRandom *random, double low, double high) {
    return (float)(low + (high - low) * erand48(random->state));
}

int ref_below(RefRandom *random, int count) { return (int)(erand48(random->state) * count); }

static bool one_in(RefRandom *random, int count) { return ref_below(random, count) == 0; }

bool ref_has_layer(const RefNetwork *network, RefKind kind) {
    for (const RefLayer *layer = network->layers; layer->kind != REF_END; layer++)
        if (layer->kind == kind)
            return true;
    return false;
}

static int random_width(RefRandom *random) {
    static const int awkward[] = {3, 7, 8, 15, 16, 17, 33};
    return one_in(random, 2) ? awkward[ref_below(random, COUNT_OF(awkward))]
                             : 2 + ref_below(random, 70);
}

static const char *random_activation(RefRandom *random) {
    int trainable = (int)(ref_formula(ref_activations, "step") - ref_activations);
    return ref_activations[ref_below(random, trainable)].call;
}

// A layer that can follow `count` others, whose outputs have the given shapes.
static RefLayer random_layer(RefRandom *random, RefShape shape, const RefShape *shapes, int count) {
    int room = shape.height && shape.height < shape.width ? shape.height : shape.width;
    int choice = ref_below(random, 10), addend = ref_below(random, count);
    const char *activation = random_activation(random);
    if (choice == 0)
        return (RefLayer){REF_DROPOUT, .probability = 0.1 * (1 + ref_below(random, 5))};
    if (choice == 1)
        return (RefLayer){REF_BATCH_NORM, .activation = activation};
    if (choice == 2 && ref_size(shape) > 4)
        return (RefLayer){REF_LAYER_NORM, .activation = activation};
    if (choice <= 4 && count > 0 && memcmp(&shapes[addend], &shape, sizeof shape) == 0)
        return (RefLayer){REF_ADD, addend, .activation = activation};
    if (choice <= 5 && room >= 3)
        return (RefLayer){one_in(random, 2) ? REF_MAX_POOL : REF_AVG_POOL,
                          .size = 2 + ref_below(random, 2)};
    RefLayer layer = {REF_DENSE, random_width(random), activation, .no_bias = one_in(random, 6),
                      .frozen = one_in(random, 8)};
    if (room >= 2) {
        layer.kind = REF_CONV;
        layer.size = 1 + ref_below(random, 9);
        layer.kernel = 1 + ref_below(random, room < 5 ? room : 5);
        layer.stride = 1 + ref_below(random, 5) / 3 + one_in(random, 8);
        layer.padding = ref_below(random, layer.kernel / 2 + 1);
    } else if (one_in(random, 3) && !shape.width) {
        layer.size = shape.channels; // so that a later layer can add the two
    }
    return layer;
}

static RefLayer random_head(RefRandom *random, RefNetwork *network) {
    int trainable = (int)(ref_formula(ref_losses, "perceptron") - ref_losses);
    network->loss =
        one_in(random, 3) ? "cross_entropy" : ref_losses[ref_below(random, trainable)].call;
    RefLayer head = {REF_DENSE, .size = 1 + ref_below(random, 18)};
    if (strcmp(network->loss, "cross_entropy") == 0) {
        head.size++;
        head.activation = "softmax";
        network->balance = one_in(random, 3);
    } else if (strcmp(network->loss, "binary_cross_entropy") == 0) {
        head.activation = "sigmoid";
    } else if (one_in(random, 3)) {
        head.activation = random_activation(random);
    }
    return head;
}

RefNetwork ref_random_network(RefRandom *random) {
    RefNetwork network = {.input = {random_width(random), 0, 0}};
    int rank = 1 + ref_below(random, 5) / 2, depth = ref_below(random, 6);
    if (rank > 1)
        network.input.channels = 1 + ref_below(random, 4);
    if (rank > 1)
        network.input.width = 4 + ref_below(random, rank == 2 ? 30 : 8);
    if (rank > 2)
        network.input.height = 4 + ref_below(random, 8);
    RefShape shape = network.input, shapes[REF_LAYER_LIMIT];
    for (int i = 0; i < depth; i++) {
        network.layers[i] = random_layer(random, shape, shapes, i);
        shapes[i] = shape = ref_output_shape(&network.layers[i], shape);
    }
    network.layers[depth] = random_head(random, &network);
    network.optimizer = ref_below(random, REF_OPTIMIZERS);
    network.batch = (int)exp(ref_uniform(random, 0, rank == 1 ? 5.7 : 4));
    if (ref_has_layer(&network, REF_BATCH_NORM))
        network.batch += 8; // the statistics of fewer rows magnify rounding
    else if (one_in(random, 10))
        network.batch = REF_BATCH_ALL;
    network.l2 = one_in(random, 3) ? 0.03 : 0;
    network.clip = one_in(random, 4) ? 0.2 : 0;
    return network;
}

typedef struct {
    Arena *arena;
    RefModel *model;
    RefRandom *random;
} Builder;

static RefTensor *add_tensor(const Builder *b, const RefStage *s, const char *role, int count,
                             double centre, double spread) {
    RefTensor *tensor = &b->model->tensors[b->model->tensor_count++];
    double *block = ARENA_NEW(b->arena, double, 4 * (size_t)count);
    *tensor = (RefTensor){arena_format(b->arena, "l%d.%s", s->index, role),
                          count,
                          block,
                          block + count,
                          block + 2 * count,
                          block + 3 * count,
                          .trained = !s->layer.frozen && !strstr(role, "running")};
    for (int i = 0; i < count; i++)
        tensor->values[i] = ref_uniform(b->random, centre - spread, centre + spread);
    return tensor;
}

static void add_tensors(const Builder *b, RefStage *s) {
    const RefLayer *layer = &s->layer;
    if (layer->kind == REF_DENSE || layer->kind == REF_CONV) {
        int taps = layer->kernel * (s->input.height ? layer->kernel : 1);
        int fan_in = layer->kind == REF_CONV ? s->input.channels * taps : ref_size(s->input);
        s->weight = add_tensor(b, s, "weight", layer->size * fan_in, 0, sqrt(4.0 / fan_in));
        s->weight->decays = true;
        s->bias = layer->no_bias ? nullptr : add_tensor(b, s, "bias", layer->size, 0, 0.3);
    } else if (layer->kind == REF_BATCH_NORM || layer->kind == REF_LAYER_NORM) {
        int count = layer->kind == REF_BATCH_NORM ? s->input.channels : ref_size(s->input);
        s->weight = add_tensor(b, s, "weight", count, 1, 0.4);
        s->bias = add_tensor(b, s, "bias", count, 0, 0.3);
    }
    if (layer->kind == REF_BATCH_NORM) {
        s->running_mean = add_tensor(b, s, "running_mean", s->input.channels, 0, 0.3);
        s->running_var = add_tensor(b, s, "running_var", s->input.channels, 1, 0.4);
    }
}

RefModel *ref_model(Arena *arena, const RefNetwork *network, int row_limit, RefRandom *random) {
    RefModel *model = ARENA_NEW(arena, RefModel, 1);
    *model = (RefModel){*network, .inputs = ref_size(network->input), .margin = INFINITY,
                        .losses = ARENA_NEW(arena, double, row_limit)};
    RefStage source = {.output = network->input,
                       .y = ARENA_NEW(arena, double, row_limit * model->inputs),
                       .dy = ARENA_NEW(arena, double, row_limit * model->inputs)};
    for (const RefStage *before = &source; network->layers[model->stage_count].kind != REF_END;) {
        int i = model->stage_count++;
        RefStage *s = &model->stages[i];
        *s = (RefStage){network->layers[i], i, before->output, .x = before->y, .dx = before->dy};
        s->output = ref_output_shape(&s->layer, s->input);
        model->outputs = ref_size(s->output);
        double **buffers[] = {&s->z, &s->y, &s->dz, &s->dy};
        for (int j = 0; j < COUNT_OF(buffers); j++)
            *buffers[j] = ARENA_NEW(arena, double, row_limit * model->outputs);
        add_tensors(&(Builder){arena, model, random}, s);
        before = s;
    }
    return model;
}

static void draw_targets(const RefModel *model, double *targets, bool one_hot, RefRandom *random) {
    const char *last = model->stages[model->stage_count - 1].layer.activation;
    if (last && strcmp(last, "softmax") == 0) {
        int parts = one_hot ? 1 : 8;
        for (int i = 0; i < parts; i++)
            targets[ref_below(random, model->outputs)] += 1.0 / parts;
        return;
    }
    bool binary = last && (strcmp(last, "sigmoid") == 0 || strcmp(last, "step") == 0);
    for (int i = 0; i < model->outputs; i++)
        targets[i] = binary ? ref_below(random, 2) : ref_uniform(random, -1.5, 1.5);
}

double *ref_data(Arena *arena, const RefModel *model, int rows, bool one_hot, RefRandom *random) {
    int width = ref_row_width(model);
    double *data = ARENA_NEW(arena, double, rows *width);
    for (double *row = data; row < data + rows * width; row += width) {
        for (int i = 0; i < model->inputs; i++)
            row[i] = ref_uniform(random, -1.7, 1.7);
        draw_targets(model, row + model->inputs, one_hot, random);
        row[width - 1] = ref_uniform(random, 0.3, 2);
    }
    return data;
}
