// If members wrote neighbouring parts of each row, each core's prefetcher would run on into the
// other's part and take it away. So such a buffer is cut into panels, each as wide as a tile.
#include "compiler/plan/passes.h"
#include "compiler/plan/traffic.h"

constexpr int SMALLEST_CROSSING_TILE = 200; // cycles, to hide the arithmetic that finds a panel

constexpr double MOST_HINDERED = 0.1; // of the time of the kernels that use the buffer

// The columns of one of a product's tiles, or 0 if they are not in its lanes.
static int tile_width(const Isa *isa, const Visit *visit) {
    const Nest *nest = &visit->kernel->nest;
    const Step *head = kernel_head(visit->kernel);
    bool spans = head && head->reduced && nest->lane != NO_AXIS &&
                 !has_axis(head->reduced, nest->lane) &&
                 visit->use->reaches[nest->lane] == visit->use->buffer->inner;
    return spans ? nest->splits[nest->lane].size * isa->lanes : 0;
}

// The tile of the longest product, in whole cache lines or in whole masks of zeros.
static int choose_width(const Isa *isa, const Traffic *traffic) {
    int tile = TRANSPOSED_AT_ONCE, unit = LINE_FLOATS;
    double longest = 0;
    for (const Visit *visit = traffic->visits; visit < traffic->visits + traffic->count; visit++) {
        const Access *skipped = visit->kernel->nest.skipped;
        if (skipped && skipped->tensor == traffic->buffer->tensor)
            unit = MASK_BITS;
        if (tile_width(isa, visit) && visit->kernel->cycles > longest) {
            tile = tile_width(isa, visit);
            longest = visit->kernel->cycles;
        }
    }
    return tile / common_divisor(tile, unit) * unit;
}

// Its innermost loop would cross panels at every turn, or its tiles would straddle them.
static bool is_hindered(const Isa *isa, const Visit *visit, int width) {
    const Kernel *kernel = visit->kernel;
    const Nest *nest = &kernel->nest;
    if (!nest->loop_count)
        return false;
    int inner = visit->use->buffer->inner, last = nest->result_loops - 1;
    for (int level = nest->result_loops; level < nest->loop_count; level++)
        if (visit->use->reaches[nest->loops[level]] == inner)
            return !nest->skipped;
    while (last > 0 && split_tiles(nest->splits[nest->loops[last]]) == 1)
        last--;
    int tile = tile_width(isa, visit);
    if (tile && width % tile)
        return true;
    if (last < 0 || visit->use->reaches[nest->loops[last]] != inner)
        return false;
    Axis axis = nest->loops[last];
    int columns = nest->splits[axis].size * (axis == nest->lane ? isa->lanes : 1);
    return columns % width &&
           kernel->cycles < SMALLEST_CROSSING_TILE * (double)kernel_turns(kernel, last + 1);
}

int panel_width(const Isa *isa, const Traffic *traffic) {
    const Tensor *tensor = traffic->buffer->tensor;
    int extent = tensor->extents[traffic->buffer->inner], width = choose_width(isa, traffic);
    double all = 0, hindered = 0;
    for (const Visit *visit = traffic->visits; visit < traffic->visits + traffic->count; visit++) {
        if (visit->use->unbroken)
            return 0;
        all += visit->kernel->cycles;
        hindered += is_hindered(isa, visit, width) ? visit->kernel->cycles : 0;
    }
    return extent > width && tensor_size(tensor) > extent && hindered <= MOST_HINDERED * all ? width
                                                                                             : 0;
}

void cut_panels(Arena *arena, const Plan *plan) {
    const Traffic *all = list_traffic(arena, plan->graph, plan->routines, PROGRAM_KINDS);
    for (const Traffic *traffic = all; traffic < all + count_buffers(plan->graph); traffic++)
        if (is_written_in_columns(traffic) && panel_width(plan->isa, traffic))
            cut_into_panels(plan->isa, traffic->buffer, panel_width(plan->isa, traffic));
}
