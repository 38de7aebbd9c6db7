// Whether layers and settings, each sound alone, can learn together.
#include "compiler/front/checker.h"
#include "compiler/front/profile.h"

// Where the setting stands, or else the layer that it clashes with.
static Span place_of(const Checker *checker, const char *keyword, int layer) {
    const Statement *statement = find_setting(checker, keyword);
    return (statement ? statement : checker->sources[layer].statement)->span;
}

static void check_batch(Checker *checker) {
    const Network *network = checker->network;
    const Settings *settings = &network->blueprint.settings;
    if (settings->batch_norm && settings->batch <= 1) {
        report(checker->diagnostics, place_of(checker, "batch", network->layer_count - 1),
               settings->batch == 1 ? "`batch_norm` has no variance to divide by in a batch of 1"
                                    : "`batch_norm` needs a batch of a stated size");
        hint(checker->diagnostics, "use a batch such as `batch 32`, or `layer_norm`");
    }
    int widest = widest_layer(network);
    if ((double)settings->batch * widest > BATCH_UNIT_LIMIT) {
        report(checker->diagnostics, place_of(checker, "batch", 0),
               "%d rows of %d values are more than the %d that a batch may hold", settings->batch,
               widest, BATCH_UNIT_LIMIT);
        hint(checker->diagnostics, "use at most `batch %d`", BATCH_UNIT_LIMIT / widest);
    }
}

static void check_outputs(Checker *checker) {
    const Blueprint *blueprint = &checker->network->blueprint;
    const Signature *signature = &blueprint->signature;
    if (!signature->output_activation)
        return;
    if (blueprint->settings.balance &&
        (signature->output_kind == OUTPUT_VALUES || signature->autoencoder)) {
        report(checker->diagnostics, place_of(checker, "balance", 0),
               "this network gives values, so there are no classes to balance");
        hint(checker->diagnostics, "remove the line, or end with `softmax` or `sigmoid`");
    }
    if (signature->autoencoder && signature->input_scale == SCALE_STANDARD &&
        output_is_bounded(signature)) {
        report(checker->diagnostics, place_of(checker, "scale", 0),
               "`%s` cannot reach the standardised inputs that are its targets",
               signature->output_activation);
        hint(checker->diagnostics, "use `scale range`, or a linear last layer");
    }
}

// Such a network still runs on imported weights, so only training refuses it.
static void mark_untrainable(Checker *checker, Span span, const char *reason, const char *fix) {
    if (!checker->network->untrainable)
        checker->network->untrainable = arena_format(checker->arena, "%s; %s", reason, fix);
    if (checker->for_training) {
        report(checker->diagnostics, span, "%s", reason);
        hint(checker->diagnostics, "%s", fix);
    }
}

static void report_flat(Checker *checker, int index) {
    const Network *network = checker->network;
    bool is_last = index + 1 == network->layer_count;
    const char *reason = arena_format(
        checker->arena, "no gradient passes through `%s`, so the layers up to it cannot learn",
        network->layers[index].activation.name);
    mark_untrainable(checker, checker->sources[index].activation_span, reason,
                     !is_last ? "use `tanh` or `sigmoid`, or bring weights with `bakeprop import`"
                     : network->layer_count == 1
                         ? "use `sigmoid`, or `step` with `loss perceptron`"
                         : "use `sigmoid`: a perceptron has only one layer");
}

static void check_gradients(Checker *checker) {
    const Network *network = checker->network;
    bool learns = false, complete = network->layer_count > 0;
    for (int i = 0; i < network->layer_count; i++) {
        const Layer *layer = &network->layers[i];
        complete = complete && is_known(layer->output);
        if (layer->weight != NO_PARAMETER && checker->parameters[layer->weight].trained)
            learns = true;
        if (learns && network->loss.kind != LOSS_PERCEPTRON && network->loss.name &&
            is_flat(network->pool, layer->activation.formula)) {
            report_flat(checker, i);
            return;
        }
    }
    if (complete && !learns)
        mark_untrainable(checker, checker->sources[network->layer_count - 1].statement->span,
                         "no layer has weights to train",
                         checker->parameter_count ? "remove `frozen = true` from one"
                                                  : "add a `dense` or `conv` layer");
}

void check_learning(Checker *checker) {
    if (checker->source_count == 0)
        return;
    check_batch(checker);
    check_outputs(checker);
    check_gradients(checker);
}
