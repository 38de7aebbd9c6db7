// Symbolic differentiation. Where it can, a rule speaks of the node's own value (tanh' is
// 1 - y*y), since the backward pass has that at hand.
#include "compiler/expr/expr.h"

#include <math.h>

#define ADD(a, b) EXPR(pool, OP_ADD, a, b)
#define SUBTRACT(a, b) EXPR(pool, OP_SUBTRACT, a, b)
#define MULTIPLY(a, b) EXPR(pool, OP_MULTIPLY, a, b)
#define DIVIDE(a, b) EXPR(pool, OP_DIVIDE, a, b)
#define NEGATE(a) EXPR(pool, OP_NEGATE, a)
#define NUMBER(value) expr_constant(pool, value)

// The derivative of `y`, given those of its operands.
static const Expr *chain(ExprPool *pool, const Expr *y, const Expr *const *slopes) {
    const Expr *a = y->operands[0], *b = y->operands[1], *da = slopes[0], *db = slopes[1];
    const Expr *zero = NUMBER(0), *one = NUMBER(1);
    switch (y->op) {
    case OP_ADD:
        return ADD(da, db);
    case OP_SUBTRACT:
        return SUBTRACT(da, db);
    case OP_MULTIPLY:
        return a == b ? MULTIPLY(MULTIPLY(NUMBER(2), a), da)
                      : ADD(MULTIPLY(da, b), MULTIPLY(a, db));
    case OP_DIVIDE:
        return MULTIPLY(SUBTRACT(da, MULTIPLY(y, db)), DIVIDE(one, b));
    case OP_NEGATE:
        return NEGATE(da);
    case OP_POWER:
        return ADD(MULTIPLY(MULTIPLY(b, EXPR(pool, OP_POWER, a, SUBTRACT(b, one))), da),
                   MULTIPLY(MULTIPLY(y, EXPR(pool, OP_LOG, a)), db));
    case OP_MIN:
        return EXPR(pool, OP_IF_LESS, y, b, da, db);
    case OP_MAX: // a tie goes to b, so that max(x, 0) has slope 0 at 0
        return EXPR(pool, OP_IF_LESS, b, y, da, db);
    case OP_ABS:
        return EXPR(pool, OP_IF_LESS, zero, a, da,
                    EXPR(pool, OP_IF_LESS, a, zero, NEGATE(da), zero));
    case OP_SQRT: // sqrt(max(x, 0)) is flat below 0, not 0 / 0
        return EXPR(pool, OP_IF_EQUAL, da, zero, zero, DIVIDE(MULTIPLY(NUMBER(0.5), da), y));
    case OP_EXP:
        return MULTIPLY(y, da);
    case OP_LOG:
    case OP_LOG_UNCHECKED:
        return DIVIDE(da, a);
    case OP_LOG1P:
        return DIVIDE(da, ADD(one, a));
    case OP_SIGMOID:
        return MULTIPLY(MULTIPLY(y, SUBTRACT(one, y)), da);
    case OP_SOFTPLUS:
        return MULTIPLY(EXPR(pool, OP_SIGMOID, a), da);
    case OP_TANH:
        return MULTIPLY(SUBTRACT(one, MULTIPLY(y, y)), da);
    case OP_ERF:
        return MULTIPLY(MULTIPLY(NUMBER(M_2_SQRTPI), da),
                        EXPR(pool, OP_EXP, NEGATE(MULTIPLY(a, a))));
    case OP_SIN:
        return MULTIPLY(EXPR(pool, OP_COS, a), da);
    case OP_COS:
        return NEGATE(MULTIPLY(EXPR(pool, OP_SIN, a), da));
    case OP_IF_LESS:
    case OP_IF_LESS_EQUAL:
    case OP_IF_EQUAL:
        return EXPR(pool, y->op, a, b, slopes[2], slopes[3]);
    default:
        return zero;
    }
}

const Expr *expr_derivative(ExprPool *pool, const Expr *expr, const Expr *variable) {
    ExprList list = expr_nodes(pool, expr);
    const Expr **slopes = ARENA_NEW(pool->arena, const Expr *, list.count);
    for (int i = 0; i < list.count; i++) {
        const Expr *node = list.nodes[i], *operand_slopes[4] = {};
        for (int k = 0; k < op_info[node->op].arity; k++)
            operand_slopes[k] = slopes[expr_position(list, node->operands[k])];
        slopes[i] = node == variable ? NUMBER(1) : chain(pool, node, operand_slopes);
    }
    return slopes[list.count - 1];
}
