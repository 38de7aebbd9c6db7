#include "runtime/score/guess.h"

#include "runtime/model/placement.h"
#include "runtime/score/outputs.h"

#include <math.h>
#include <string.h>

constexpr int HALVINGS = 56;
constexpr int FIRST_STEP = 1 << 29;

static const Placement *last_bias(const CompiledNetwork *network) {
    const Blueprint *blueprint = &network->blueprint;
    for (int i = blueprint->parameter_count - 1; i >= 0; i--)
        if (strcmp(blueprint->parameters[i].role, "bias") == 0)
            return parameter_size(&blueprint->parameters[i]) ==
                           (size_t)blueprint->signature.output_width
                       ? &network->placements[i]
                       : nullptr;
    return nullptr;
}

static float wanted_output(const Signature *signature, const Schema *schema, int unit) {
    const Scaling *scaling = &schema->target_scaling;
    double mean = (schema->target_means[unit] - scaling->offsets[unit]) / scaling->divisors[unit];
    return strcmp(signature->output_activation, "step") == 0 ? (float)is_on((float)mean)
                                                             : (float)mean;
}

// With every weight 0 the outputs are the activation of the last bias, which a bisection finds.
bool become_constant_guess(Runner *runner, const Schema *schema) {
    const Signature *signature = &runner->network->blueprint.signature;
    const Placement *placement = last_bias(runner->network);
    if (!placement)
        return false;
    Arena arena = {};
    int width = signature->output_width;
    float *bias = ARENA_NEW(&arena, float, width);
    Batch probe = {.data = ARENA_NEW(&arena, float, shape_size(signature->input) + width + 1),
                   .order = runner->in_order,
                   .rows = 1};
    bool softmax = strcmp(signature->output_activation, "softmax") == 0, found = false;
    for (int i = 0; softmax && i < width; i++)
        bias[i] = logf(fmaxf(wanted_output(signature, schema, i), 1e-12f));
    for (int halving = 0; halving < (softmax ? 1 : HALVINGS) && !found; halving++) {
        placement_write(placement, 0, bias, runner->memory);
        runner_infer(runner, &probe);
        found = true;
        for (int i = 0; i < width; i++) {
            float wanted = wanted_output(signature, schema, i), miss = wanted - runner->outputs[i];
            if (fabsf(miss) <= 1e-6f * (1 + fabsf(wanted)))
                continue;
            bias[i] += copysignf(ldexpf(FIRST_STEP, -halving), miss);
            found = false;
        }
    }
    arena_free(&arena);
    return found;
}
