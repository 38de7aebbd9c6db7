// Formulas as text, for comments and dumps.
#include "compiler/expr/expr.h"

constexpr int MOST_NODES_SHOWN = 80;

typedef struct {
    Arena *arena;
    const char *const *names;
    int nodes_left;
} Printer;

// `outer` is how tightly the surrounding operator binds.
static const char *print(Printer *printer, const Expr *expr, int outer) {
    static const struct {
        const char *symbol;
        int binding;
    } operators[OP_COUNT] = {
        [OP_ADD] = {"+", 1},     [OP_SUBTRACT] = {"-", 1},       [OP_MULTIPLY] = {"*", 2},
        [OP_DIVIDE] = {"/", 2},  [OP_NEGATE] = {"-", 3},         [OP_POWER] = {"^", 4},
        [OP_IF_LESS] = {"<", 0}, [OP_IF_LESS_EQUAL] = {"<=", 0}, [OP_IF_EQUAL] = {"==", 0},
    };
    Arena *arena = printer->arena;
    if (expr->op == OP_CONSTANT)
        return arena_format(arena, "%g", expr->value);
    if (expr->op == OP_ARGUMENT)
        return printer->names[(int)expr->value];
    if (printer->nodes_left-- <= 0)
        return "...";

    const char *symbol = operators[expr->op].symbol, *parts[4] = {"", "", "", ""};
    int binding = operators[expr->op].binding, arity = op_info[expr->op].arity;
    for (int i = 0; i < arity; i++)
        parts[i] = print(printer, expr->operands[i], binding ? binding + i : 0);
    if (expr_is_choice(expr))
        return arena_format(arena, "if(%s %s %s, %s, %s)", parts[0], symbol, parts[1], parts[2],
                            parts[3]);
    if (!symbol) {
        for (int i = 1; i < arity; i++)
            parts[0] = arena_format(arena, "%s, %s", parts[0], parts[i]);
        return arena_format(arena, "%s(%s)", op_info[expr->op].name, parts[0]);
    }
    const char *text = arity == 1 ? arena_format(arena, "-%s", parts[0])
                                  : arena_format(arena, "%s %s %s", parts[0], symbol, parts[1]);
    return binding < outer ? arena_format(arena, "(%s)", text) : text;
}

const char *expr_text(Arena *arena, const Expr *expr, const char *const *names) {
    return print(&(Printer){arena, names, MOST_NODES_SHOWN}, expr, 0);
}
