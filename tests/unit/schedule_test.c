#include "runtime/train/schedule.h"

#include "runtime/train/initialise.h"
#include "tests/support/sandbox.h"

#include <math.h>

constexpr int EPOCHS = 8;

static void expect_rates(Schedule schedule, const double losses[EPOCHS], const double *rates) {
    Settings settings = {.optimizer.rate = 1, .schedule = schedule, .epochs = EPOCHS};
    Plateau plateau = {};
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        double rate = scheduled_rate(&settings, epoch, &plateau);
        cr_assert(fabs(rate - rates[epoch]) < 1e-6, "epoch %d: %g", epoch, rate);
        schedule_observe(&settings, epoch, losses[epoch], &plateau);
    }
}

// The rates are those of LinearLR followed by CosineAnnealingLR, of StepLR and of
// ReduceLROnPlateau.
Test(schedule, gives_pytorchs_rates) {
    const double losses[EPOCHS] = {1, 0.5, 0.49999, 0.6, 0.6, 0.6, 0.4, 0.4};
    expect_rates((Schedule){.kind = SCHEDULE_COSINE, .warmup = 2}, losses,
                 (double[]){0.333333, 0.666667, 1, 0.933013, 0.75, 0.5, 0.25, 0.066987});
    expect_rates((Schedule){.kind = SCHEDULE_STEP, .every = 3, .factor = 0.1}, losses,
                 (double[]){1, 1, 1, 0.1, 0.1, 0.1, 0.01, 0.01});
    expect_rates((Schedule){.kind = SCHEDULE_PLATEAU, .patience = 1, .factor = 0.5}, losses,
                 (double[]){1, 1, 1, 1, 0.5, 0.5, 0.25, 0.25});
}

Test(initialise, gives_each_scheme_its_variance) {
    constexpr int OUT = 40;
    constexpr int IN = 30;
    constexpr int KERNEL = 9;
    constexpr int SIZE = OUT * IN * KERNEL;
    const double variances[] = {[INIT_ZEROS] = 0,
                                [INIT_ONES] = 0,
                                [INIT_HE] = 2.0 / (IN * KERNEL),
                                [INIT_XAVIER] = 2.0 / ((IN + OUT) * KERNEL),
                                [INIT_LECUN] = 1.0 / (IN * KERNEL)};
    for (int scheme = 0; scheme < COUNT_OF(variances); scheme++) {
        Parameter parameter = {"a", "weight", 4, {OUT, IN, 3, 3}, (Initialiser)scheme, true};
        float values[SIZE];
        initialise_parameters(&(Blueprint){.parameters = &parameter, .parameter_count = 1}, 1,
                              values);
        double sum = 0, squares = 0, mean = scheme == INIT_ONES;
        for (int i = 0; i < SIZE; i++) {
            sum += values[i] - mean;
            squares += (values[i] - mean) * (values[i] - mean);
        }
        cr_assert(fabs(sum / SIZE) <= 0.04 * sqrt(variances[scheme]), "scheme %d", scheme);
        cr_assert(fabs(squares / SIZE - variances[scheme]) <= 0.04 * variances[scheme]);
    }
}
