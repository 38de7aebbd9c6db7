// The reference judges the compiler, so here it is judged itself.
#include "compiler/embedded.h"
#include "tests/support/reference.h"
#include "tests/support/sandbox.h"

#include <math.h>
#include <stdio.h>

SANDBOXED_SUITE(reference);

static const double nudge = 1e-6;

static void check_slopes(const RefFormula *table) {
    for (; table->call; table++) {
        for (int i = -30; table->at && i <= 30; i++) {
            double x = 0.21 * i + 0.013, target = 0.3;
            double rise = table->at(x + nudge, target).value - table->at(x - nudge, target).value;
            cr_assert(fabs(rise / (2 * nudge) - table->at(x, target).slope) < 1e-7, "%s at %g",
                      table->call, x);
        }
    }
}

Test(reference, slopes_match_finite_differences) {
    check_slopes(ref_activations);
    check_slopes(ref_losses);
}

static double finite_difference(RefModel *model, const RefBatch *batch, double *value) {
    double original = *value;
    *value = original + nudge;
    double above = ref_forward(model, batch);
    *value = original - nudge;
    double below = ref_forward(model, batch);
    *value = original;
    return (above - below) / (2 * nudge);
}

Test(reference, gradients_match_finite_differences) {
    constexpr int ROWS = 5;
    constexpr int NETWORKS = 150;
    unsigned kinds_checked = 0;
    for (unsigned seed = 0; seed < NETWORKS; seed++) {
        RefRandom random = ref_seed(seed);
        RefNetwork network = ref_random_network(&random);
        RefModel *model = ref_model(&test_arena, &network, ROWS, &random);
        RefBatch batch = {ref_data(&test_arena, model, ROWS, seed % 2, &random),
                          (uint32_t[]){3, 1, 4, 0, 2}, ROWS, true, seed};
        ref_forward(model, &batch);
        ref_backward(model, &batch);
        if (model->margin < 50 * nudge)
            continue;
        for (RefTensor *t = model->tensors; t < model->tensors + model->tensor_count; t++) {
            for (int probe = 0; probe < 3; probe++) {
                int i = ref_below(&random, t->count);
                double expected = finite_difference(model, &batch, &t->values[i]);
                cr_assert(fabs(t->gradient[i] - expected) < 1e-6 * (1 + fabs(expected)),
                          "%s[%d] is %g, not %g, in\n%s", t->name, i, t->gradient[i], expected,
                          ref_describe(&test_arena, &network));
            }
        }
        for (int i = 1; i < model->stage_count; i++)
            kinds_checked |= 1U << network.layers[i].kind;
    }
    for (RefKind kind = REF_DENSE; kind <= REF_ADD; kind++)
        cr_assert(kinds_checked >> kind & 1, "no gradient went through layer kind %d", kind);
}

Test(reference, has_everything_in_the_prelude) {
    int found = 0;
    for (const char *line = embedded_text("grammar/prelude.nn"); line; line = strchr(line, '\n')) {
        char kind[16], name[64];
        line += *line == '\n';
        if (sscanf(line, "define %15s %63[A-Za-z0-9_]", kind, name) != 2)
            continue;
        const RefFormula *table = strcmp(kind, "loss") == 0 ? ref_losses : ref_activations;
        cr_expect(ref_formula(table, name) != nullptr, "reference_formulas.c lacks `%s`", name);
        found++;
    }
    cr_assert(found >= 10);
}
