#include "compiler/front/formula.h"

#include "compiler/front/arguments.h"
#include "compiler/front/definitions.h"
#include "compiler/front/spell.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Lets a function that gives a formula end in `return refused(report(...))`.
static const Expr *refused([[maybe_unused]] bool reported) { return nullptr; }

static bool fits_float(const Expr *expr) {
    return expr->op != OP_CONSTANT || fabs(expr->value) <= FLT_MAX;
}

static bool check_node(Checker *checker, const Expr *expr, Span span) {
    if (!fits_float(expr))
        return report(checker->diagnostics, span, "this gives a number that %s",
                      isnan(expr->value) ? "is undefined" : "a float cannot hold");
    if (expr->op == OP_DIVIDE && expr_is(expr->operands[1], 0))
        return report(checker->diagnostics, span, "this divides by zero");
    return true;
}

// Every node is checked, since simplification folds constants anywhere in a formula.
static const Expr *checked(Checker *checker, const Expr *formula, Span span) {
    if (!formula)
        return nullptr;
    ExprList list = expr_nodes(checker->network->pool, formula);
    if (list.count > FORMULA_NODE_LIMIT || formula->depth > FORMULA_DEPTH_LIMIT)
        return refused(report(checker->diagnostics, span,
                              "with its calls written out, a formula may have at most %d parts, "
                              "nested at most %d deep",
                              FORMULA_NODE_LIMIT, FORMULA_DEPTH_LIMIT));
    for (int i = 0; i < list.count; i++)
        if (!check_node(checker, list.nodes[i], span))
            return nullptr;
    return formula;
}

static const Expr *inline_call(Checker *checker, const Node *call, const Definition *definition,
                               const Expr *const *arguments) {
    if (checker->inlined_nodes > INLINED_NODE_LIMIT)
        return nullptr; // as has been reported
    checker->inlined_nodes += definition->node_count;
    if (checker->inlined_nodes > INLINED_NODE_LIMIT)
        return refused(report(checker->diagnostics, call->whole,
                              "a description's calls may come to at most %d parts in all",
                              INLINED_NODE_LIMIT));
    return expr_substitute(checker->network->pool, definition->formula, arguments);
}

static const Expr *translate(Checker *checker, const Node *node, const Definition *scope);

// Fills arguments[first...] from the call, and from the definition's defaults.
static bool translate_arguments(Checker *checker, const Node *call, const Definition *definition,
                                int first, const Definition *scope, const Expr **arguments) {
    const Node *given[DEFINITION_PARAMETER_LIMIT] = {};
    Words names = {definition->parameters.items + first, definition->parameters.count - first};
    int positional = definition->built_in ? variable_count(definition->kind) + 1 - first
                                          : DEFINITION_PARAMETER_LIMIT;
    if (!bind_arguments(checker, call, call->text, names, positional, given))
        return false;
    bool valid = true;
    for (int i = 0; i < names.count; i++) {
        double fallback = definition->defaults[first + i];
        const Expr **argument = &arguments[first + i];
        if (given[i])
            *argument = translate(checker, given[i], scope);
        else if (!isnan(fallback))
            *argument = expr_constant(checker->network->pool, fallback);
        else
            report(checker->diagnostics, call->whole, "`%s` needs the argument `%s`", call->text,
                   names.items[i]);
        valid = valid && *argument;
    }
    return valid;
}

// The arguments of an operator or a primitive function, which have no names.
static bool translate_operands(Checker *checker, const Node *node, int count,
                               const Definition *scope, const Expr **operands) {
    if (node->arguments.count != count)
        return report(checker->diagnostics, node->whole, "`%s` takes %d argument%s, not %d",
                      node->text, count, count == 1 ? "" : "s", node->arguments.count);
    bool valid = true;
    for (int i = 0; i < count; i++) {
        const Node *operand = node->arguments.items[i];
        if (operand->name)
            valid = report(checker->diagnostics, operand->name->span,
                           "the arguments of `%s` have no names", node->text);
        operands[i] = translate(checker, operand, scope);
        valid = valid && operands[i];
    }
    return valid;
}

static const Expr *translate_operation(Checker *checker, const Node *node,
                                       const Definition *scope) {
    static const struct {
        const char *symbol;
        Op op;
        bool swapped, negated;
    } operators[] = {
        {"+", OP_ADD, false, false},           {"-", OP_SUBTRACT, false, false},
        {"*", OP_MULTIPLY, false, false},      {"/", OP_DIVIDE, false, false},
        {"^", OP_POWER, false, false},         {"<", OP_IF_LESS, false, false},
        {">", OP_IF_LESS, true, false},        {"<=", OP_IF_LESS_EQUAL, false, false},
        {">=", OP_IF_LESS_EQUAL, true, false}, {"==", OP_IF_EQUAL, false, false},
        {"!=", OP_IF_EQUAL, false, true},
    };
    ExprPool *pool = checker->network->pool;
    const Expr *sides[2] = {expr_constant(pool, 0)}; // -x is 0 - x
    int count = node->arguments.count, row = 0;
    if (!translate_operands(checker, node, count, scope, sides + 2 - count))
        return nullptr;
    while (row + 1 < COUNT_OF(operators) && strcmp(operators[row].symbol, node->text) != 0)
        row++;
    bool swapped = operators[row].swapped, negated = operators[row].negated;
    return EXPR(pool, operators[row].op, sides[swapped], sides[!swapped],
                expr_constant(pool, !negated), expr_constant(pool, negated));
}

static void report_unknown_function(Checker *checker, const Node *call) {
    Diagnostics *diagnostics = checker->diagnostics;
    if (is_compilers_own(call->text)) {
        report(diagnostics, call->span, "`%s` cannot be part of a formula", call->text);
        hint(diagnostics, "a formula sees one unit at a time");
        return;
    }
    report(diagnostics, call->span, "unknown function `%s`", call->text);
    if (diagnostics->count > ERROR_LIMIT)
        return;
    Words functions = definition_names(checker, DEFINES_ACTIVATION);
    for (Op op = 0; op < OP_COUNT; op++)
        if (op_info[op].callable)
            ARENA_PUSH(checker->arena, functions.items, functions.count, op_info[op].name);
    suggest(diagnostics, call->text, functions);
}

static const Expr *translate_call(Checker *checker, const Node *call, const Definition *scope) {
    ExprPool *pool = checker->network->pool;
    const Expr *arguments[DEFINITION_PARAMETER_LIMIT] = {};
    Definition *definition = find_definition(checker, call->text, scope);
    if (definition)
        return use_definition(checker, definition, call) &&
                       translate_arguments(checker, call, definition, 0, scope, arguments)
                   ? inline_call(checker, call, definition, arguments)
                   : nullptr;
    if (strcmp(call->text, "if") == 0)
        return translate_operands(checker, call, 3, scope, arguments)
                   ? expr_if(pool, arguments[0], arguments[1], arguments[2])
                   : nullptr;
    for (Op op = 0; op < OP_COUNT; op++)
        if (op_info[op].callable && strcmp(op_info[op].name, call->text) == 0)
            return translate_operands(checker, call, op_info[op].arity, scope, arguments)
                       ? expr_apply(pool, op, arguments)
                       : nullptr;
    if (scope && strcmp(scope->name, call->text) == 0)
        return refused(report_recursion(checker, call));
    report_unknown_function(checker, call);
    return nullptr;
}

static const Expr *translate_word(Checker *checker, const Node *word, const Definition *scope) {
    Words variables = scope ? scope->parameters : (Words){};
    int index = find_word(variables, word->text);
    if (index >= 0)
        return expr_argument(checker->network->pool, index);
    if (!scope)
        return refused(report(checker->diagnostics, word->span, "expected a number, but found `%s`",
                              word->text));
    report(checker->diagnostics, word->span, "`%s` is not a parameter of `%s`", word->text,
           scope->name);
    return refused(suggest(checker->diagnostics, word->text, variables));
}

static const Expr *translate_any(Checker *checker, const Node *node, const Definition *scope) {
    switch (node->kind) {
    case NODE_NUMBER:
        return expr_constant(checker->network->pool, strtod(node->text, nullptr));
    case NODE_OPERATOR:
        return translate_operation(checker, node, scope);
    case NODE_WORD:
        return (node->is_call ? translate_call : translate_word)(checker, node, scope);
    default:
        return refused(report(checker->diagnostics, node->span, "expected a number, but found a %s",
                              node->kind == NODE_STRING ? "string" : "shape"));
    }
}

// Depth is checked on the way, so that no walk ever meets a formula that would overflow the stack.
static const Expr *translate(Checker *checker, const Node *node, const Definition *scope) {
    if (checker->nesting + node->depth > FORMULA_DEPTH_LIMIT)
        return refused(report(checker->diagnostics, node->whole,
                              "a formula may be nested at most %d deep", FORMULA_DEPTH_LIMIT));
    checker->nesting++;
    const Expr *expr = translate_any(checker, node, scope);
    checker->nesting--;
    if (expr && expr->depth > FORMULA_DEPTH_LIMIT)
        return checked(checker, expr, node->whole);
    return expr && check_node(checker, expr, node->whole) ? expr : nullptr;
}

const Expr *read_formula(Checker *checker, const Node *node, const Definition *scope) {
    return checked(checker, translate(checker, node, scope), node->whole);
}

bool read_constant(Checker *checker, const Node *node, double *value) {
    const Expr *constant = translate(checker, node, nullptr);
    if (constant)
        *value = constant->value;
    return constant != nullptr;
}

// Differentiating makes new constants: the slope of (-2)^x holds log(-2).
static bool check_slope(Checker *checker, const Expr *formula, const Node *term) {
    ExprPool *pool = checker->network->pool;
    ExprList list = expr_nodes(pool, expr_derivative(pool, formula, expr_argument(pool, 0)));
    for (int i = 0; i < list.count; i++)
        if (!fits_float(list.nodes[i]))
            return report(checker->diagnostics, term->whole, "the gradient of `%s` is not finite",
                          term->text);
    return true;
}

const Expr *read_use(Checker *checker, const Node *term, Definition *definition,
                     const char **text) {
    Arena *arena = checker->arena;
    const Expr *arguments[DEFINITION_PARAMETER_LIMIT] = {};
    int first = variable_count(definition->kind);
    for (int i = 0; i < first; i++)
        arguments[i] = expr_argument(checker->network->pool, i);
    if (!use_definition(checker, definition, term) ||
        !translate_arguments(checker, term, definition, first, nullptr, arguments))
        return nullptr;
    int count = definition->parameters.count;
    *text = definition->name;
    for (int i = first; i < count; i++)
        *text = arena_format(arena, "%s%s%s = %s%s", *text, i == first ? "(" : ", ",
                             definition->parameters.items[i],
                             spell_number(arena, arguments[i]->value), i + 1 == count ? ")" : "");
    const Expr *formula =
        checked(checker, inline_call(checker, term, definition, arguments), term->whole);
    return formula && check_slope(checker, formula, term) ? formula : nullptr;
}
