// A cache line that one member writes and another reads must travel, and across dies that takes
// longer than the arithmetic on it. So each kernel is divided along the axis that leaves the most
// lines with one member: by units where the weights are large, and by rows where they are not.
#include "compiler/plan/passes.h"
#include "compiler/plan/traffic.h"

#include <math.h>

constexpr int MOST_ROUNDS = 4;
constexpr int PREFETCHED_FLOATS = 256;

typedef struct {
    Arena *arena;
    const Isa *isa;
    const Traffic *traffic; // these two by buffer number
    int *counted;           // the last sum that counted it
    int sums;
} Ledger;

// Without panels, a prefetcher takes about this much of the neighbour's part of each row.
static double floats_stolen(const Ledger *ledger, const Traffic *traffic) {
    if (!is_written_in_columns(traffic) || panel_width(ledger->isa, traffic))
        return 0;
    const Tensor *tensor = traffic->buffer->tensor;
    double extent = tensor->extents[traffic->buffer->inner];
    return tensor_size(tensor) / extent * fmin(extent / 2, PREFETCHED_FLOATS);
}

// For every buffer of the kernels that visit this one.
static double floats_moved_around(Ledger *ledger, const Traffic *centre) {
    double floats = 0;
    ledger->sums++;
    for (int i = 0; i < centre->count; i++) {
        const Kernel *kernel = centre->visits[i].kernel;
        for (int u = 0; u < kernel->use_count; u++) {
            int number = buffer_number(kernel->uses[u].buffer);
            if (ledger->counted[number] != ledger->sums)
                floats += floats_moved(&ledger->traffic[number]) +
                          floats_stolen(ledger, &ledger->traffic[number]);
            ledger->counted[number] = ledger->sums;
        }
    }
    return floats;
}

// Divides all of a buffer's visitors along one of its dimensions, if less then moves.
static bool try_aligning(Ledger *ledger, const Traffic *traffic, int dim) {
    double before = floats_moved_around(ledger, traffic);
    Axis *former = ARENA_NEW(ledger->arena, Axis, traffic->count);
    for (int i = 0; i < traffic->count; i++) {
        const Visit *visit = &traffic->visits[i];
        former[i] = visit->kernel->divided;
        for (Axis axis = 0; axis < AXES; axis++)
            if (visit->use->reaches[axis] == dim && has_axis(visit->kernel->divisible, axis))
                visit->kernel->divided = axis;
    }
    if (floats_moved_around(ledger, traffic) < before)
        return true;
    for (int i = 0; i < traffic->count; i++)
        traffic->visits[i].kernel->divided = former[i];
    return false;
}

void choose_owners(Arena *arena, const Plan *plan, Routine *routine) {
    int count = count_buffers(plan->graph);
    Ledger ledger = {arena, plan->isa, list_traffic(arena, plan->graph, routine, 1),
                     ARENA_NEW(arena, int, count), 0};
    bool improved = true;
    for (int round = 0; round < MOST_ROUNDS && improved; round++) {
        improved = false;
        for (int i = 0; i < count; i++)
            for (int dim = 0; dim < 2 && ledger.traffic[i].count; dim++)
                improved |= try_aligning(&ledger, &ledger.traffic[i], dim);
    }
}
