// Scratch memory. A buffer takes the lowest gap among those alive at its birth, so a routine works
// in little memory, and mostly in memory that is still in the cache.
#include "compiler/plan/passes.h"

#include <string.h>

void place_scratch(Arena *arena, const Plan *plan, Routine *routine) {
    // Tensors of equal size would otherwise meet at equal addresses modulo the page size.
    long stagger = plan->isa->lanes > 1 ? 3 * LINE_FLOATS : 0;
    // Packing reads from offsets, so its last vector may start in a buffer and end past it.
    long overrun = plan->isa->lanes > 1 ? LINE_FLOATS : 0;
    Buffer **alive = ARENA_NEW(arena, Buffer *, 2 * plan->graph->tensor_count); // by offset
    int alive_count = 0;
    // In a team, memory that another buffer has used may lie in another core's cache.
    bool keeps_apart = plan->useful_threads > 1 && routine == &plan->routines[PROGRAM_LEARN];
    long unshared = 0;
    for (int k = 0; k < routine->kernel_count; k++) {
        int kept = 0;
        for (int i = 0; i < alive_count; i++)
            if (alive[i]->last_kernel >= k)
                alive[kept++] = alive[i];
        alive_count = kept;

        const Kernel *kernel = &routine->kernels[k];
        for (int u = 0; u < kernel->use_count; u++) {
            Buffer *buffer = kernel->uses[u].buffer;
            if (!buffer_is_scratch(buffer) || buffer->first_kernel != k)
                continue;
            int place = 0;
            for (; place < alive_count && buffer->offset + buffer->floats > alive[place]->offset;
                 place++)
                buffer->offset = alive[place]->offset + alive[place]->floats +
                                 (alive[place]->floats >= PAGE_FLOATS ? stagger : 0);
            memmove(alive + place + 1, alive + place, (alive_count++ - place) * sizeof *alive);
            alive[place] = buffer;
            buffer->team_offset = keeps_apart ? unshared : buffer->offset;
            // A prefetcher runs on past a member's last tile, and would take its neighbour's sums.
            buffer->has_twin = keeps_apart && kernel->shared && buffer->last_kernel == k;
            unshared += buffer->floats * (1 + buffer->has_twin) + stagger;
            long end = overrun + (keeps_apart ? unshared : buffer->offset + buffer->floats);
            if (end > routine->scratch_floats)
                routine->scratch_floats = end;
        }
    }
}
