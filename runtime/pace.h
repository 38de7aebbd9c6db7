#ifndef RUNTIME_PACE_H
#define RUNTIME_PACE_H

// The figures of the update that change from step to step. The others are compiled in.
typedef struct {
    float rate;
    float first_correction;  // Adam's 1 / (1 - beta1^t)
    float second_correction; // Adam's 1 / sqrt(1 - beta2^t)
} Pace;

#endif
