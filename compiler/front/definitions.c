#include "compiler/front/definitions.h"

#include "compiler/front/arguments.h"
#include "compiler/front/formula.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const kind_names[] = {"activation", "loss"};
static const char *const kind_examples[] = {"define activation square(x) = x^2",
                                            "define loss cubic(y, t) = abs(y - t)^3"};

// These see a whole row, so no formula can stand for them.
static const struct {
    const char *name;
    DefinitionKind kind;
} compilers_own[] = {{"softmax", DEFINES_ACTIVATION},
                     {"cross_entropy", DEFINES_LOSS},
                     {"binary_cross_entropy", DEFINES_LOSS}};

bool is_compilers_own(const char *name) {
    for (int i = 0; i < COUNT_OF(compilers_own); i++)
        if (strcmp(compilers_own[i].name, name) == 0)
            return true;
    return false;
}

bool is_built_in(const Definition *definition, const char *name) {
    return definition && definition->built_in && strcmp(definition->name, name) == 0;
}

Definition *find_definition(const Checker *checker, const char *name, const Definition *scope) {
    for (int i = checker->definition_count - 1; i >= 0; i--) {
        Definition *definition = &checker->definitions[i];
        bool visible = definition != scope && (definition->built_in || !scope || !scope->built_in);
        if (visible && strcmp(definition->name, name) == 0)
            return definition;
    }
    return nullptr;
}

Definition *find_built_in(const Checker *checker, const char *name) {
    return find_definition(checker, name, &(Definition){.built_in = true});
}

Words definition_names(Checker *checker, DefinitionKind kind) {
    Words names = {};
    for (int i = 0; i < checker->definition_count; i++)
        if (checker->definitions[i].kind == kind)
            ARENA_PUSH(checker->arena, names.items, names.count, checker->definitions[i].name);
    for (int i = 0; i < COUNT_OF(compilers_own); i++)
        if (compilers_own[i].kind == kind)
            ARENA_PUSH(checker->arena, names.items, names.count, compilers_own[i].name);
    return names;
}

// A user's loss called `swish` must not hide a later release's activation of that name.
Definition *resolve_term(Checker *checker, const Node *term, DefinitionKind kind) {
    for (int i = checker->definition_count - 1; i >= 0 && term->kind == NODE_WORD; i--) {
        Definition *definition = &checker->definitions[i];
        bool faulty = definition->state == READ && !definition->formula;
        if ((definition->kind == kind || faulty) && strcmp(definition->name, term->text) == 0)
            return definition;
    }
    report(checker->diagnostics, term->span, "unknown %s `%s`", kind_names[kind], term->text);
    suggest(checker->diagnostics, term->text, definition_names(checker, kind));
    return nullptr;
}

static bool check_new_name(Checker *checker, const Node *name) {
    const Definition *earlier = find_definition(checker, name->text, nullptr);
    if (earlier && !earlier->built_in)
        return report(checker->diagnostics, name->span, "`%s` is defined twice", name->text);
    if (is_compilers_own(name->text)) {
        report(checker->diagnostics, name->span, "`%s` is the compiler's own", name->text);
        return hint(checker->diagnostics, "choose another name");
    }
    return true;
}

void declare_definition(Checker *checker, const Statement *statement, bool built_in) {
    static const Domain kinds = {.words = {"activation", "loss"}};
    if (statement->terms.count < 2)
        return;
    // `define mish(x) = ...` is a syntax error, but its name is plain to see.
    const Node *name = statement->terms.items[statement->terms.count > 2 ? 2 : 1];
    double kind = DEFINES_ACTIVATION;
    bool valid =
        !statement->broken &&
        read_value(checker, statement->terms.items[1], "a definition's kind", &kinds, &kind) &&
        check_plain_name(checker, name, "a definition's name");
    if (check_new_name(checker, name))
        ARENA_PUSH(checker->arena, checker->definitions, checker->definition_count,
                   (Definition){.kind = (DefinitionKind)kind,
                                .name = name->text,
                                .statement = statement,
                                .built_in = built_in,
                                .state = valid ? UNREAD : READ});
}

// A parameter is `x` or `slope = 0.01`.
static bool read_parameter(Checker *checker, Definition *definition, const Node *parameter) {
    Diagnostics *diagnostics = checker->diagnostics;
    const Node *name = parameter->name ? parameter->name : parameter;
    Words *names = &definition->parameters;
    if (name->kind != NODE_WORD || name->is_call)
        return report(diagnostics, name->whole, "expected a parameter's name");
    if (find_word(*names, name->text) >= 0)
        return report(diagnostics, name->span, "there are two parameters `%s`", name->text);
    if (parameter->name && names->count < variable_count(definition->kind))
        return report(diagnostics, parameter->whole,
                      "`%s` comes from the network, so it takes no default", name->text);
    double *fallback = &definition->defaults[names->count];
    *fallback = NAN;
    ARENA_PUSH(checker->arena, names->items, names->count, name->text);
    return check_plain_name(checker, name, "a parameter's name") &&
           (!parameter->name || read_constant(checker, parameter, fallback));
}

static bool read_parameters(Checker *checker, Definition *definition) {
    const Node *head = definition->statement->terms.items[2];
    int count = head->arguments.count;
    if (count < variable_count(definition->kind)) {
        report(checker->diagnostics, head->whole, "%s",
               definition->kind == DEFINES_LOSS
                   ? "a loss takes the output and the target as its first parameters"
                   : "an activation takes its input as its first parameter");
        return hint(checker->diagnostics, "write it like `%s`", kind_examples[definition->kind]);
    }
    if (count > DEFINITION_PARAMETER_LIMIT)
        return report(checker->diagnostics, head->whole,
                      "a definition may have at most %d parameters", DEFINITION_PARAMETER_LIMIT);
    definition->defaults = ARENA_NEW(checker->arena, double, count);
    bool valid = true;
    for (int i = 0; i < count; i++)
        valid &= read_parameter(checker, definition, head->arguments.items[i]);
    return valid;
}

static void read_definition(Checker *checker, Definition *definition) {
    if (definition->state != UNREAD)
        return;
    definition->state = BEING_READ;
    if (read_parameters(checker, definition))
        definition->formula = read_formula(checker, definition->statement->body, definition);
    if (definition->formula)
        definition->node_count = expr_nodes(checker->network->pool, definition->formula).count;
    definition->state = READ;
}

void read_definitions(Checker *checker) {
    for (int i = 0; i < checker->definition_count; i++)
        read_definition(checker, &checker->definitions[i]);
}

bool report_recursion(Checker *checker, const Node *call) {
    return report(checker->diagnostics, call->span, "`%s` is defined in terms of itself",
                  call->text);
}

bool use_definition(Checker *checker, Definition *definition, const Node *call) {
    if (definition->state == BEING_READ)
        return report_recursion(checker, call);
    definition->used = true;
    read_definition(checker, definition);
    return definition->formula != nullptr;
}

// Appends each of the user's definitions that the expression calls, unless it is listed already.
static void list_callees(const Checker *checker, const Node *node, const Definition *scope,
                         const Definition **list, int *count) {
    const Definition *callee =
        node->is_call ? find_definition(checker, node->text, scope) : nullptr;
    bool is_new = callee && !callee->built_in;
    for (int i = 0; i < *count && is_new; i++)
        is_new = list[i] != callee;
    if (is_new)
        list[(*count)++] = callee;
    for (int i = 0; i < node->arguments.count; i++)
        list_callees(checker, node->arguments.items[i], scope, list, count);
}

// From the tree, not the formula, so that a better simplifier changes no model's architecture.
static const char *spell_with_callees(Checker *checker, const Definition *definition) {
    const Definition **list =
        ARENA_NEW(checker->arena, const Definition *, checker->definition_count);
    int count = 0;
    list[count++] = definition;
    char *bytes = nullptr;
    size_t length = 0;
    FILE *stream = open_memstream(&bytes, &length);
    if (!stream)
        out_of_memory();
    for (int i = 0; i < count; i++) {
        fputs(i ? "; " : " where ", stream);
        node_spell(list[i]->statement->terms.items[2], stream);
        fputs(" = ", stream);
        node_spell(list[i]->statement->body, stream);
        list_callees(checker, list[i]->statement->body, list[i], list, &count);
    }
    if (fclose(stream) != 0)
        out_of_memory();
    const char *text = arena_text(checker->arena, bytes, length);
    free(bytes);
    return text;
}

const char *spell_definitions(Checker *checker, Definition *definition) {
    if (!definition->spelling)
        definition->spelling = definition->built_in ? "" : spell_with_callees(checker, definition);
    return definition->spelling;
}
