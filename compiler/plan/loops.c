// Loop order and cache blocking. A cache holds an operand across a loop if one turn of that loop
// fits in it; from that follow the lines that each order moves into each cache.
#include "compiler/plan/nest.h"

#include <math.h>

constexpr int CACHES = 3;
constexpr int L3_BYTES = 16 << 20;
constexpr int MOST_ACCESSES = 5;
constexpr int SHORT_LOOP = 4;

// How many of the result's loops may stand outside the blocks.
constexpr int DEEPEST_BLOCK_LEVEL = 1;

constexpr int MOST_STREAMS = 8;
constexpr int SHORTEST_STREAM = 256; // floats

constexpr double USABLE_SHARE = 0.7;      // of a cache, before its sets start to overflow
constexpr double UNHIDDEN_SHARE = 0.15;   // of the wait for memory that arithmetic does not cover
constexpr double SCATTERED_PENALTY = 1.5; // on lines that the hardware cannot see coming
constexpr double STRIP_PENALTY = 1.3;

// A share of the best so far, so that the simpler of two equals wins.
constexpr double CLEARLY_BETTER = 0.995;

static const double cycles_per_line[CACHES] = {2, 3.5, 8};

typedef struct {
    const Job *job;
    const Access *accesses[MOST_ACCESSES]; // the result first
    int inner[MOST_ACCESSES], count;
    double capacity[CACHES]; // in lines
} Demand;

static double cache_bytes(const Job *job, int cache) {
    return USABLE_SHARE * (cache == 0   ? job->isa->l1_bytes
                           : cache == 1 ? job->isa->l2_bytes
                                        : L3_BYTES);
}

double streaming_cycles(const Job *job, double bytes) {
    double per_line = 0;
    for (int cache = 0; cache < CACHES; cache++)
        if (job->resident_bytes > cache_bytes(job, cache))
            per_line = cycles_per_line[cache];
    return bytes / (LINE_FLOATS * sizeof(float)) * per_line;
}

static void add_access(Demand *demand, const Access *access, const Nest *nest) {
    if (!access || demand->count == MOST_ACCESSES)
        return;
    int inner = contiguous_dim(demand->job->step, access, nest->lane, nest->skipped);
    if (inner < 0)
        inner = (int)demand->job->inner[access->tensor->id];
    demand->inner[demand->count] = inner < 0 ? default_inner(access->tensor) : inner;
    demand->accesses[demand->count++] = access;
}

// Dimensions from the contiguous one outwards.
static int dim_at(int inner, int rank) { return (int[]){inner, 3, 2, 1 - inner}[rank]; }

// What access i touches while each axis covers its span: a number of runs of neighbouring floats.
typedef struct {
    double runs, length;
} Footprint;

static Footprint footprint(const Demand *demand, int i, const int spans[AXES]) {
    const Access *access = demand->accesses[i];
    Footprint print = {1, 1};
    bool contiguous = true;
    for (int rank = 0; rank < DIMS; rank++) {
        int dim = dim_at(demand->inner[i], rank), reach = 1;
        for (Axis axis = 0; axis < AXES; axis++)
            reach += access->factors[dim][axis] * (spans[axis] - 1);
        *(contiguous ? &print.length : &print.runs) *= reach;
        contiguous = contiguous && reach >= access->tensor->extents[dim];
    }
    return print;
}

static double lines_of(Footprint print) { return print.runs * ceil(print.length / LINE_FLOATS); }

static double stride_rank(const Demand *demand, int i, Axis axis) {
    for (int rank = 0; rank < DIMS; rank++)
        if (demand->accesses[i]->factors[dim_at(demand->inner[i], rank)][axis])
            return rank + (axis == AXIS_Y || axis == AXIS_X ? 0.5 : 0);
    return DIMS;
}

// Appends loops over a set of axes, in the order that walks access i from start to end.
static void append_loops(const Demand *demand, Nest *nest, AxisSet axes, int i) {
    while (axes) {
        Axis outermost = NO_AXIS;
        for (Axis axis = 0; axis < AXES; axis++)
            if (has_axis(axes, axis) &&
                (outermost == NO_AXIS ||
                 stride_rank(demand, i, axis) > stride_rank(demand, i, outermost)))
                outermost = axis;
        nest->loops[nest->loop_count++] = outermost;
        axes &= ~(1u << outermost);
    }
}

static int tile_elements(const Job *job, const Nest *nest, Axis axis) {
    int elements = nest->splits[axis].size * (axis == nest->lane ? job->isa->lanes : 1);
    return elements < job->step->extents[axis] ? elements : job->step->extents[axis];
}

// Whether a tile's sum goes down more short rows of weights than a prefetcher can follow. It then
// fetches the rest of each row too, which is gone before the next tile wants it.
static bool outruns_prefetcher(const Demand *demand, const Nest *nest) {
    const Step *step = demand->job->step;
    int spans[AXES];
    for (Axis axis = 0; axis < AXES; axis++)
        spans[axis] = has_axis(step->reduced, axis) ? nest_span(nest, step, axis)
                                                    : tile_elements(demand->job, nest, axis);
    for (int i = 1; i < demand->count; i++) {
        Footprint print = footprint(demand, i, spans);
        const Tensor *tensor = demand->accesses[i]->tensor;
        if (tensor->persistent && tensor_size(tensor) > demand->capacity[0] * LINE_FLOATS &&
            print.runs > MOST_STREAMS && print.length < SHORTEST_STREAM)
            return true;
    }
    return false;
}

static double nest_cycles(const Demand *demand, const Nest *nest) {
    const Job *job = demand->job;
    const int *extents = job->step->extents;
    int spans[AXES];
    for (Axis axis = 0; axis < AXES; axis++)
        spans[axis] = tile_elements(job, nest, axis);

    // Widens the spans a loop at a time, until one turn no longer fits each cache.
    double waits[CACHES] = {}, held = 0;
    for (int level = nest->loop_count + 1; level >= 0; level--) {
        bool within_block = level > nest->block_level;
        Axis axis = level > nest->loop_count     ? NO_AXIS
                    : level == nest->block_level ? nest->block_axis
                                                 : nest->loops[level - within_block];
        if (axis != NO_AXIS)
            spans[axis] = axis == nest->block_axis && within_block ? nest->block : extents[axis];
        double turns = 1, lines = 0, scattered = 0;
        for (Axis each = 0; each < AXES; each++)
            turns *= (double)extents[each] / spans[each];
        for (int i = 0; i < demand->count; i++) {
            Footprint print = footprint(demand, i, spans);
            lines += lines_of(print);
            scattered += print.runs;
        }
        for (int cache = 0; cache < CACHES; cache++)
            if (held <= demand->capacity[cache] && job->resident_bytes > cache_bytes(job, cache))
                waits[cache] = turns * cycles_per_line[cache] *
                               (lines + (cache > 0 ? SCATTERED_PENALTY * scattered : 0));
        held = lines;
    }

    double arithmetic = nest->arithmetic;
    if (nest_blocks_a_sum(nest, job->step)) {
        double results = tensor_size(job->step->result.tensor);
        arithmetic += divide_up(extents[nest->block_axis], nest->block) * results *
                      (has_axis(job->step->reduced, nest->lane) ? 4 : 2.0 / job->isa->lanes);
        arithmetic += streaming_cycles(job, results * sizeof(float));
    }
    if (nest->skipped)
        waits[0] *= nest->skipped->tensor->density;
    double longest = fmax(fmax(waits[0], waits[1]), waits[2]);
    if (!nest->skipped && longest > arithmetic && outruns_prefetcher(demand, nest))
        longest *= STRIP_PENALTY;
    return fmax(arithmetic, longest) + UNHIDDEN_SHARE * (waits[0] + waits[1] + waits[2]);
}

static void consider(const Demand *demand, Nest nest, Nest *best) {
    nest.cycles = nest_cycles(demand, &nest);
    if (nest.cycles < best->cycles * CLEARLY_BETTER)
        *best = nest;
}

static void consider_blocks(const Demand *demand, Nest nest, Axis axis, Nest *best) {
    const Job *job = demand->job;
    Split *split = &nest.splits[axis];
    int units = nest_units(job, nest.lane, axis), tiles = divide_up(units, split->size);
    *split = split_whole(units, split->size);
    nest.block_axis = axis;
    for (int blocks = 2; blocks < 2 * tiles; blocks *= 2) {
        nest.block = divide_up(tiles, blocks) * tile_elements(job, &nest, axis);
        consider(demand, nest, best);
    }
}

static int largest_operand(const Demand *demand) {
    int largest = demand->count - 1;
    for (int i = 1; i < demand->count; i++)
        if (tensor_size(demand->accesses[i]->tensor) >
            tensor_size(demand->accesses[largest]->tensor))
            largest = i;
    return largest;
}

// The result's axes in its own order, but for those put outside and inside; then the reduced ones.
static Nest arrange(const Demand *demand, Nest nest, AxisSet outside, AxisSet inside) {
    const Step *step = demand->job->step;
    AxisSet lane = step->reduced & 1u << nest.lane;
    append_loops(demand, &nest, outside, 0);
    append_loops(demand, &nest, access_axes(&step->result) & ~outside & ~inside, 0);
    append_loops(demand, &nest, inside & ~outside, 0);
    nest.result_loops = nest.loop_count;
    append_loops(demand, &nest, step->reduced & ~lane, largest_operand(demand));
    append_loops(demand, &nest, lane, 0);
    // A loop of a few vectors is too short to be the innermost.
    Axis *last = nest.loops + nest.loop_count - 1;
    if (lane && lane != step->reduced &&
        nest_units(demand->job, nest.lane, nest.lane) <= SHORT_LOOP &&
        step->extents[last[-1]] > SHORT_LOOP) {
        last[0] = last[-1];
        last[-1] = nest.lane;
    }
    if (step->reduced)
        while (nest.ways > nest_units(demand->job, nest.lane, nest.loops[nest.loop_count - 1]))
            nest.ways /= 2;
    return nest;
}

// Every row passes over one block of the other operand while that is in the nearest cache.
static Nest arrange_skipping(const Demand *demand, Nest nest) {
    const Step *step = demand->job->step;
    nest = arrange(demand, nest, 1u << nest.lane, 0);
    Axis summed = nest.loops[nest.result_loops];
    if (nest_skips_by_rows(&nest) && step->extents[summed] > MASK_BITS) {
        nest.block_axis = summed;
        nest.block = MASK_BITS;
        nest.block_level = 1;
    }
    return nest;
}

// Whether the outermost sum can wait in the result between blocks. Where windows overlap it cannot,
// since an element of the result holds other sums too.
static bool can_pause(const Step *step, const Nest *nest) {
    return step->kind != STEP_ADD && nest->loops[nest->result_loops] != nest->lane &&
           (step->reduction == REDUCE_SUM || step->reduction == REDUCE_HALVES);
}

// Where windows overlap, only rows and channels are safe for threads to share, so those lead.
static AxisSet leading_axes(const Step *step) {
    const AxisSet safe = 1u << AXIS_R | 1u << AXIS_O | 1u << AXIS_I;
    return step->kind == STEP_ADD ? access_axes(&step->result) & safe : 0;
}

static void consider_orders(const Demand *demand, Nest tiled, Nest *best) {
    const Step *step = demand->job->step;
    AxisSet axes = access_axes(&step->result), leading = leading_axes(step);
    for (Axis outer = 0; outer < AXES; outer++)
        for (Axis inner = 0; inner < AXES; inner++)
            if (has_axis(axes, outer) && has_axis(axes, inner))
                consider(demand,
                         arrange(demand, tiled, leading ? leading : 1u << outer, 1u << inner),
                         best);
}

// Each order again, with blocks of its innermost result axis, or of its outermost sum.
static void consider_blocked_orders(const Demand *demand, Nest tiled, Nest *best) {
    const Step *step = demand->job->step;
    AxisSet axes = access_axes(&step->result);
    for (Axis outer = 0; outer < AXES; outer++)
        for (Axis inner = 0; inner < AXES; inner++) {
            if (!has_axis(axes, outer) || !has_axis(axes, inner))
                continue;
            Nest nest = arrange(demand, tiled, 1u << outer, 1u << inner);
            if (inner != outer)
                consider_blocks(demand, nest, inner, best);
            if (!can_pause(step, &nest))
                continue;
            for (; nest.block_level <= DEEPEST_BLOCK_LEVEL && nest.block_level < nest.result_loops;
                 nest.block_level++)
                consider_blocks(demand, nest, nest.loops[nest.result_loops], best);
        }
}

Nest order_loops(const Job *job, Nest tiled) {
    const Step *step = job->step;
    Demand demand = {.job = job};
    add_access(&demand, &step->result, &tiled);
    for (int i = 0; i < step->operand_count; i++)
        add_access(&demand, operand_access(job->graph, step->operands[i]), &tiled);
    for (int cache = 0; cache < CACHES; cache++)
        demand.capacity[cache] = cache_bytes(job, cache) / (LINE_FLOATS * sizeof(float));

    Nest best = {.cycles = INFINITY};
    if (tiled.skipped) {
        demand.capacity[0] /= USABLE_SHARE; // its block is spread evenly over the sets
        consider(&demand, arrange_skipping(&demand, tiled), &best);
        return best;
    }
    consider(&demand, arrange(&demand, tiled, leading_axes(step), 0), &best);
    if (!step->reduced || job->resident_bytes <= cache_bytes(job, 0))
        return best;
    consider_orders(&demand, tiled, &best);
    if (!leading_axes(step))
        consider_blocked_orders(&demand, tiled, &best);
    return best;
}
