// A line that another member has read must be taken back before it is written again. Across dies
// that takes four times as long as the reading did, so an earlier product does it on the side.
#include "compiler/plan/passes.h"
#include "compiler/plan/traffic.h"

#include <math.h>

constexpr int CYCLES_PER_CLAIM = 60;
constexpr int CLAIMS_AT_ONCE = 16;

// Each member reaches one stretch of the buffer's memory, and no other.
static bool reaches_stretch(const Visit *visit) {
    const Buffer *buffer = visit->use->buffer;
    return reach_of(visit) == (buffer->panels.width ? buffer->inner : 1 - buffer->inner);
}

static double claimed_lines(const Kernel *kernel) {
    double lines = 0;
    for (int i = 0; i < kernel->claims.count; i++)
        lines += (double)kernel->claims.buffers[i]->floats / LINE_FLOATS;
    return lines;
}

static double tiles_of(const Kernel *kernel) {
    const Nest *nest = &kernel->nest;
    const Step *head = kernel_head(kernel);
    int blocks =
        nest_blocks_a_sum(nest, head) ? divide_up(head->extents[nest->block_axis], nest->block) : 1;
    return (double)blocks * kernel_turns(kernel, nest->result_loops);
}

static double spare_claims(const Kernel *kernel) {
    if (!kernel->shared || !kernel_head(kernel) || !kernel_head(kernel)->reduced)
        return 0;
    return fmin(kernel->cycles / CYCLES_PER_CLAIM, tiles_of(kernel) * CLAIMS_AT_ONCE) -
           claimed_lines(kernel);
}

// How many kernels run between the others' last use of a buffer and a visit that writes it. They
// may go back into the step before.
static int window_before(const Routine *routine, const Traffic *traffic, const Visit *writer) {
    int kernels = routine->kernel_count, window = kernels - 1;
    for (const Visit *visit = traffic->visits; visit < traffic->visits + traffic->count; visit++) {
        int between = (int)(writer->kernel - visit->kernel - 1 + kernels) % kernels;
        if (!reaches_stretch(visit) && between < window)
            window = between;
    }
    return window;
}

// The nearest kernel with room for all the lines takes them, or else the one with the most room.
static void claim(Arena *arena, Routine *routine, const Traffic *traffic, const Visit *writer) {
    int kernels = routine->kernel_count, window = window_before(routine, traffic, writer);
    double lines = (double)traffic->buffer->floats / LINE_FLOATS, room = lines / 2;
    Kernel *host = nullptr;
    for (int back = 1; back <= window && room < lines; back++) {
        Kernel *kernel =
            &routine->kernels[(writer->kernel - routine->kernels - back + kernels) % kernels];
        if (spare_claims(kernel) > room) {
            host = kernel;
            room = spare_claims(kernel);
        }
    }
    if (!host)
        return;
    ARENA_PUSH(arena, host->claims.buffers, host->claims.count, traffic->buffer);
    host->claims.lines = (long)ceil(claimed_lines(host) / tiles_of(host));
}

void schedule_claims(Arena *arena, const Graph *graph, Routine *routine) {
    const Traffic *all = list_traffic(arena, graph, routine, 1);
    for (const Traffic *traffic = all; traffic < all + count_buffers(graph); traffic++)
        for (int i = 0; i < traffic->count && floats_moved(traffic) > 0; i++)
            if (traffic->visits[i].use->written && reaches_stretch(&traffic->visits[i]))
                claim(arena, routine, traffic, &traffic->visits[i]);
}
