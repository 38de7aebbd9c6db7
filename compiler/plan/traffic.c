#include "compiler/plan/traffic.h"

Traffic *list_traffic(Arena *arena, const Graph *graph, const Routine *routines, int count) {
    Traffic *all = ARENA_NEW(arena, Traffic, count_buffers(graph));
    for (const Routine *routine = routines; routine < routines + count; routine++)
        for (int k = 0; k < routine->kernel_count; k++) {
            Kernel *kernel = &routine->kernels[k];
            for (const Use *use = kernel->uses; use < kernel->uses + kernel->use_count; use++) {
                Traffic *traffic = &all[buffer_number(use->buffer)];
                traffic->buffer = use->buffer;
                ARENA_PUSH(arena, traffic->visits, traffic->count, (Visit){kernel, use});
            }
        }
    return all;
}

bool is_written_in_columns(const Traffic *traffic) {
    for (const Visit *visit = traffic->visits; visit < traffic->visits + traffic->count; visit++)
        if (visit->use->written && reach_of(visit) == traffic->buffer->inner)
            return true;
    return false;
}

double floats_moved(const Traffic *traffic) {
    unsigned reaches = 0;
    bool written = false;
    for (int i = 0; i < traffic->count; i++) {
        reaches |= 1u << reach_of(&traffic->visits[i]);
        written |= traffic->visits[i].use->written;
    }
    if (!written || (reaches & (reaches - 1)) == 0)
        return 0;
    return tensor_size(traffic->buffer->tensor) / (reaches >= 1u << REACHES_ALL ? 2 : 4);
}
