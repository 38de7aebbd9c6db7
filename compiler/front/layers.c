// What all layers share: labels, activations, the flow of shapes, and the limits on size.
#include "compiler/front/definitions.h"
#include "compiler/front/formula.h"
#include "compiler/front/kinds.h"
#include "compiler/front/shape.h"

#include <string.h>

void list_layer_keywords(Arena *arena, Words *words) {
    for (int i = 0; i < layer_kind_count; i++)
        ARENA_PUSH(arena, words->items, words->count, layer_kinds[i].keyword);
}

// Null for a statement that could not be made out.
static const Kind *kind_of(const Statement *statement) {
    for (int i = 0; i < layer_kind_count; i++)
        if (strcmp(layer_kinds[i].keyword, keyword_of(statement)) == 0)
            return &layer_kinds[i];
    return nullptr;
}

static int find_label(const Network *network, const char *label) {
    for (int i = 0; i < network->layer_count; i++)
        if (network->layers[i].label && strcmp(network->layers[i].label, label) == 0)
            return i;
    return -1;
}

// The user's labels come first, so that layer1, layer2, ... can step around them.
static void assign_labels(Checker *checker) {
    Network *network = checker->network;
    for (int i = 0; i < network->layer_count; i++) {
        const Node *label = checker->sources[i].statement->label;
        if (label && find_label(network, label->text) >= 0)
            report(checker->diagnostics, label->span, "two layers have the label `%s`",
                   label->text);
        else if (label)
            check_plain_name(checker, label, "a label");
        network->layers[i].label = label ? label->text : nullptr;
    }
    for (int i = 0, number = 0; i < network->layer_count; i++) {
        const Kind *kind = kind_of(checker->sources[i].statement);
        while (kind && kind->has_parameters && !network->layers[i].label) {
            const char *label = arena_format(checker->arena, "layer%d", ++number);
            network->layers[i].label = find_label(network, label) < 0 ? label : nullptr;
        }
    }
}

// Sets draft->value to the index of the earlier layer that the operand names.
static bool read_label_operand(Draft *draft) {
    Checker *checker = draft->checker;
    const Node *operand = draft->operand;
    int own = (int)(draft->layer - checker->network->layers);
    int index = operand->kind == NODE_WORD ? find_label(checker->network, operand->text) : -1;
    draft->value = index;
    if (index >= own)
        return report(checker->diagnostics, operand->span, "`%s` is not an earlier layer",
                      operand->text);
    if (index >= 0)
        return true;
    Words labels = {};
    for (int i = 0; i < own; i++)
        if (checker->sources[i].statement->label)
            ARENA_PUSH(checker->arena, labels.items, labels.count,
                       checker->network->layers[i].label);
    report(checker->diagnostics, operand->span, "no layer has the label `%s`", operand->text);
    suggest(checker->diagnostics, operand->text, labels);
    return hint(checker->diagnostics, "label an earlier layer, as in `skip: dense 64 relu`");
}

static bool read_operand(Draft *draft, const Kind *kind) {
    Checker *checker = draft->checker;
    const Node *operand = draft->operand;
    if (kind->values && operand->kind == NODE_WORD) {
        report(checker->diagnostics, operand->span, "expected %s, but found `%s`", kind->operand,
               operand->text);
        return hint(checker->diagnostics, "write it like `%s`", kind->example);
    }
    bool valid = kind->values
                     ? read_value(checker, operand, kind->operand, kind->values, &draft->value)
                     : read_label_operand(draft);
    static const Slot no_slots[] = {{0}};
    return read_arguments(checker, operand, kind->keyword, kind->slots ? kind->slots : no_slots,
                          draft->arguments) &&
           valid;
}

// Returns its fixed spelling, which is empty for `linear`; or null after an error.
static const char *read_activation(Checker *checker, const Node *term, Layer *layer,
                                   LayerSource *source) {
    source->activation_span = term ? term->whole : source->statement->span;
    if (term && term->kind == NODE_WORD && strcmp(term->text, "softmax") == 0) {
        layer->activation = (Activation){"softmax", nullptr};
        return check_no_arguments(checker, term) ? " softmax" : nullptr;
    }
    Definition *definition =
        term ? resolve_term(checker, term, DEFINES_ACTIVATION) : find_built_in(checker, "linear");
    const char *text = nullptr;
    const Expr *formula =
        definition ? read_use(checker, term ? term : &(Node){}, definition, &text) : nullptr;
    if (!formula)
        return nullptr;
    source->activation = definition;
    layer->activation = (Activation){definition->name, formula};
    if (is_built_in(definition, "linear"))
        return "";
    return arena_format(checker->arena, " %s%s", text, spell_definitions(checker, definition));
}

static bool check_size(Checker *checker, const Layer *layer, Span span) {
    if (shape_units(layer->output) > UNIT_LIMIT)
        return report(checker->diagnostics, span,
                      "this layer gives %s, but a layer may have at most %d outputs",
                      shape_text(checker->arena, layer->output), UNIT_LIMIT);
    double total = 0, before = 0;
    for (int i = 0; i < checker->parameter_count; i++) {
        const Parameter *parameter = &checker->parameters[i];
        double size = 1;
        for (int k = 0; k < parameter->rank; k++)
            size *= parameter->shape[k];
        total += size;
        before += parameter->layer == layer->label ? 0 : size;
    }
    if (total > PARAMETER_LIMIT && before <= PARAMETER_LIMIT)
        return report(checker->diagnostics, span,
                      "this layer brings the network to %.0f parameters, and the most is %d", total,
                      PARAMETER_LIMIT);
    return true;
}

// Leaves the layer's output unknown if it cannot be worked out.
static void read_layer(Checker *checker, Layer *layer, LayerSource *source) {
    const Statement *statement = source->statement;
    const Kind *kind = kind_of(statement);
    int operands = kind && kind->operand;
    if (!kind || !check_operands(checker, statement, operands, operands + kind->has_activation,
                                 kind->example))
        return;
    Nodes terms = statement->terms;
    layer->kind = (LayerKind)(kind - layer_kinds);
    Draft draft = {checker, layer, .operand = terms.items[operands]};
    bool valid = !operands || read_operand(&draft, kind);
    const Node *term = terms.count > operands + 1 ? terms.items[operands + 1] : nullptr;
    const char *activation = read_activation(checker, term, layer, source);
    source->understood = valid && activation;

    // A dense layer's output is known whatever comes in, so the checks can go on from there.
    if (!is_known(layer->input) && layer->kind == LAYER_DENSE)
        layer->input = (Shape){1, 1, 1, 1};
    if (valid && is_known(layer->input) && kind->build(&draft) &&
        check_size(checker, layer, statement->span))
        layer->text =
            arena_format(checker->arena, "%s%s", layer->text, activation ? activation : "");
    else
        layer->output = (Shape){};
}

void read_layers(Checker *checker) {
    Network *network = checker->network;
    network->layer_count = checker->source_count;
    network->layers = ARENA_NEW(checker->arena, Layer, network->layer_count);
    assign_labels(checker);
    for (int i = 0; i < network->layer_count; i++) {
        Layer *layer = &network->layers[i];
        layer->input = i ? layer[-1].output : network->blueprint.signature.input;
        layer->weight = layer->bias = layer->running_mean = layer->running_var = NO_PARAMETER;
        read_layer(checker, layer, &checker->sources[i]);
    }
    network->blueprint.parameters = checker->parameters;
    network->blueprint.parameter_count = checker->parameter_count;
}

const char *spell_architecture(Arena *arena, const Network *network) {
    const char **lines = ARENA_NEW(arena, const char *, network->layer_count + 1);
    lines[0] =
        arena_format(arena, "input %s\n", shape_text(arena, network->blueprint.signature.input));
    size_t length = strlen(lines[0]);
    for (int i = 0; i < network->layer_count; i++) {
        const Layer *layer = &network->layers[i];
        // How much is dropped matters only in training.
        const char *text = layer->kind == LAYER_DROPOUT ? "dropout" : layer->text;
        lines[i + 1] = layer->label ? arena_format(arena, "%s: %s\n", layer->label, text)
                                    : arena_format(arena, "%s\n", text);
        length += strlen(lines[i + 1]);
    }
    char *architecture = arena_allocate(arena, length + 1, 1), *end = architecture;
    for (int i = 0; i <= network->layer_count; i++)
        end = stpcpy(end, lines[i]);
    return architecture;
}
