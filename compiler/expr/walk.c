// Passes over a formula. Each visits a shared node once, so none is exponential.
#include "compiler/expr/expr.h"

#include <stdlib.h>

static void collect(Arena *arena, const Expr *expr, unsigned char *seen, ExprList *list) {
    ARENA_PUSH(arena, list->nodes, list->count, expr);
    seen[expr->id / 8] |= 1 << expr->id % 8;
    for (int i = 0; i < op_info[expr->op].arity; i++) {
        const Expr *operand = expr->operands[i];
        if (!(seen[operand->id / 8] & 1 << operand->id % 8))
            collect(arena, operand, seen, list);
    }
}

static int compare_ids(const void *a, const void *b) {
    return (*(const Expr *const *)a)->id - (*(const Expr *const *)b)->id;
}

ExprList expr_nodes(ExprPool *pool, const Expr *expr) {
    ExprList list = {};
    unsigned char *seen = allocate(expr->id / 8 + 1, 1);
    collect(pool->arena, expr, seen, &list);
    free(seen);
    qsort(list.nodes, list.count, sizeof *list.nodes, compare_ids);
    return list;
}

int expr_position(ExprList list, const Expr *node) {
    const Expr **found = bsearch(&node, list.nodes, list.count, sizeof *list.nodes, compare_ids);
    return found ? (int)(found - list.nodes) : -1;
}

bool expr_contains(ExprPool *pool, const Expr *expr, const Expr *part) {
    return expr_position(expr_nodes(pool, expr), part) >= 0;
}

int expr_cost(ExprPool *pool, const Expr *expr) {
    ExprList list = expr_nodes(pool, expr);
    int cost = 0;
    for (int i = 0; i < list.count; i++)
        cost += op_info[list.nodes[i]->op].cost;
    return cost;
}

bool expr_never_falls(ExprPool *pool, const Expr *expr) {
    static const bool rises[OP_COUNT] = {
        [OP_CONSTANT] = true, [OP_ARGUMENT] = true, [OP_ADD] = true,     [OP_MIN] = true,
        [OP_MAX] = true,      [OP_EXP] = true,      [OP_SIGMOID] = true, [OP_SOFTPLUS] = true,
        [OP_TANH] = true,     [OP_ERF] = true};
    ExprList list = expr_nodes(pool, expr);
    for (int i = 0; i < list.count; i++)
        if (!rises[list.nodes[i]->op])
            return false;
    return true;
}

// Rebuilds the formula with `with` for `part`, and with `arguments`, if any, for its own.
static const Expr *rebuild(ExprPool *pool, const Expr *expr, const Expr *const *arguments,
                           const Expr *part, const Expr *with) {
    ExprList list = expr_nodes(pool, expr);
    const Expr **rebuilt = ARENA_NEW(pool->arena, const Expr *, list.count);
    for (int i = 0; i < list.count; i++) {
        const Expr *node = list.nodes[i], *operands[4] = {};
        for (int k = 0; k < op_info[node->op].arity; k++)
            operands[k] = rebuilt[expr_position(list, node->operands[k])];
        if (node == part)
            rebuilt[i] = with;
        else if (node->op == OP_ARGUMENT && arguments)
            rebuilt[i] = arguments[(int)node->value];
        else
            rebuilt[i] = operands[0] ? expr_apply(pool, node->op, operands) : node;
    }
    return rebuilt[list.count - 1];
}

const Expr *expr_substitute(ExprPool *pool, const Expr *expr, const Expr *const *arguments) {
    return rebuild(pool, expr, arguments, nullptr, nullptr);
}

const Expr *expr_replace(ExprPool *pool, const Expr *expr, const Expr *part, const Expr *with) {
    return rebuild(pool, expr, nullptr, part, with);
}

double expr_evaluate(ExprPool *pool, const Expr *expr, const double *arguments) {
    Arena scratch = {};
    ExprPool borrowed = *pool;
    borrowed.arena = &scratch;
    ExprList list = expr_nodes(&borrowed, expr);
    double *values = ARENA_NEW(&scratch, double, list.count);
    for (int i = 0; i < list.count; i++) {
        const Expr *node = list.nodes[i];
        double operands[4] = {};
        for (int k = 0; k < op_info[node->op].arity; k++)
            operands[k] = values[expr_position(list, node->operands[k])];
        values[i] = node->op == OP_CONSTANT   ? node->value
                    : node->op == OP_ARGUMENT ? arguments[(int)node->value]
                                              : op_compute(node->op, operands);
    }
    double result = values[list.count - 1];
    arena_free(&scratch);
    return result;
}
