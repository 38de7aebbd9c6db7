// Formulas. Equal formulas are the same pointer, and each is simplified as it is built.
#ifndef COMPILER_EXPR_EXPR_H
#define COMPILER_EXPR_EXPR_H

#include "runtime/support/memory.h"

typedef enum {
    OP_CONSTANT,
    OP_ARGUMENT, // number `value` of a definition's variables, or of a step's operands
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_NEGATE,
    OP_POWER,
    OP_MIN,
    OP_MAX,
    OP_ABS,
    OP_SQRT,
    OP_EXP,
    OP_LOG,
    OP_LOG_UNCHECKED, // of a positive, finite and normal float
    OP_LOG1P,
    OP_SIGMOID,  // found in formulas, since its slope is so cheap
    OP_SOFTPLUS, // likewise, since it needs no general logarithm
    OP_TANH,
    OP_ERF,
    OP_SIN,
    OP_COS,
    OP_IF_LESS, // (a, b, then, else), like the next two
    OP_IF_LESS_EQUAL,
    OP_IF_EQUAL,
    OP_PACK_HALVES, // two bf16 in one lane's bits
    OP_PACK_BYTES,  // four whole numbers from 0 to 127 in one lane's bits
    OP_COUNT
} Op;

typedef struct {
    const char *name; // vec_NAME computes it
    int arity;
    bool callable; // by that name, in a description
    int cost;      // roughly, in vector instructions
} OpInfo;

extern const OpInfo op_info[OP_COUNT];

double op_compute(Op op, const double x[4]);

typedef struct Expr {
    Op op;
    const struct Expr *operands[4];
    double value;
    int id;    // counts from 0, and is greater than any operand's
    int depth; // of the tree under it
} Expr;

typedef struct {
    Arena *arena;
    const Expr **table;
    int capacity, count;
} ExprPool; // `ExprPool pool = {.arena = arena}` is an empty one

const Expr *expr_constant(ExprPool *pool, double value);
const Expr *expr_argument(ExprPool *pool, int number);
const Expr *expr_apply(ExprPool *pool, Op op, const Expr *const *operands);
#define EXPR(pool, op, ...) expr_apply(pool, op, (const Expr *[4]){__VA_ARGS__})

// `then` where the condition is not 0. A comparison as a value is EXPR(OP_IF_LESS, a, b, 1, 0).
const Expr *expr_if(ExprPool *pool, const Expr *condition, const Expr *then, const Expr *otherwise);

static inline bool expr_is_choice(const Expr *expr) {
    return expr->op >= OP_IF_LESS && expr->op <= OP_IF_EQUAL;
}
bool expr_is(const Expr *expr, double value);

// The distinct nodes of a formula, each after its operands. It lives in the pool's arena.
typedef struct {
    const Expr **nodes;
    int count;
} ExprList;

ExprList expr_nodes(ExprPool *pool, const Expr *expr);
int expr_position(ExprList list, const Expr *node); // -1 if it is not there
int expr_cost(ExprPool *pool, const Expr *expr);
bool expr_contains(ExprPool *pool, const Expr *expr, const Expr *part);

// True only if the formula is sure never to fall as its arguments rise.
bool expr_never_falls(ExprPool *pool, const Expr *expr);

// Puts arguments[n] for each argument n.
const Expr *expr_substitute(ExprPool *pool, const Expr *expr, const Expr *const *arguments);
const Expr *expr_replace(ExprPool *pool, const Expr *expr, const Expr *part, const Expr *with);
const Expr *expr_derivative(ExprPool *pool, const Expr *expr, const Expr *variable);
double expr_evaluate(ExprPool *pool, const Expr *expr, const double *arguments);

// As a person would write it, with names[n] for argument n. A very long formula is cut short.
const char *expr_text(Arena *arena, const Expr *expr, const char *const *names);

#endif
