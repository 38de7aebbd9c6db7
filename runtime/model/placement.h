// Copies between PyTorch's order and a network's own memory. Padding is never touched.
#ifndef RUNTIME_MODEL_PLACEMENT_H
#define RUNTIME_MODEL_PLACEMENT_H

#include "runtime/compiled.h"

// Moment 0 is the parameter itself.
void placement_write(const Placement *placement, int moment, const float *values, float *memory);
void placement_read(const Placement *placement, int moment, const float *memory, float *values);

typedef enum { PARAMETERS_ONLY, WITH_MOMENTS } StateExtent;

// Every parameter, one after another, and then the optimizer's moments if they are asked for.
size_t network_value_count(const CompiledNetwork *network, StateExtent extent);
void network_write(const CompiledNetwork *network, StateExtent extent, const float *values,
                   float *memory);
void network_read(const CompiledNetwork *network, StateExtent extent, const float *memory,
                  float *values);

#endif
