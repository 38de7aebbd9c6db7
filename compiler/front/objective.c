// What the network is to learn: its outputs, its loss, and whether its targets fit them.
#include "compiler/front/definitions.h"
#include "compiler/front/formula.h"
#include "compiler/front/kinds.h"
#include "compiler/front/profile.h"
#include "compiler/front/shape.h"

#include <math.h>
#include <string.h>

static bool is_softmax(const Checker *checker, int index) {
    return checker->sources[index].understood &&
           !checker->network->layers[index].activation.formula;
}

// The index of the layer that gives the outputs, or -1 if that is not known.
static int find_last_layer(Checker *checker) {
    const Network *network = checker->network;
    int last = network->layer_count - 1;
    if (last < 0) {
        const Statement *input = find_setting(checker, "input");
        if (input) {
            report(checker->diagnostics, input->terms.items[0]->span, "the network has no layers");
            hint(checker->diagnostics, "add one, such as `dense 1`");
        }
        return -1;
    }
    for (; last >= 0 && network->layers[last].kind == LAYER_DROPOUT; last--) {
        report(checker->diagnostics, checker->sources[last].statement->span,
               "`dropout` at the end would zero the network's answers");
        hint(checker->diagnostics, "move it before the last layer");
    }
    return last;
}

static void check_softmax(Checker *checker, int index, int last) {
    Diagnostics *diagnostics = checker->diagnostics;
    Shape output = checker->network->layers[index].output;
    Span span = checker->sources[index].activation_span;
    if (index < last && !checker->sources[index + 1].statement->broken) {
        report(diagnostics, span, "`softmax` can only be on the last layer");
        hint(diagnostics, "use `relu` or `tanh` here");
    } else if (shape_size(output) == 1) {
        report(diagnostics, span, "`softmax` over one unit always gives 1");
        hint(diagnostics, "for two classes, use `dense 1 sigmoid` or `dense 2 softmax`");
    } else if (output.height * output.width > 1) {
        report(diagnostics, span, "`softmax` needs one unit a class, but this layer gives %s",
               shape_text(checker->arena, output));
        hint(diagnostics, "end with `dense N softmax`");
    }
}

static void describe_output(Checker *checker, int last) {
    const Layer *layers = checker->network->layers;
    Signature *signature = &checker->network->blueprint.signature;
    const Definition *activation = checker->sources[last].activation;
    signature->output_width = shape_size(layers[last].output);
    // An autoencoder gives its inputs back as values, even through a softmax.
    signature->output_kind = is_softmax(checker, last) && !signature->autoencoder ? OUTPUT_SOFTMAX
                             : is_built_in(activation, "sigmoid") || is_built_in(activation, "step")
                                 ? OUTPUT_BINARY
                                 : OUTPUT_VALUES;
    // Pooling keeps values within the range of the activation before it.
    while (last > 0 && !layer_kinds[layers[last].kind].has_activation)
        last--;
    Range range = range_of(checker->network->pool, layers[last].activation.formula);
    checker->output_activation = checker->sources[last].activation;
    signature->output_activation = layers[last].activation.name;
    signature->output_low = range.low;
    signature->output_high = range.high;
}

bool output_is_bounded(const Signature *signature) {
    return isfinite(signature->output_low) || isfinite(signature->output_high);
}

static bool check_loss_teaches(Checker *checker, const Node *term) {
    ExprPool *pool = checker->network->pool;
    const Expr *formula = checker->network->loss.formula;
    if (is_flat(pool, formula)) {
        report(checker->diagnostics, term->whole, "`%s` has no gradient", term->text);
        return hint(checker->diagnostics, "it must change smoothly with its first parameter");
    }
    // A built-in measures a distance, unless its arguments spoil that, as in huber(delta = 0).
    const double hit[] = {0, 0}, miss[] = {1e9, 0};
    if (checker->loss->built_in && term->is_call &&
        expr_evaluate(pool, formula, miss) <= expr_evaluate(pool, formula, hit))
        return report(checker->diagnostics, term->whole,
                      "with these arguments, `%s` does not grow with the error", term->text);
    return true;
}

static bool read_loss_term(Checker *checker, const Node *term, bool written) {
    Loss *loss = &checker->network->loss;
    loss->name = term->text;
    bool categorical = strcmp(term->text, "cross_entropy") == 0;
    if (term->kind == NODE_WORD && (categorical || !strcmp(term->text, "binary_cross_entropy"))) {
        loss->kind = categorical ? LOSS_CROSS_ENTROPY : LOSS_BINARY_CROSS_ENTROPY;
        return check_no_arguments(checker, term);
    }
    Definition *definition =
        written ? resolve_term(checker, term, DEFINES_LOSS) : find_built_in(checker, term->text);
    const char *spelling;
    loss->formula = definition ? read_use(checker, term, definition, &spelling) : nullptr;
    checker->loss = definition;
    return loss->formula && check_loss_teaches(checker, term);
}

static const char *default_loss(const Checker *checker, int last) {
    const Definition *activation = checker->sources[last].activation;
    return is_softmax(checker, last)            ? "cross_entropy"
           : is_built_in(activation, "sigmoid") ? "binary_cross_entropy"
           : is_built_in(activation, "step")    ? "perceptron"
                                                : "mse";
}

static void check_loss_fits(Checker *checker, const Node *term, int last) {
    const Loss *loss = &checker->network->loss;
    const char *needed = loss->kind == LOSS_CROSS_ENTROPY           ? "softmax"
                         : loss->kind == LOSS_BINARY_CROSS_ENTROPY  ? "sigmoid"
                         : is_built_in(checker->loss, "perceptron") ? "step"
                                                                    : nullptr;
    const char *fitting = default_loss(checker, last);
    if (!needed || strcmp(loss->name, fitting) == 0)
        return;
    report(checker->diagnostics, term->span, "`%s` needs the built-in `%s` on the last layer",
           loss->name, needed);
    hint(checker->diagnostics, "end with `%s`, or use `loss %s`", needed, fitting);
}

static void check_losses_are_used(Checker *checker) {
    for (int i = 0; i < checker->definition_count; i++) {
        const Definition *definition = &checker->definitions[i];
        if (definition->kind == DEFINES_LOSS && !definition->built_in && definition->formula &&
            !definition->used) {
            report(checker->diagnostics, definition->statement->terms.items[2]->span,
                   "the loss `%s` is defined, but not used", definition->name);
            hint(checker->diagnostics, "write `loss %s`, or remove the definition",
                 definition->name);
        }
    }
}

// `last` is -1 if the outputs are not known.
static void read_loss(Checker *checker, int last) {
    Network *network = checker->network;
    const Statement *statement = find_setting(checker, "loss");
    const Node *term = sole_operand(checker, statement, "loss huber(delta = 0.5)");
    bool valid = term && read_loss_term(checker, term, true);
    if (valid && last >= 0)
        check_loss_fits(checker, term, last);
    if (!statement && last >= 0)
        read_loss_term(checker, &(Node){.text = default_loss(checker, last)}, false);
    if (valid || !statement)
        check_losses_are_used(checker);

    network->blueprint.settings.perceptron = is_built_in(checker->loss, "perceptron");
    if (network->blueprint.settings.perceptron && network->layer_count == 1 &&
        network->layers[0].kind == LAYER_DENSE)
        network->loss.kind = LOSS_PERCEPTRON;
}

static void check_autoencoder(Checker *checker, int last) {
    const Signature *signature = &checker->network->blueprint.signature;
    int units = shape_size(signature->input);
    if (!is_known(signature->input) || units == signature->output_width)
        return;
    report(checker->diagnostics, checker->sources[last].statement->span,
           "the last layer gives %s, but `target input` needs %s",
           shape_text(checker->arena, checker->network->layers[last].output),
           shape_text(checker->arena, signature->input));
    hint(checker->diagnostics, "end with `dense %d`", units);
}

static void check_width(Checker *checker, Span span, int units) {
    const Signature *signature = &checker->network->blueprint.signature;
    int width = signature->output_width;
    bool is_linear = is_built_in(checker->output_activation, "linear");
    if (width == units)
        return;
    report(checker->diagnostics, span, "the last layer has %d output%s, but the target needs %d",
           width, width == 1 ? "" : "s", units);
    hint(checker->diagnostics, "end with `dense %d%s%s`", units, is_linear ? "" : " ",
         is_linear ? "" : signature->output_activation);
}

static void check_category_target(Checker *checker, Span span, int categories) {
    const Signature *signature = &checker->network->blueprint.signature;
    if (signature->output_kind == OUTPUT_SOFTMAX) {
        check_width(checker, span, categories);
    } else if (signature->output_kind == OUTPUT_BINARY && categories == 2) {
        check_width(checker, span, 1);
    } else {
        report(checker->diagnostics, span, "`%s` cannot choose among the target's %d categories",
               signature->output_activation, categories);
        hint(checker->diagnostics, "end with `dense %d softmax`", categories);
    }
}

static void check_target_columns(Checker *checker, Span span) {
    Diagnostics *diagnostics = checker->diagnostics;
    const Signature *signature = &checker->network->blueprint.signature;
    int count = signature->target_column_count, most = 0;
    for (int i = 0; i < count; i++)
        if (signature->target_columns[i].category_count > most)
            most = signature->target_columns[i].category_count;
    if (count == 1 && most > 0) {
        check_category_target(checker, span, most);
    } else if (most > 2) {
        report(diagnostics, find_setting(checker, "target")->terms.items[0]->span,
               "a column of more than two categories must be the only target");
        hint(diagnostics, "train a network for each");
    } else if (most > 0 && signature->output_kind != OUTPUT_BINARY) {
        report(diagnostics, span, "`%s` cannot give a yes or a no for each target",
               signature->output_activation);
        hint(diagnostics, "end with `dense %d sigmoid`", count);
    } else if (count == 1 && signature->output_kind == OUTPUT_SOFTMAX) {
        report(diagnostics, span, "`softmax` gives classes, but the target is a number");
        hint(diagnostics, "declare it as `category(...)`, or end with `dense 1`");
    } else {
        check_width(checker, span, count);
    }
}

void read_objective(Checker *checker) {
    Signature *signature = &checker->network->blueprint.signature;
    int last = find_last_layer(checker), errors = checker->diagnostics->count;
    for (int i = 0; i <= last; i++)
        if (is_softmax(checker, i))
            check_softmax(checker, i, last);
    bool sound = checker->diagnostics->count == errors;
    if (last >= 0 && !checker->sources[last].understood)
        last = -1;
    signature->output_low = -INFINITY;
    signature->output_high = INFINITY;
    if (last >= 0)
        describe_output(checker, last);
    read_loss(checker, last);
    if (!sound || signature->output_width == 0 || !signature->output_activation)
        return;
    if (signature->autoencoder)
        check_autoencoder(checker, last);
    if (signature->target_columns)
        check_target_columns(checker, checker->sources[last].statement->span);
}

void choose_target_scale(Checker *checker) {
    Signature *signature = &checker->network->blueprint.signature;
    const Definition *loss = checker->loss, *activation = checker->output_activation;
    bool scaled =
        signature->input_scale != SCALE_NONE &&
        (is_built_in(loss, "mse") || is_built_in(loss, "mae") || is_built_in(loss, "huber"));
    if (signature->autoencoder)
        signature->target_scale = TARGETS_LIKE_INPUTS;
    else if (scaled && is_built_in(activation, "linear"))
        signature->target_scale = TARGETS_STANDARDISED;
    else if (scaled && (is_built_in(activation, "relu") || is_built_in(activation, "softplus")))
        signature->target_scale = TARGETS_DIVIDED;
}
