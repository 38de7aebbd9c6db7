// Building formulas: sharing, constant folding and algebraic simplification.
#include "compiler/expr/expr.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

constexpr int LARGEST_UNROLLED_POWER = 64;

const OpInfo op_info[OP_COUNT] = {
    [OP_CONSTANT] = {"constant", 0, false, 0},
    [OP_ARGUMENT] = {"argument", 0, false, 0},
    [OP_ADD] = {"add", 2, false, 1},
    [OP_SUBTRACT] = {"sub", 2, false, 1},
    [OP_MULTIPLY] = {"mul", 2, false, 1},
    [OP_DIVIDE] = {"div", 2, false, 6},
    [OP_NEGATE] = {"neg", 1, false, 1},
    [OP_POWER] = {"pow", 2, false, 50},
    [OP_MIN] = {"min", 2, true, 1},
    [OP_MAX] = {"max", 2, true, 1},
    [OP_ABS] = {"abs", 1, true, 1},
    [OP_SQRT] = {"sqrt", 1, true, 8},
    [OP_EXP] = {"exp", 1, true, 16},
    [OP_LOG] = {"log", 1, true, 24},
    [OP_LOG_UNCHECKED] = {"log_unchecked", 1, false, 16},
    [OP_LOG1P] = {"log1p", 1, true, 32},
    [OP_SIGMOID] = {"sigmoid", 1, false, 24},
    [OP_SOFTPLUS] = {"softplus", 1, false, 28},
    [OP_TANH] = {"tanh", 1, true, 18},
    [OP_ERF] = {"erf", 1, true, 22},
    [OP_SIN] = {"sin", 1, true, 20},
    [OP_COS] = {"cos", 1, true, 20},
    [OP_IF_LESS] = {"if_less", 4, false, 2},
    [OP_IF_LESS_EQUAL] = {"if_less_equal", 4, false, 2},
    [OP_IF_EQUAL] = {"if_equal", 4, false, 2},
    [OP_PACK_HALVES] = {"pack_halves", 2, false, 3},
    [OP_PACK_BYTES] = {"pack_bytes", 4, false, 18},
};

static uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static const Expr **slot_for(const ExprPool *pool, const Expr *wanted) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15u;
    uint64_t hash = bits_of(wanted->value) + wanted->op;
    for (int i = 0; i < COUNT_OF(wanted->operands) && wanted->operands[i]; i++)
        hash = hash * golden_ratio + (uint64_t)wanted->operands[i]->id;
    for (size_t at = ((hash ^ hash >> 32) * golden_ratio) >> 32;; at++) {
        const Expr **slot = &pool->table[at & (size_t)(pool->capacity - 1)];
        if (!*slot ||
            ((*slot)->op == wanted->op && bits_of((*slot)->value) == bits_of(wanted->value) &&
             memcmp((*slot)->operands, wanted->operands, sizeof wanted->operands) == 0))
            return slot;
    }
}

static void grow(ExprPool *pool) {
    ExprPool old = *pool;
    pool->capacity = old.capacity ? 2 * old.capacity : 256;
    pool->table = ARENA_NEW(pool->arena, const Expr *, pool->capacity);
    for (int i = 0; i < old.capacity; i++)
        if (old.table[i])
            *slot_for(pool, old.table[i]) = old.table[i];
}

static const Expr *intern(ExprPool *pool, Expr wanted) {
    if (2 * pool->count >= pool->capacity)
        grow(pool);
    const Expr **slot = slot_for(pool, &wanted);
    if (!*slot) {
        wanted.id = pool->count++;
        *slot = arena_copy(pool->arena, &wanted, 1, sizeof wanted);
    }
    return *slot;
}

const Expr *expr_constant(ExprPool *pool, double value) {
    return intern(pool, (Expr){.op = OP_CONSTANT, .value = value == 0 ? 0 : value});
}

const Expr *expr_argument(ExprPool *pool, int number) {
    return intern(pool, (Expr){.op = OP_ARGUMENT, .value = number});
}

bool expr_is(const Expr *expr, double value) {
    return expr->op == OP_CONSTANT && expr->value == value;
}

double op_compute(Op op, const double x[4]) {
    static double (*const functions[OP_COUNT])(double) = {
        [OP_ABS] = fabs,    [OP_SQRT] = sqrt,         [OP_EXP] = exp, [OP_LOG] = log,
        [OP_LOG1P] = log1p, [OP_TANH] = tanh,         [OP_ERF] = erf, [OP_SIN] = sin,
        [OP_COS] = cos,     [OP_LOG_UNCHECKED] = log,
    };
    switch (op) {
    case OP_ADD:
        return x[0] + x[1];
    case OP_SUBTRACT:
        return x[0] - x[1];
    case OP_MULTIPLY:
        return x[0] * x[1];
    case OP_DIVIDE:
        return x[0] / x[1];
    case OP_NEGATE:
        return -x[0];
    case OP_POWER:
        return pow(x[0], x[1]);
    case OP_MIN:
        return x[1] < x[0] ? x[1] : x[0];
    case OP_MAX:
        return x[1] > x[0] ? x[1] : x[0];
    case OP_SIGMOID:
        return 1 / (1 + exp(-x[0]));
    case OP_SOFTPLUS:
        return fmax(x[0], 0) + log1p(exp(-fabs(x[0])));
    case OP_IF_LESS:
        return x[0] < x[1] ? x[2] : x[3];
    case OP_IF_LESS_EQUAL:
        return x[0] <= x[1] ? x[2] : x[3];
    case OP_IF_EQUAL:
        return x[0] == x[1] ? x[2] : x[3];
    default:
        return functions[op](x[0]);
    }
}

// x^5 is x * (x*x) * (x*x): exact for a negative x, and far cheaper than exp(5 log x).
static const Expr *simplify_power(ExprPool *pool, const Expr *base, double exponent) {
    if (exponent == 0.5)
        return EXPR(pool, OP_SQRT, base);
    if (exponent != floor(exponent) || fabs(exponent) > LARGEST_UNROLLED_POWER)
        return nullptr;
    const Expr *one = expr_constant(pool, 1), *product = one;
    for (int rest = (int)fabs(exponent); rest; rest /= 2) {
        if (rest % 2)
            product = EXPR(pool, OP_MULTIPLY, product, base);
        base = EXPR(pool, OP_MULTIPLY, base, base);
    }
    return exponent < 0 ? EXPR(pool, OP_DIVIDE, one, product) : product;
}

static const Expr *simplify_product(ExprPool *pool, const Expr *a, const Expr *b) {
    if (b->op == OP_CONSTANT)
        return EXPR(pool, OP_MULTIPLY, b, a);
    if (expr_is(a, 0))
        return a;
    if (expr_is(a, 1))
        return b;
    if (expr_is(a, -1))
        return EXPR(pool, OP_NEGATE, b);
    if (a->op == OP_CONSTANT && b->op == OP_MULTIPLY && b->operands[0]->op == OP_CONSTANT)
        return EXPR(pool, OP_MULTIPLY, EXPR(pool, OP_MULTIPLY, a, b->operands[0]), b->operands[1]);
    for (int turn = 0; turn < 2; turn++) {
        const Expr *factor = turn ? b : a, *other = turn ? a : b;
        const Expr *const *parts = factor->operands;
        if (factor->op == OP_NEGATE)
            return EXPR(pool, OP_NEGATE, EXPR(pool, OP_MULTIPLY, parts[0], other));
        // g * (x > 0 ? 1 : 0), the slope of a rectifier, is (x > 0 ? g : 0).
        if (expr_is_choice(factor) && parts[2]->op == OP_CONSTANT && parts[3]->op == OP_CONSTANT)
            return EXPR(pool, factor->op, parts[0], parts[1],
                        EXPR(pool, OP_MULTIPLY, parts[2], other),
                        EXPR(pool, OP_MULTIPLY, parts[3], other));
    }
    return nullptr;
}

static const Expr *simplify_quotient(ExprPool *pool, const Expr *a, const Expr *b) {
    if (b->op == OP_CONSTANT && isnormal((float)(1 / b->value)))
        return EXPR(pool, OP_MULTIPLY, expr_constant(pool, 1 / b->value), a);
    for (int turn = 0; turn < 2 && b->op == OP_ADD; turn++) {
        const Expr *power = b->operands[turn];
        if (power->op == OP_EXP && expr_is(b->operands[!turn], 1) && !expr_contains(pool, a, power))
            return EXPR(pool, OP_MULTIPLY, a,
                        EXPR(pool, OP_SIGMOID, EXPR(pool, OP_NEGATE, power->operands[0])));
    }
    return expr_is(a, 0) ? a : nullptr;
}

// Null if no rule applies.
static const Expr *simplify(ExprPool *pool, Op op, const Expr *const *operands) {
    const Expr *a = operands[0], *b = operands[1];
    switch (op) {
    case OP_ADD:
        if (b->op == OP_NEGATE)
            return EXPR(pool, OP_SUBTRACT, a, b->operands[0]);
        return expr_is(a, 0) ? b : expr_is(b, 0) ? a : nullptr;
    case OP_SUBTRACT:
        if (b->op == OP_NEGATE)
            return EXPR(pool, OP_ADD, a, b->operands[0]);
        return expr_is(b, 0) ? a : expr_is(a, 0) ? EXPR(pool, OP_NEGATE, b) : nullptr;
    case OP_MULTIPLY:
        return simplify_product(pool, a, b);
    case OP_DIVIDE:
        return simplify_quotient(pool, a, b);
    case OP_NEGATE:
        return a->op == OP_NEGATE ? a->operands[0] : nullptr;
    case OP_LOG1P:
        return a->op == OP_EXP ? EXPR(pool, OP_SOFTPLUS, a->operands[0]) : nullptr;
    case OP_POWER:
        return b->op == OP_CONSTANT ? simplify_power(pool, a, b->value) : nullptr;
    case OP_IF_LESS:
    case OP_IF_LESS_EQUAL:
    case OP_IF_EQUAL:
        if (a->op == OP_CONSTANT && b->op == OP_CONSTANT)
            return operands[(int)op_compute(op, (double[]){a->value, b->value, 2, 3})];
        return operands[2] == operands[3] ? operands[2] : nullptr;
    default:
        return nullptr;
    }
}

const Expr *expr_apply(ExprPool *pool, Op op, const Expr *const *operands) {
    Expr wanted = {.op = op};
    double values[4] = {};
    bool constant = true;
    for (int i = 0; i < op_info[op].arity; i++) {
        wanted.operands[i] = operands[i];
        values[i] = operands[i]->value;
        constant = constant && operands[i]->op == OP_CONSTANT;
        if (operands[i]->depth >= wanted.depth)
            wanted.depth = operands[i]->depth + 1;
    }
    if (constant)
        return expr_constant(pool, op_compute(op, values));
    const Expr *simpler = simplify(pool, op, wanted.operands);
    return simpler ? simpler : intern(pool, wanted);
}

const Expr *expr_if(ExprPool *pool, const Expr *condition, const Expr *then,
                    const Expr *otherwise) {
    const Expr *const *parts = condition->operands;
    if (expr_is_choice(condition) && parts[2]->op == OP_CONSTANT && parts[3]->op == OP_CONSTANT)
        return EXPR(pool, condition->op, parts[0], parts[1],
                    expr_if(pool, parts[2], then, otherwise),
                    expr_if(pool, parts[3], then, otherwise));
    return EXPR(pool, OP_IF_EQUAL, condition, expr_constant(pool, 0), otherwise, then);
}
