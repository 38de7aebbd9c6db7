#include "compiler/lower/layers.h"

#include "compiler/lower/packed.h"

constexpr double NORM_MOMENTUM = 0.1;

// What a layer is given. It returns its output before the activation.
typedef struct {
    const Layer *layer;
    Tensor *input, *addend;
    Shape output;
    const Layer *pool; // a max_pool that may be applied ahead of the bias, or null
} Site;

static Shape shape_of(const Tensor *tensor) {
    return (Shape){3, tensor->extents[1], tensor->extents[2], tensor->extents[3]};
}

static Tensor *per_channel(Builder *b, const Site *site, int index) {
    return parameter(b, index, (int[]){site->output.channels, 1, 1, 1});
}

static int window_height(const Layer *layer) { return layer->input.rank == 3 ? layer->kernel : 1; }

static Access sliding(const Site *site, Tensor *image, Axis channel) {
    const Layer *layer = site->layer;
    return windows(image, channel, window_height(layer), layer->kernel, layer->stride,
                   site->output);
}

// The gradient goes to the first of a window's largest values, as in PyTorch.
static Tensor *lower_max_pool(Builder *b, const Site *site) {
    const Expr *x = element(b, sliding(site, site->input, AXIS_O));
    Tensor *pooled = assign_largest(b, new_activations(b, "pooled", site->output), x);
    Step *pooling = last_step(b);

    int height = window_height(site->layer), width = site->layer->kernel;
    const Expr *earliness = SUBTRACT(NUMBER(height * width), window_position(b, height, width));
    Tensor *winner =
        assign_largest(b, new_like(b, "winner", pooled),
                       APPLY(OP_IF_EQUAL, x, value_of(b, pooled), earliness, NUMBER(0)));
    pooling->slope = APPLY(OP_IF_EQUAL, earliness, value_of(b, winner), NUMBER(1), NUMBER(0));
    return pooled;
}

static Tensor *weigh(Builder *b, const Site *site, Access input, int height, int width) {
    const Layer *layer = site->layer;
    const Quantisation *quantisation = &b->graph->quantisation;
    if (quantisation->first_parameter && quantisation->first_parameter[b->layer] != NO_PARAMETER) {
        if (!quantisation->measuring)
            return weigh_in_bytes(b, layer, input, height, width);
        measure_range(b, input.tensor);
    }
    Tensor *weight = parameter(
        b, layer->weight, (int[]){site->output.channels, input.tensor->extents[1], height, width});
    weight->decays = true;
    Tensor *dot = assign(b, new_activations(b, "dot", site->output),
                         MULTIPLY(element(b, input), value_of(b, weight)));
    last_step(b)->weighs = true;
    if (site->pool)
        dot = lower_max_pool(b, &(Site){site->pool, dot, .output = site->pool->output});
    if (layer->bias == NO_PARAMETER)
        return dot;
    // Adam would magnify the noise, and set such a bias wandering.
    const Network *network = b->graph->network;
    Tensor *bias = per_channel(b, site, layer->bias);
    bias->cancels = b->layer + 1 < network->layer_count && layer[1].kind == LAYER_BATCH_NORM &&
                    passes_straight_on(network, b->layer);
    return assign(b, new_like(b, "biased", dot), ADD(value_of(b, dot), value_of(b, bias)));
}

// A dense layer after an image is a convolution whose window is all of it.
static Tensor *lower_dense(Builder *b, const Site *site) {
    Shape shape = shape_of(site->input);
    return weigh(b, site, at(site->input, AXIS_R, AXIS_I, AXIS_V, AXIS_U), shape.height,
                 shape.width);
}

static Tensor *lower_conv(Builder *b, const Site *site) {
    Tensor *image = site->input;
    int sides = site->layer->padding, top = site->layer->input.rank == 3 ? sides : 0;
    if (sides) {
        Shape shape = shape_of(image);
        shape.height += 2 * top;
        shape.width += 2 * sides;
        Access middle = whole(image);
        middle.tensor = clear(b, new_activations(b, "padded", shape));
        middle.offsets[2] = top;
        middle.offsets[3] = sides;
        image = append_step(b, new_step(b, STEP_SET, middle, value_of(b, image), nullptr));
    }
    return weigh(b, site, sliding(site, image, AXIS_I), window_height(site->layer),
                 site->layer->kernel);
}

static Tensor *lower_avg_pool(Builder *b, const Site *site) {
    double area = window_height(site->layer) * site->layer->kernel;
    return assign(b, new_activations(b, "pooled", site->output),
                  MULTIPLY(NUMBER(1 / area), element(b, sliding(site, site->input, AXIS_O))));
}

static const Expr *inverse_deviation(Builder *b, const Expr *variance) {
    return DIVIDE(NUMBER(1), APPLY(OP_SQRT, ADD(variance, NUMBER(NORM_EPSILON))));
}

// Far from 0, a long sum misses the mean by a fair part of the deviation. What it missed is the
// mean of the centred values.
typedef struct {
    const Expr *mean, *variance, *centred, *missed;
} Moments;

static const Expr *total(Builder *b, const char *role, const Tensor *like, const Expr *term) {
    Tensor *sum = assign(b, new_like(b, role, like), term);
    exchange_if_over_rows(b);
    return value_of(b, sum);
}

// Averages over the axes that `like` lacks; `share` is 1 / the number of values in each average.
static Moments measure(Builder *b, Tensor *x, const Tensor *like, const Expr *share) {
    const Expr *rough = total(b, "mean", like, MULTIPLY(value_of(b, x), share));
    const Expr *centred =
        value_of(b, assign(b, new_like(b, "centred", x), SUBTRACT(value_of(b, x), rough)));
    const Expr *missed =
        value_of(b, assign(b, new_like(b, "missed", like), MULTIPLY(centred, share)));
    last_step(b)->slope = NUMBER(0); // but for rounding, it is 0 whatever x is
    exchange_if_over_rows(b);
    const Expr *squares = total(b, "variance", like, MULTIPLY(MULTIPLY(centred, share), centred));
    return (Moments){ADD(rough, missed),
                     APPLY(OP_MAX, SUBTRACT(squares, MULTIPLY(missed, missed)), NUMBER(0)), centred,
                     missed};
}

// (x - mean) * scale / deviation + bias. What was missed goes into the bias, since each centred
// value would round it away.
static const Expr *normalised(Builder *b, Moments moments, const Tensor *like, const Expr *scale,
                              const Expr *bias) {
    const Expr *factor =
        value_of(b, assign(b, new_like(b, "factor", like),
                           MULTIPLY(inverse_deviation(b, moments.variance), scale)));
    if (moments.missed)
        bias = value_of(b, assign(b, new_like(b, "shift", like),
                                  SUBTRACT(bias, MULTIPLY(moments.missed, factor))));
    return ADD(MULTIPLY(moments.centred, factor), bias);
}

static void track(Builder *b, Tensor *running, const Expr *latest) {
    const Expr *old = value_of(b, running);
    assign(b, running, ADD(MULTIPLY(NUMBER(NORM_MOMENTUM), SUBTRACT(latest, old)), old));
}

static Tensor *lower_batch_norm(Builder *b, const Site *site) {
    const Layer *layer = site->layer;
    Tensor *mean = per_channel(b, site, layer->running_mean),
           *variance = per_channel(b, site, layer->running_var);
    Moments moments = {.variance = value_of(b, variance),
                       .centred = SUBTRACT(value_of(b, site->input), value_of(b, mean))};
    if (b->training) {
        const Expr *share = DIVIDE(row_share(b), NUMBER(site->output.height * site->output.width));
        moments = measure(b, site->input, mean, share);
        track(b, mean, moments.mean);
        track(b, variance, DIVIDE(moments.variance, SUBTRACT(NUMBER(1), share)));
    }
    const Expr *weight = value_of(b, per_channel(b, site, layer->weight));
    const Expr *bias = value_of(b, per_channel(b, site, layer->bias));
    const Expr *normal = normalised(b, moments, mean, weight, bias);
    return assign(b, new_like(b, "normal", site->input), normal);
}

static Tensor *lower_layer_norm(Builder *b, const Site *site) {
    const Tensor *like = new_per_row(b, "row");
    Moments moments = measure(b, site->input, like, NUMBER(1.0 / shape_size(site->output)));
    const Expr *normal = normalised(b, moments, like, NUMBER(1), NUMBER(0));
    const int each_unit[] = {1, site->output.channels, site->output.height, site->output.width};
    Access weight =
        at(parameter(b, site->layer->weight, each_unit), NO_AXIS, AXIS_O, AXIS_Y, AXIS_X);
    Access bias = at(parameter(b, site->layer->bias, each_unit), NO_AXIS, AXIS_O, AXIS_Y, AXIS_X);
    return assign(b, new_like(b, "normal", site->input),
                  ADD(MULTIPLY(normal, element(b, weight)), element(b, bias)));
}

static Tensor *lower_add(Builder *b, const Site *site) {
    return assign(b, new_like(b, "added", site->input),
                  ADD(value_of(b, site->input), value_of(b, site->addend)));
}

// Its mask is applied where activations are, below.
static Tensor *lower_dropout(Builder *, const Site *site) { return site->input; }

static Tensor *(*const lowerings[])(Builder *b, const Site *site) = {
    [LAYER_DENSE] = lower_dense,
    [LAYER_DROPOUT] = lower_dropout,
    [LAYER_CONV] = lower_conv,
    [LAYER_MAX_POOL] = lower_max_pool,
    [LAYER_AVG_POOL] = lower_avg_pool,
    [LAYER_BATCH_NORM] = lower_batch_norm,
    [LAYER_LAYER_NORM] = lower_layer_norm,
    [LAYER_ADD] = lower_add,
};

static void append_softmax(Builder *b, Forward *forward) {
    const Expr *z = value_of(b, forward->logits);
    forward->largest = assign_largest(b, new_per_row(b, "highest"), z);
    Tensor *odds = assign(b, new_like(b, "odds", forward->logits),
                          APPLY(OP_EXP, SUBTRACT(z, value_of(b, forward->largest))));
    Tensor *total = assign(b, new_per_row(b, "total"), value_of(b, odds));
    Tensor *inverse =
        assign(b, new_like(b, "inverse", total), DIVIDE(NUMBER(1), value_of(b, total)));
    // The total is from 1 to the width, unless a logit is not finite. Then neither is the loss.
    forward->log_total =
        assign(b, new_like(b, "log_total", total), APPLY(OP_LOG_UNCHECKED, value_of(b, total)));
    forward->outputs =
        assign(b, new_like(b, "output", odds), MULTIPLY(value_of(b, odds), value_of(b, inverse)));
}

static int first_working_layer(const Network *network) {
    int first = 0;
    while (first + 1 < network->layer_count && network->layers[first].kind == LAYER_DROPOUT)
        first++;
    return first;
}

bool layer_sees_flat_input(const Network *network, int layer) {
    return layer == first_working_layer(network) && network->layers[layer].kind == LAYER_DENSE;
}

static Shape input_shape(const Network *network) {
    Shape shape = network->blueprint.signature.input;
    bool flat = layer_sees_flat_input(network, first_working_layer(network));
    return flat ? (Shape){1, shape_size(shape), 1, 1} : shape;
}

bool is_addend(const Network *network, int index) {
    for (int i = index + 1; i < network->layer_count; i++)
        if (network->layers[i].kind == LAYER_ADD && network->layers[i].addend == index)
            return true;
    return false;
}

bool passes_straight_on(const Network *network, int index) {
    const Expr *formula = network->layers[index].activation.formula;
    return formula && formula->op == OP_ARGUMENT && !is_addend(network, index);
}

// The largest of a window is the same before a bias and a rising activation as after them, and
// pooling first leaves them a fraction of the work.
static bool pools_first(Builder *b, int index) {
    const Network *network = b->graph->network;
    const Layer *layer = &network->layers[index];
    return layer->kind == LAYER_CONV && index + 2 < network->layer_count &&
           layer[1].kind == LAYER_MAX_POOL && layer[1].activation.formula->op == OP_ARGUMENT &&
           expr_never_falls(b->pool, layer->activation.formula) && !is_addend(network, index) &&
           !b->graph->quantisation.first_parameter;
}

// One formula for an activation and its dropout leaves one slope to remember, not two.
static bool dropout_joins(const Network *network, int index) {
    return index + 1 < network->layer_count && network->layers[index + 1].kind == LAYER_DROPOUT &&
           !is_addend(network, index);
}

// Applies the first layer's activation, and the masks of any dropout up to the last.
static Tensor *activate(Builder *b, Tensor *sums, int first, int last) {
    const Layer *layers = b->graph->network->layers;
    const Expr *z = value_of(b, sums);
    const Expr *activated = call(b, layers[first].activation.formula, z, nullptr), *y = activated;
    const Expr *gain = NUMBER(1);
    for (int i = first; i <= last && b->training; i++) {
        double probability = layers[i].probability;
        if (probability == 0)
            continue;
        const Expr *factor = NUMBER(1 / (1 - probability));
        y = APPLY(OP_IF_LESS, random_draw(b, sums, i), NUMBER(probability), NUMBER(0),
                  MULTIPLY(factor, y));
        gain = MULTIPLY(factor, gain);
    }
    if (y == z)
        return sums;
    Tensor *output = assign(b, new_like(b, "output", sums), y);
    // After relu the output shows what was dropped, so no slope need be stored.
    if (activated == APPLY(OP_MAX, z, NUMBER(0)))
        last_step(b)->slope = APPLY(OP_IF_LESS, NUMBER(0), value_of(b, output), gain, NUMBER(0));
    return output;
}

Forward append_forward(Builder *b) {
    const Network *network = b->graph->network;
    Tensor **outputs = ARENA_NEW(b->graph->arena, Tensor *, network->layer_count);
    Forward forward = {};
    b->layer = 0;
    b->prefix = nullptr;
    forward.outputs = forward.inputs =
        transfer(b, STEP_RECEIVE, new_activations(b, "input", input_shape(network)), PORT_INPUTS);
    for (int i = 0; i < network->layer_count; i++) {
        const Layer *layer = &network->layers[i];
        b->layer = i;
        b->prefix = layer->label ? layer->label : arena_format(b->graph->arena, "step%d", i + 1);
        Site site = {layer, forward.outputs, nullptr, layer->output,
                     pools_first(b, i) ? layer + 1 : nullptr};
        if (layer->kind == LAYER_ADD)
            site.addend = outputs[layer->addend];
        forward.outputs = forward.logits = lowerings[layer->kind](b, &site);
        if (!layer->activation.formula) {
            append_softmax(b, &forward);
            break;
        }
        int first = i;
        if (site.pool)
            i++; // it has been applied
        if (dropout_joins(network, i))
            i++;
        forward.outputs = outputs[i] = activate(b, forward.logits, first, i);
    }
    return forward;
}
