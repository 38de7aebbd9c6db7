#include "runtime/train/schedule.h"

#include <math.h>

// ReduceLROnPlateau's `threshold` and `eps`.
static const double least_improvement = 1e-4, least_reduction = 1e-8;

double scheduled_rate(const Settings *settings, int epoch, const Plateau *plateau) {
    const Schedule *schedule = &settings->schedule;
    double rate = settings->optimizer.rate;
    if (epoch < schedule->warmup)
        return rate * (epoch + 1.0) / (schedule->warmup + 1.0);
    epoch -= schedule->warmup;
    switch (schedule->kind) {
    case SCHEDULE_COSINE:
        return rate * (1 + cos(M_PI * epoch / (settings->epochs - schedule->warmup))) / 2;
    case SCHEDULE_STEP:
        return rate * pow(schedule->factor, floor((double)epoch / schedule->every));
    case SCHEDULE_PLATEAU:
        return rate * pow(schedule->factor, plateau->reductions);
    default:
        return rate;
    }
}

void schedule_observe(const Settings *settings, int epoch, double loss, Plateau *plateau) {
    const Schedule *schedule = &settings->schedule;
    if (schedule->kind != SCHEDULE_PLATEAU || epoch < schedule->warmup)
        return;
    if (plateau->epochs_seen++ == 0 ||
        loss < plateau->best - fabs(plateau->best) * least_improvement) {
        plateau->best = loss;
        plateau->bad_epochs = 0;
    } else if (++plateau->bad_epochs > schedule->patience) {
        plateau->bad_epochs = 0;
        if (scheduled_rate(settings, epoch, plateau) * (1 - schedule->factor) > least_reduction)
            plateau->reductions++;
    }
}
