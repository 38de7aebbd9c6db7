#ifndef RUNTIME_TRAIN_INITIALISE_H
#define RUNTIME_TRAIN_INITIALISE_H

#include "runtime/blueprint.h"

// Fills `values` with every parameter, one after another, alike on every machine. Weights are
// uniform, with variance 2/in (he), 2/(in + out) (xavier) or 1/in (lecun).
void initialise_parameters(const Blueprint *blueprint, uint64_t seed, float *values);

#endif
