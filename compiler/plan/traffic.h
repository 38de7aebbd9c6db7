// The kernels that use each buffer, for the passes that keep a team's members out of each other's
// caches.
#ifndef COMPILER_PLAN_TRAFFIC_H
#define COMPILER_PLAN_TRAFFIC_H

#include "compiler/plan/plan.h"

typedef struct {
    Kernel *kernel;
    const Use *use;
} Visit;

typedef struct {
    Buffer *buffer; // null if there are no visits
    Visit *visits;  // in the order of the kernels
    int count;
} Traffic;

constexpr int LEADER_ALONE = REACHES_ALL + 1;

// What one member reaches of the buffer.
static inline int reach_of(const Visit *visit) {
    return visit->kernel->shared ? visit->use->reaches[visit->kernel->divided] : LEADER_ALONE;
}

// Each tensor may have its own buffer and a copy.
static inline int count_buffers(const Graph *graph) { return 2 * graph->tensor_count; }
static inline int buffer_number(const Buffer *buffer) {
    return 2 * buffer->tensor->id + buffer->is_copy;
}

// By buffer number.
Traffic *list_traffic(Arena *arena, const Graph *graph, const Routine *routines, int count);
// Whether members write different parts of the same rows.
bool is_written_in_columns(const Traffic *traffic);
// panels.c: how wide the buffer's panels would be, or 0 if it can have none.
int panel_width(const Isa *isa, const Traffic *traffic);
// What each of two members would fetch from the other.
double floats_moved(const Traffic *traffic);

#endif
