#include "compiler/front/kinds.h"

#include "compiler/front/profile.h"
#include "compiler/front/shape.h"
#include "compiler/front/spell.h"

#include <string.h>

static const Domain widths = {.low = 1, .high = UNIT_LIMIT, .whole = true};
static const Domain windows = {.low = 1, .high = KERNEL_LIMIT, .whole = true};
static const Domain paddings = {.high = KERNEL_LIMIT, .whole = true};
static const Domain inits = {.words = {"he", "xavier", "lecun", "zeros"}};
static const Initialiser initialisers[] = {INIT_HE, INIT_XAVIER, INIT_LECUN, INIT_ZEROS};

constexpr int SUITS_ACTIVATION = -1;

// Both lists end with the arguments that add_weights takes.
static const Slot dense_slots[] = {{"init", &inits, SUITS_ACTIVATION},
                                   {"bias", &boolean_values, true},
                                   {"frozen", &boolean_values, false},
                                   {0}};
static const Slot conv_slots[] = {{"kernel", &windows, 3},
                                  {"stride", &windows, 1},
                                  {"padding", &paddings, 0},
                                  {"init", &inits, SUITS_ACTIVATION},
                                  {"bias", &boolean_values, true},
                                  {"frozen", &boolean_values, false},
                                  {0}};

#define TEXT(draft, ...) ((draft)->layer->text = arena_format((draft)->checker->arena, __VA_ARGS__))

static int add_parameter(Draft *draft, Parameter tensor, const char *role, Initialiser initialiser,
                         bool trained) {
    Checker *checker = draft->checker;
    tensor.layer = draft->layer->label;
    tensor.role = role;
    tensor.initialiser = initialiser;
    tensor.trained = trained;
    ARENA_PUSH(checker->arena, checker->parameters, checker->parameter_count, tensor);
    return checker->parameter_count - 1;
}

static Parameter vector_of(int size) { return (Parameter){.rank = 1, .shape = {size}}; }

// `options` are init, bias and frozen.
static void add_weights(Draft *draft, Parameter weight, const double *options) {
    Layer *layer = draft->layer;
    int init = (int)options[0];
    bool has_bias = options[1], trained = !options[2];
    Initialiser suited = is_rectifier(draft->checker->network->pool, layer->activation.formula)
                             ? INIT_HE
                             : INIT_XAVIER;
    layer->weight = add_parameter(draft, weight, "weight",
                                  init == SUITS_ACTIVATION ? suited : initialisers[init], trained);
    if (has_bias)
        layer->bias = add_parameter(draft, vector_of(weight.shape[0]), "bias", INIT_ZEROS, trained);
}

static void add_scale_and_shift(Draft *draft, Parameter tensor) {
    draft->layer->weight = add_parameter(draft, tensor, "weight", INIT_ONES, true);
    draft->layer->bias = add_parameter(draft, tensor, "bias", INIT_ZEROS, true);
}

// Sets the output to the places where the layer's window fits on its input.
static bool slide_window(Draft *draft, int channels) {
    Layer *layer = draft->layer;
    Arena *arena = draft->checker->arena;
    Diagnostics *diagnostics = draft->checker->diagnostics;
    Shape input = layer->input;
    if (input.rank == 1) {
        report(diagnostics, draft->operand->whole, "`%s` needs CxL or CxHxW, but its input is %s",
               layer_kinds[layer->kind].keyword, shape_text(arena, input));
        return hint(diagnostics, "give `input` a shape like 1x28x28, and put `dense` layers last");
    }
    int slack = 2 * layer->padding - layer->kernel;
    bool is_image = input.rank == 3;
    if (input.width + slack < 0 || (is_image && input.height + slack < 0)) {
        Shape window = {input.rank, input.channels, layer->kernel, layer->kernel};
        report(diagnostics, draft->operand->whole, "a window of %s does not fit an input of %s",
               shape_text(arena, window), shape_text(arena, input));
        return hint(diagnostics, "use a smaller one, or more padding here or in an earlier `conv`");
    }
    layer->output =
        (Shape){input.rank, channels, is_image ? (input.height + slack) / layer->stride + 1 : 1,
                (input.width + slack) / layer->stride + 1};
    return true;
}

static bool build_dense(Draft *draft) {
    Layer *layer = draft->layer;
    int units = (int)draft->value;
    layer->output = (Shape){1, units, 1, 1};
    add_weights(draft, (Parameter){.rank = 2, .shape = {units, shape_size(layer->input)}},
                draft->arguments);
    TEXT(draft, "dense %d%s", units, layer->bias == NO_PARAMETER ? "(bias = false)" : "");
    return true;
}

static bool build_dropout(Draft *draft) {
    draft->layer->probability = draft->value;
    draft->layer->output = draft->layer->input;
    TEXT(draft, "dropout %s", spell_number(draft->checker->arena, draft->value));
    return true;
}

static bool check_padded_size(const Draft *draft) {
    const Layer *layer = draft->layer;
    Shape padded = layer->input;
    padded.height += padded.rank == 3 ? 2 * layer->padding : 0;
    padded.width += 2 * layer->padding;
    return shape_units(padded) <= PADDED_UNIT_LIMIT ||
           report(draft->checker->diagnostics, draft->operand->whole,
                  "with its padding the input is %s, but it may have at most %d values",
                  shape_text(draft->checker->arena, padded), PADDED_UNIT_LIMIT);
}

static bool build_conv(Draft *draft) {
    Layer *layer = draft->layer;
    int channels = (int)draft->value, kernel = (int)draft->arguments[0];
    layer->kernel = kernel;
    layer->stride = (int)draft->arguments[1];
    layer->padding = (int)draft->arguments[2];
    if (!slide_window(draft, channels) || !check_padded_size(draft))
        return false;
    Parameter weight = {
        .rank = layer->input.rank + 1,
        .shape = {channels, layer->input.channels, kernel, layer->input.rank == 3 ? kernel : 0}};
    add_weights(draft, weight, draft->arguments + 3);
    TEXT(draft, "conv %d(kernel = %d, stride = %d, padding = %d%s)", channels, kernel,
         layer->stride, layer->padding, layer->bias == NO_PARAMETER ? ", bias = false" : "");
    return true;
}

static bool build_pool(Draft *draft) {
    Layer *layer = draft->layer;
    layer->kernel = layer->stride = (int)draft->value;
    TEXT(draft, "%s %d", layer_kinds[layer->kind].keyword, layer->kernel);
    return slide_window(draft, layer->input.channels);
}

static bool build_batch_norm(Draft *draft) {
    Layer *layer = draft->layer;
    Parameter tensor = vector_of(layer->input.channels);
    layer->output = layer->input;
    add_scale_and_shift(draft, tensor);
    layer->running_mean = add_parameter(draft, tensor, "running_mean", INIT_ZEROS, false);
    layer->running_var = add_parameter(draft, tensor, "running_var", INIT_ONES, false);
    layer->text = "batch_norm";
    draft->checker->network->blueprint.settings.batch_norm = true;
    return true;
}

static bool build_layer_norm(Draft *draft) {
    Layer *layer = draft->layer;
    Parameter tensor = {};
    tensor.rank = shape_sizes(layer->input, tensor.shape);
    layer->output = layer->input;
    add_scale_and_shift(draft, tensor);
    layer->text = "layer_norm";
    return true;
}

static bool build_add(Draft *draft) {
    Checker *checker = draft->checker;
    Layer *layer = draft->layer;
    layer->addend = (int)draft->value;
    const Layer *addend = &checker->network->layers[layer->addend];
    layer->output = layer->input;
    TEXT(draft, "add %s", addend->label);
    if (!is_known(addend->output) || memcmp(&addend->output, &layer->input, sizeof(Shape)) == 0)
        return true;
    report(checker->diagnostics, draft->operand->span, "`%s` gives %s, which cannot be added to %s",
           addend->label, shape_text(checker->arena, addend->output),
           shape_text(checker->arena, layer->input));
    return hint(checker->diagnostics, "the layers in between must keep the shape%s",
                layer->input.rank > 1 ? ", as `conv` does with `kernel = 3, padding = 1`" : "");
}

const Kind layer_kinds[] = {
    [LAYER_DENSE] = {"dense", "dense 64 relu", "the number of units", &widths, dense_slots,
                     .has_activation = true, .has_parameters = true, .build = build_dense},
    [LAYER_DROPOUT] = {"dropout", "dropout 0.2", "the probability", &fraction_values,
                       .build = build_dropout},
    [LAYER_CONV] = {"conv", "conv 16(kernel = 3) relu", "the number of channels", &widths,
                    conv_slots, .has_activation = true, .has_parameters = true,
                    .build = build_conv},
    [LAYER_MAX_POOL] = {"max_pool", "max_pool 2", "the window", &windows, .build = build_pool},
    [LAYER_AVG_POOL] = {"avg_pool", "avg_pool 2", "the window", &windows, .build = build_pool},
    [LAYER_BATCH_NORM] = {"batch_norm", "batch_norm relu", .has_activation = true,
                          .has_parameters = true, .build = build_batch_norm},
    [LAYER_LAYER_NORM] = {"layer_norm", "layer_norm relu", .has_activation = true,
                          .has_parameters = true, .build = build_layer_norm},
    [LAYER_ADD] = {"add", "add LABEL relu", "a label", .has_activation = true, .build = build_add},
};

const int layer_kind_count = COUNT_OF(layer_kinds);
