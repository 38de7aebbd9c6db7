// The reference's activations and losses, with slopes derived by hand.
#include "tests/support/reference.h"

#include <math.h>
#include <string.h>

#define ACTIVATION(name) static RefPoint name(double x, [[maybe_unused]] double target)

static RefPoint smooth(double value, double slope) { return (RefPoint){value, slope, INFINITY}; }
static double logistic(double x) { return 1 / (1 + exp(-x)); }

static RefPoint rectifier(double x, double leak) {
    return x > 0 ? (RefPoint){x, 1, x} : (RefPoint){leak * x, leak, -x};
}

ACTIVATION(linear) { return smooth(x, 1); }
ACTIVATION(step) { return (RefPoint){x >= 0, 0, fabs(x)}; }
ACTIVATION(sigmoid) { return smooth(logistic(x), logistic(x) * logistic(-x)); }
ACTIVATION(hyperbolic) { return smooth(tanh(x), 1 / (cosh(x) * cosh(x))); }
ACTIVATION(relu) { return rectifier(x, 0); }
ACTIVATION(leaky_relu) { return rectifier(x, 0.01); }
ACTIVATION(leakier_relu) { return rectifier(x, 0.2); }
ACTIVATION(elu) { return x > 0 ? smooth(x, 1) : smooth(expm1(x), exp(x)); }
ACTIVATION(silu) { return smooth(x * logistic(x), logistic(x) * (1 + x * logistic(-x))); }
ACTIVATION(softplus) { return smooth(x > 40 ? x : log1p(exp(x)), logistic(x)); }
ACTIVATION(sine) { return smooth(sin(x), cos(x)); }

ACTIVATION(gelu) {
    double cumulative = erfc(-x / sqrt(2)) / 2, density = exp(-x * x / 2) / sqrt(2 * M_PI);
    return smooth(x * cumulative, cumulative + x * density);
}

ACTIVATION(mish) {
    double gate = tanh(softplus(x, 0).value);
    return smooth(x * gate, gate + x * (1 - gate * gate) * logistic(x));
}

// Holds the operators and functions that no other formula does.
ACTIVATION(medley) {
    double square = 1 + x * x, root = sqrt(square), left = x < 0.5 ? x : 0.25 + x / 2;
    return (RefPoint){x / root + log(square) / 4 - cos(x) / 3 + left + pow(square, -0.75),
                      1 / (square * root) + x / (2 * square) + sin(x) / 3 + (x < 0.5 ? 1 : 0.5) -
                          1.5 * x * pow(square, -1.75),
                      fabs(x - 0.5)};
}

const RefFormula ref_activations[] = {
    {"linear", nullptr, linear},
    {"sigmoid", nullptr, sigmoid},
    {"tanh", nullptr, hyperbolic},
    {"relu", nullptr, relu},
    {"leaky_relu", nullptr, leaky_relu},
    {"leaky_relu(slope = 0.2)", nullptr, leakier_relu},
    {"elu", nullptr, elu},
    {"gelu", nullptr, gelu},
    {"silu", nullptr, silu},
    {"softplus", nullptr, softplus},
    {"sin", nullptr, sine},
    {"mish", "define activation mish(x) = x * tanh(softplus(x))", mish},
    {"medley",
     "define activation medley(x) = x / sqrt(1 + x^2) + log(1 + x * x) / 4 - cos(x) / 3"
     " + min(x, 0.25 + x / 2) + (1 + x^2)^(-0.75)",
     medley},
    {"step", nullptr, step},
    {"softmax", nullptr, nullptr},
    {0},
};

static RefPoint mse(double y, double t) { return smooth((y - t) * (y - t), 2 * (y - t)); }

static RefPoint mae(double y, double t) {
    return (RefPoint){fabs(y - t), (y > t) - (y < t), fabs(y - t)};
}

static RefPoint huber_within(double delta, double error) {
    if (fabs(error) < delta)
        return smooth(error * error / 2, error);
    return smooth(delta * (fabs(error) - delta / 2), copysign(delta, error));
}

static RefPoint huber(double y, double t) { return huber_within(1, y - t); }
static RefPoint narrow_huber(double y, double t) { return huber_within(0.4, y - t); }

static RefPoint pinball(double y, double t) {
    double slope = y < t ? -0.9 : 0.1;
    return (RefPoint){slope * (y - t), slope, fabs(y - t)};
}

const RefFormula ref_losses[] = {
    {"mse", nullptr, mse},
    {"mae", nullptr, mae},
    {"huber", nullptr, huber},
    {"huber(delta = 0.4)", nullptr, narrow_huber},
    {"pinball(q = 0.9)", "define loss pinball(y, t, q = 0.5) = max(q * (t - y), (q - 1) * (t - y))",
     pinball},
    {"cross_entropy", nullptr, nullptr},
    {"binary_cross_entropy", nullptr, nullptr},
    {"perceptron", nullptr, nullptr},
    {0},
};

const RefFormula *ref_formula(const RefFormula *table, const char *call) {
    for (; table->call; table++)
        if (strcmp(table->call, call) == 0)
            return table;
    return nullptr;
}
