#include "runtime/model/placement.h"

// These take both directions: `placing` says whether `to` or `from` is the network's memory.
static inline void copy_tensor(const Placement *placement, int moment, bool placing,
                               const float *from, float *to) {
    const int *extents = placement->extents;
    const size_t *strides = placement->strides;
    size_t start = placement->offset + moment * placement->moment_stride, next = 0;
    for (int a = 0; a < extents[0]; a++)
        for (int b = 0; b < extents[1]; b++)
            for (int c = 0; c < extents[2]; c++) {
                size_t placed = start + place_along(placement, 0, a) +
                                place_along(placement, 1, b) + c * strides[2];
                for (int d = 0; d < extents[3]; d++, next++, placed += strides[3])
                    to[placing ? placed : next] = from[placing ? next : placed];
            }
}

void placement_write(const Placement *placement, int moment, const float *values, float *memory) {
    copy_tensor(placement, moment, true, values, memory);
}

void placement_read(const Placement *placement, int moment, const float *memory, float *values) {
    copy_tensor(placement, moment, false, memory, values);
}

// Returns how many values there are. With no `from`, it only counts them.
static size_t copy_network(const CompiledNetwork *network, StateExtent extent, bool placing,
                           const float *from, float *to) {
    size_t done = 0;
    for (int moment = 0, copied = 1; copied; moment++) {
        copied = 0;
        for (int i = 0; i < network->blueprint.parameter_count; i++) {
            const Placement *placement = &network->placements[i];
            if (moment > (extent == WITH_MOMENTS ? placement->moments : 0))
                continue;
            if (from && placing)
                placement_write(placement, moment, from + done, to);
            else if (from)
                placement_read(placement, moment, from, to + done);
            done += parameter_size(&network->blueprint.parameters[i]);
            copied++;
        }
    }
    return done;
}

size_t network_value_count(const CompiledNetwork *network, StateExtent extent) {
    return copy_network(network, extent, false, nullptr, nullptr);
}

void network_write(const CompiledNetwork *network, StateExtent extent, const float *values,
                   float *memory) {
    copy_network(network, extent, true, values, memory);
}

void network_read(const CompiledNetwork *network, StateExtent extent, const float *memory,
                  float *values) {
    copy_network(network, extent, false, memory, values);
}
