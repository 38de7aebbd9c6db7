#include "compiler/expr/expr.h"
#include "tests/support/sandbox.h"

#include <math.h>

static ExprPool pool = {.arena = &test_arena};

#define X expr_argument(&pool, 0)
#define Y expr_argument(&pool, 1)
#define NUMBER(value) expr_constant(&pool, value)
#define APPLY(op, ...) EXPR(&pool, op, __VA_ARGS__)

static void assert_reads(const Expr *expr, const char *expected) {
    const char *text = expr_text(&test_arena, expr, (const char *[]){"x", "y"});
    cr_assert(strcmp(text, expected) == 0, "%s is not %s", text, expected);
}

Test(expr, equal_formulas_are_one_node) {
    cr_assert(APPLY(OP_EXP, APPLY(OP_ADD, X, Y)) == APPLY(OP_EXP, APPLY(OP_ADD, X, Y)));
    cr_assert(APPLY(OP_SUBTRACT, X, Y) != APPLY(OP_SUBTRACT, Y, X));
}

Test(expr, formulas_are_simplified_as_they_are_built) {
    assert_reads(APPLY(OP_ADD, APPLY(OP_MULTIPLY, X, NUMBER(1)), APPLY(OP_NEGATE, Y)), "x - y");
    assert_reads(APPLY(OP_DIVIDE, APPLY(OP_MULTIPLY, X, NUMBER(3)), NUMBER(2)), "1.5 * x");
    assert_reads(APPLY(OP_POWER, X, NUMBER(-3)), "1 / (x * (x * x))");
    assert_reads(APPLY(OP_SQRT, APPLY(OP_MAX, NUMBER(4), NUMBER(9))), "3");
    const Expr *is_less = APPLY(OP_IF_LESS, X, Y, NUMBER(1), NUMBER(0));
    assert_reads(expr_if(&pool, is_less, Y, X), "if(x < y, y, x)");
}

Test(expr, a_softplus_is_found_and_cannot_overflow) {
    const Expr *softplus = APPLY(OP_LOG1P, APPLY(OP_EXP, X));
    assert_reads(expr_derivative(&pool, softplus, X), "sigmoid(x)");
    cr_assert(eq(dbl, expr_evaluate(&pool, softplus, &(double){1000}), 1000));
}

Test(expr, slopes_speak_of_the_output) {
    const Expr *outputs[] = {
        APPLY(OP_TANH, X), APPLY(OP_MAX, X, NUMBER(0)),
        APPLY(OP_DIVIDE, NUMBER(1), APPLY(OP_ADD, APPLY(OP_EXP, APPLY(OP_NEGATE, X)), NUMBER(1)))};
    const char *slopes[] = {"1 - y * y", "if(0 < y, 1, 0)", "y * (1 - y)"};
    for (int i = 0; i < COUNT_OF(outputs); i++)
        assert_reads(expr_replace(&pool, expr_derivative(&pool, outputs[i], X), outputs[i], Y),
                     slopes[i]);
}

Test(expr, every_operation_has_the_derivative_that_finite_differences_give) {
    const Expr *operands[] = {APPLY(OP_MULTIPLY, X, X), APPLY(OP_EXP, X), APPLY(OP_SIN, X),
                              APPLY(OP_COS, X)};
    for (Op op = OP_ADD; op <= OP_IF_EQUAL; op++)
        for (int i = 0; i < 4; i++) {
            const double x = (double[]){-1.7, -0.3, 0.4, 1.9}[i], step = 1e-6;
            const Expr *f = expr_apply(&pool, op, operands);
            double rise = expr_evaluate(&pool, f, &(double){x + step}) -
                          expr_evaluate(&pool, f, &(double){x - step});
            double slope = expr_evaluate(&pool, expr_derivative(&pool, f, X), &x);
            cr_expect(epsilon_eq(dbl, slope, rise / (2 * step), 1e-6 * (1 + fabs(slope))),
                      "%s at %g", op_info[op].name, x);
        }
}

Test(expr, sharing_keeps_a_derivative_small) {
    const Expr *f = X;
    for (int i = 0; i < 100; i++)
        f = APPLY(OP_MULTIPLY, APPLY(OP_SIN, f), f); // as a tree, 2^100 nodes
    cr_assert(lt(int, expr_nodes(&pool, expr_derivative(&pool, f, X)).count, 1000));
}
