// The learning rate of each epoch, as PyTorch's schedulers give it.
#ifndef RUNTIME_TRAIN_SCHEDULE_H
#define RUNTIME_TRAIN_SCHEDULE_H

#include "runtime/blueprint.h"

// What ReduceLROnPlateau remembers. It starts as all zeros.
typedef struct {
    double best;
    int epochs_seen, bad_epochs, reductions;
} Plateau;

// `epoch` counts from 0. A warm-up rises evenly to the full rate, and the schedule starts after it.
double scheduled_rate(const Settings *settings, int epoch, const Plateau *plateau);

// After each epoch, with its validation loss, or its training loss if there is none.
void schedule_observe(const Settings *settings, int epoch, double loss, Plateau *plateau);

#endif
