#include "compiler/front/profile.h"

#include <float.h>
#include <math.h>

static double value_at(ExprPool *pool, const Expr *formula, double x) {
    return expr_evaluate(pool, formula, &x);
}

bool is_rectifier(ExprPool *pool, const Expr *formula) {
    const double probe = 4; // well past the bend of any smooth rectifier
    if (!formula)
        return false;
    double passed = value_at(pool, formula, probe), damped = value_at(pool, formula, -probe);
    return passed > probe / 2 && fabs(damped) < passed * 0.6;
}

bool is_flat(ExprPool *pool, const Expr *formula) {
    return formula && expr_is(expr_derivative(pool, formula, expr_argument(pool, 0)), 0);
}

// Rounds up to three digits, which covers a peak that falls between two samples.
static double round_up(double bound) {
    double steps = 1000 / pow(10, ceil(log10(fmax(fabs(bound), 1))));
    return ceil(bound * steps - 1e-6) / steps + 0.0; // -0 + 0 is 0
}

// The least bound above sign * f(x). There is none if it still grows far from 0.
static double upper_bound(ExprPool *pool, const Expr *formula, double sign) {
    const double near = 1e6, far = 1e12, finest_step = 1.0 / 16, even_until = 8, growth = 1.25;
    double highest = -INFINITY, highest_near = -INFINITY, x = 0;
    while (x < far) {
        highest = fmax(highest, sign * value_at(pool, formula, x)); // fmax skips a NaN
        highest = fmax(highest, sign * value_at(pool, formula, -x));
        highest_near = x < near ? highest : highest_near;
        x = x < even_until ? x + finest_step : x * growth;
    }
    bool settled =
        fabs(highest) < FLT_MAX && highest - highest_near <= 1e-3 * fmax(fabs(highest), 1);
    return settled ? round_up(highest) : INFINITY;
}

Range range_of(ExprPool *pool, const Expr *formula) {
    if (!formula)
        return (Range){0, 1};
    return (Range){0 - upper_bound(pool, formula, -1), upper_bound(pool, formula, 1)};
}
