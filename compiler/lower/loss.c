#include "compiler/lower/loss.h"

// While their rows are in the cache, and where it parts no two maps.
static Tensor *receive_with_inputs(Builder *b, Tensor *tensor, Port port) {
    Step *receive = new_step(b, STEP_RECEIVE, whole(tensor), nullptr, nullptr);
    receive->port = port;
    insert_step(b, 1, receive);
    return tensor;
}

const Expr *append_row_weight(Builder *b) {
    const Expr *weight =
        b->program->is_filled
            ? value_of(b, receive_with_inputs(b, new_per_row(b, "row_share"), PORT_ROW_SHARES))
            : row_share(b);
    if (!b->graph->network->blueprint.settings.balance)
        return weight;
    Tensor *weights = receive_with_inputs(b, new_per_row(b, "row_weight"), PORT_ROW_WEIGHTS);
    return MULTIPLY(weight, value_of(b, weights));
}

LossTerms append_loss_terms(Builder *b, const Forward *forward) {
    const Network *network = b->graph->network;
    const Signature *signature = &network->blueprint.signature;
    b->layer = network->layer_count;
    b->prefix = nullptr;
    Tensor *targets =
        receive_with_inputs(b, new_like(b, "target", forward->outputs),
                            signature->autoencoder ? PORT_INPUTS_AS_TARGETS : PORT_TARGETS);

    const Expr *z = value_of(b, forward->logits), *y = value_of(b, forward->outputs);
    const Expr *t = value_of(b, targets), *each = NUMBER(1.0 / signature->output_width);
    const Expr *formula = network->loss.formula;
    switch (network->loss.kind) {
    case LOSS_CROSS_ENTROPY: {
        const Expr *surprise =
            ADD(SUBTRACT(value_of(b, forward->largest), z), value_of(b, forward->log_total));
        // A row's targets sum to 1, unless they are its inputs.
        const Expr *mass = signature->autoencoder
                               ? value_of(b, assign(b, new_per_row(b, "target_mass"), t))
                               : NUMBER(1);
        return (LossTerms){MULTIPLY(t, surprise), SUBTRACT(MULTIPLY(mass, y), t), forward->logits};
    }
    case LOSS_BINARY_CROSS_ENTROPY: {
        const Expr *term = ADD(SUBTRACT(APPLY(OP_MAX, z, NUMBER(0)), MULTIPLY(z, t)),
                               APPLY(OP_SOFTPLUS, APPLY(OP_NEGATE, APPLY(OP_ABS, z))));
        return (LossTerms){MULTIPLY(each, term), MULTIPLY(each, SUBTRACT(y, t)), forward->logits};
    }
    case LOSS_PERCEPTRON: // Rosenblatt's rule: the error passes the step as it is
        return (LossTerms){MULTIPLY(each, call(b, formula, y, t)), SUBTRACT(y, t), forward->logits};
    default: {
        const Expr *term = MULTIPLY(each, call(b, formula, y, t));
        return (LossTerms){term, expr_derivative(b->pool, term, y), forward->outputs};
    }
    }
}
