// Register tiles. The model is a core that starts two vector operations, two loads and one store
// a cycle, which holds near enough for every current x86 and Arm design.
#include "compiler/plan/nest.h"

#include <assert.h>
#include <math.h>

constexpr int PIPES = 2;
constexpr int LOAD_PORTS = 2;
constexpr int ISSUE_WIDTH = 5;
constexpr int LATENCY = 5; // 4 at best, which a busy core does not keep up
constexpr int HALVES_LATENCY = 7;
constexpr int ADD_LATENCY = 2;
constexpr int OVERLAP_CYCLES = 30; // of one tile's chain, that the core hides behind its neighbours
constexpr int TILE_CYCLES = 4;
constexpr int FEWEST_HOLDING_TILES = 6; // to repay loading an operand that stays in registers
constexpr int LOOP_INSTRUCTIONS = 3;
constexpr int LANE_SUM_CYCLES = 3;
constexpr int LANE_SUM_LATENCY = 30;
constexpr int MOST_WAYS = 8;
constexpr int FEW_REGISTERS = 16;  // so none can be spared for the ways that would hide a late load
constexpr int CROWDED_WITHIN = 4;  // registers of all that there are
constexpr int SPARE_REGISTERS = 2; // for the constants of a tile's last stages
constexpr int LONG_TILE_TERMS = 256; // so many that reloading the constants after them is no loss

constexpr double LARGE_PRODUCT_POINTS = 5e5;
constexpr int FEWEST_ROWS_OF_LARGE_PRODUCT = 8;
constexpr int LONGEST_SHORT_AXIS = 4 * LINE_FLOATS; // which is better covered in a pass or two

// Wider tiles of a plain sum or maximum would only lengthen the code.
constexpr int MOST_PLAIN_POINTS = 8;

constexpr int WIDEST_MAP_TILE = 4;
constexpr int UNROLLED_MAP_OPERATIONS = 48; // the most in one turn of a map's loop
constexpr int RANDOM_OPERATIONS = 8;
constexpr int MOMENTUM_UPDATE_OPERATIONS = 3;
constexpr int ADAPTIVE_UPDATE_OPERATIONS = 20; // with a root and a division

// What the nearest cache keeps of each row for a skipping tile's other needs.
constexpr int SPARE_VECTORS = 4;

constexpr int MASK_CYCLES = 40; // to find the zeros, and to mispredict the end of the others

constexpr double DENSEST_SKIPPED = 0.6;

// Cycles for each load, since busy ports get in each other's way.
constexpr double LOAD_INTERFERENCE = 0.04;

// More for each vector that a sum into overlapping windows loads. Such a sum cannot go in blocks,
// so its operands lie further away.
constexpr double UNBLOCKED_LOAD = 0.1;

// A tile spans at most two of the result's axes.
typedef struct {
    Axis axes[2];
    int sizes[2], ways;
} Tile;

typedef struct {
    const Job *job;
    Axis lane;
    int operations; // for each point
    double depth;   // the iterations of the reduced loops
    AxisSet operands[4];
    int operand_count;
} Work;

int nest_units(const Job *job, Axis lane, Axis axis) {
    if (axis == NO_AXIS)
        return 1;
    return divide_up(job->step->extents[axis], axis == lane ? job->isa->lanes : 1);
}

// 50 rows in tiles of up to 12 are five tens, not four twelves and a two.
static Split split_evenly(int units, int largest) {
    int tiles = divide_up(units, largest), size = divide_up(units, tiles);
    int smaller = size * tiles - units;
    return (Split){size, tiles - smaller, smaller ? size - 1 : 0, smaller};
}

static int loads_of(AxisSet operand, const Tile *tile) {
    return (has_axis(operand, tile->axes[0]) ? tile->sizes[0] : 1) *
           (has_axis(operand, tile->axes[1]) ? tile->sizes[1] : 1);
}

// The operand with the most values passes through one register; the others stay in theirs.
static int registers_for(const Work *work, const Tile *tile) {
    int all = 0, most = 0;
    for (int i = 0; i < work->operand_count; i++) {
        int loads = loads_of(work->operands[i], tile);
        all += loads;
        most = loads > most ? loads : most;
    }
    int temporaries = work->operations > 2 ? 4 : work->operations;
    return tile->sizes[0] * tile->sizes[1] * tile->ways + all - most + temporaries;
}

// Clang would load all of a turn's operands before it multiplies any.
static bool is_crowded(const Work *work, const Tile *tile) {
    int registers = work->job->isa->registers,
        at_once = tile->sizes[0] * tile->sizes[1] * tile->ways;
    for (int i = 0; i < work->operand_count; i++)
        at_once += loads_of(work->operands[i], tile);
    return at_once >= registers || registers_for(work, tile) > registers - CROWDED_WITHIN;
}

// Whether the sum is unrolled, and all of an operand stays in registers from tile to tile.
static bool holds_operand(const Work *work, const Tile *tile, const Nest *nest) {
    const Step *step = work->job->step;
    bool sums_units = step->reduced == 1u << AXIS_I || step->reduced == 1u << AXIS_O;
    if (!step->weighs || !sums_units || has_axis(step->reduced, work->lane) || tile->ways > 1 ||
        !sum_is_unrolled(work->depth, tile->sizes[0] * tile->sizes[1]))
        return false;
    for (int i = 0; i < work->operand_count; i++) {
        bool moves = false;
        for (Axis axis = 0; axis < AXES; axis++)
            moves |= has_axis(work->operands[i] & ~step->reduced, axis) &&
                     split_tiles(nest->splits[axis]) > 1;
        double held = (work->depth - 1) * loads_of(work->operands[i], tile);
        if (!moves &&
            held + registers_for(work, tile) <= work->job->isa->registers - SPARE_REGISTERS)
            return true;
    }
    return false;
}

// Such a tile has few loads, and its neighbours hide its chain of sums.
static double holding_cycles(const Work *work, const Tile *tile) {
    return tile->sizes[0] * tile->sizes[1] * (work->depth * work->operations / PIPES + 1) + 1;
}

// A step's only tile has no neighbours to hide its chain of sums, or a late load, behind.
static double tile_cycles(const Work *work, const Tile *tile, bool alone) {
    const Step *step = work->job->step;
    double points = tile->sizes[0] * tile->sizes[1], loads = 0;
    for (int i = 0; i < work->operand_count; i++)
        loads += loads_of(work->operands[i], tile);
    double operations = points * work->operations;
    double issue = (operations + loads + (double)LOOP_INSTRUCTIONS / tile->ways) / ISSUE_WIDTH;
    double iteration =
        fmax(fmax(operations / PIPES, loads / LOAD_PORTS), issue) + LOAD_INTERFERENCE * loads;
    for (int i = 0; i < work->operand_count && step->kind == STEP_ADD; i++)
        if (has_axis(work->operands[i], work->lane))
            iteration += UNBLOCKED_LOAD * loads_of(work->operands[i], tile);
    bool sums_lanes = has_axis(step->reduced, work->lane);
    double latency = step->reduction == REDUCE_HALVES ? HALVES_LATENCY : LATENCY;
    double turns = work->depth / tile->ways;
    double late_load = work->job->isa->registers > FEW_REGISTERS;
    double chain = alone ? turns * (latency + late_load) : turns * latency - OVERLAP_CYCLES;
    double finish = sums_lanes ? LANE_SUM_CYCLES : step->kind == STEP_ADD ? 1.5 : 1;
    double merges = points * (tile->ways - 1);
    double tail =
        alone ? merges / PIPES + ADD_LATENCY * log2(tile->ways) + sums_lanes * LANE_SUM_LATENCY
              : 2 * merges;
    return fmax(work->depth * iteration, chain) + points * finish + tail + TILE_CYCLES;
}

static Nest whole_nest(const Job *job, Axis lane) {
    Nest nest = {.lane = lane, .ways = 1, .block_axis = NO_AXIS};
    for (Axis axis = 0; axis < AXES; axis++)
        nest.splits[axis] = (Split){1, nest_units(job, lane, axis), 0, 0};
    return nest;
}

static void consider(const Work *work, Tile tile, Nest *best) {
    const Job *job = work->job;
    Nest nest = whole_nest(job, work->lane);
    Split splits[2];
    for (int i = 0; i < 2; i++)
        splits[i] = split_evenly(nest_units(job, work->lane, tile.axes[i]), tile.sizes[i]);
    if (splits[0].size != tile.sizes[0] || splits[1].size != tile.sizes[1])
        return;
    double others = 1; // turns of the loops that the tile does not span
    for (Axis axis = 0; axis < AXES; axis++) {
        if (axis == tile.axes[0] || axis == tile.axes[1])
            nest.splits[axis] = splits[axis == tile.axes[1]];
        else if (!has_axis(job->step->reduced, axis))
            others *= nest.splits[axis].count;
    }
    double tiles = others * split_tiles(splits[0]) * split_tiles(splits[1]);
    bool holds = tiles >= FEWEST_HOLDING_TILES && holds_operand(work, &tile, &nest);
    for (int variant = 0; variant < 4; variant++) {
        Tile part = tile;
        double count = 1;
        for (int i = 0; i < 2; i++) {
            part.sizes[i] = variant >> i & 1 ? splits[i].rest_size : splits[i].size;
            count *= variant >> i & 1 ? splits[i].rest_count : splits[i].count;
        }
        double cycles = holds ? holding_cycles(work, &part) : tile_cycles(work, &part, tiles == 1);
        nest.arithmetic += count > 0 ? others * count * cycles : 0;
        nest.length += count > 0 ? part.sizes[0] * part.sizes[1] * part.ways : 0;
    }

    nest.ways = tile.ways;
    nest.crowded = is_crowded(work, &tile);
    // A longer term may have constants of its own, which should stay in their registers.
    nest.vacates = work->operations == 1 &&
                   (nest.crowded || work->depth * tile.sizes[0] * tile.sizes[1] >= LONG_TILE_TERMS);
    if (nest.arithmetic + job->length_price * nest.length <
        best->arithmetic + job->length_price * best->length)
        *best = nest;
}

// The operands of a large product come from afar. A tile one cache line wide takes the least of
// them for each turn, and so leaves the nearest cache room for the longest stretch of the sum.
// Where a vector fills a line, such a tile would need a load for every product.
static bool is_too_wide(const Work *work, const Tile *tile) {
    const Job *job = work->job;
    int lanes = job->isa->lanes, vectors = loads_of(1u << work->lane, tile);
    return step_points(job->step) > LARGE_PRODUCT_POINTS &&
           job->step->extents[AXIS_R] >= FEWEST_ROWS_OF_LARGE_PRODUCT && lanes < LINE_FLOATS &&
           vectors * lanes > LINE_FLOATS && vectors < tile->sizes[0] * tile->sizes[1] &&
           job->step->extents[work->lane] > LONGEST_SHORT_AXIS;
}

static void consider_sizes(const Work *work, Axis first, Axis second, Nest *best) {
    const Job *job = work->job;
    int registers = job->isa->registers;
    bool is_product = work->operand_count > 1 && work->operations <= 2;
    int most_points = is_product ? registers : MOST_PLAIN_POINTS;
    int most_ways = job->step->reduction == REDUCE_BYTES ? 1 : MOST_WAYS;
    for (int ways = 1; ways <= most_ways && ways <= work->depth; ways *= 2)
        for (int a = 1; a <= registers && a <= nest_units(job, work->lane, first); a++)
            for (int b = 1; b <= nest_units(job, work->lane, second); b++) {
                Tile tile = {{first, second}, {a, b}, ways};
                if (a * b * ways > most_points ||
                    (a * b * ways > 1 && registers_for(work, &tile) > registers))
                    break;
                if (!is_too_wide(work, &tile))
                    consider(work, tile, best);
            }
}

// A map has no sums to keep, so it is unrolled only as far as thins out its loop's own cost.
static Nest tile_map(const Work *work) {
    const Job *job = work->job;
    Nest nest = whole_nest(job, work->lane);
    double vectors = 1;
    for (Axis axis = 0; axis < AXES; axis++)
        vectors *= nest.splits[axis].count;
    int units = nest_units(job, work->lane, work->lane);
    int size = WIDEST_MAP_TILE;
    while (size > 1 && (size * work->operations > UNROLLED_MAP_OPERATIONS ||
                        vectors / size < job->length_price * size))
        size /= 2;
    while (units % size)
        size--;
    if (size > 1)
        nest.splits[work->lane] = (Split){size, units / size, 0, 0};
    nest.arithmetic = vectors * fmax(1, (double)work->operations / PIPES);
    return nest;
}

Axis lane_for_skipping(const Job *job, const Access *skipped) {
    const Step *step = job->step;
    AxisSet lacking = access_axes(&step->result) & ~access_axes(skipped);
    bool is_matrix_product = step->weighs && step->kind == STEP_SET &&
                             step->reduction == REDUCE_SUM && axis_count(step->reduced) == 1 &&
                             first_axis(step->reduced) <= AXIS_I && axis_count(lacking) == 1 &&
                             first_axis(lacking) <= AXIS_I;
    bool pays = job->isa->has_masks && skipped->tensor->density <= DENSEST_SKIPPED;
    return is_matrix_product && pays ? first_axis(lacking) : NO_AXIS;
}

// One row of vectors, which loads a new operand for every product. That keeps pace only from the
// nearest cache, so the row is no wider than a mask's worth of them can be there.
static Nest tile_skipping(const Job *job, Axis lane, const Access *skipped) {
    assert(lane < AXES);
    const Isa *isa = job->isa;
    Nest nest = whole_nest(job, lane);
    int fitting = isa->l1_bytes / (MASK_BITS * isa->lanes * (int)sizeof(float)) - SPARE_VECTORS;
    int units = nest_units(job, lane, lane), size = split_evenly(units, fitting).size;
    size += size % (LINE_FLOATS / isa->lanes) && size < units;
    Split split = nest.splits[lane] = split_whole(units, size);
    int depth = job->step->extents[first_axis(job->step->reduced)];
    double turn = fmax(LATENCY, (split.size + 2.0) / LOAD_PORTS);
    double tile = depth * skipped->tensor->density * turn +
                  divide_up(depth, MASK_BITS) * MASK_CYCLES + split.size;
    nest.skipped = skipped;
    nest.arithmetic = tile * split_tiles(split) * tensor_size(job->step->result.tensor) /
                      job->step->extents[lane];
    return nest;
}

static int update_operations(const Optimizer *optimizer) {
    if (optimizer->kind != OPTIMIZER_SGD)
        return ADAPTIVE_UPDATE_OPERATIONS;
    return optimizer->momentum != 0 ? MOMENTUM_UPDATE_OPERATIONS : 1;
}

int step_operations(const Graph *graph, const Step *step) {
    int operations = expr_cost(graph->pool, step->formula);
    if (step->kind == STEP_UPDATE)
        operations += update_operations(&graph->network->blueprint.settings.optimizer);
    for (int i = 0; i < step->operand_count; i++)
        operations +=
            graph->operands[step->operands[i]].kind == OPERAND_RANDOM ? RANDOM_OPERATIONS : 0;
    return operations;
}

Nest choose_tile(const Job *job, Axis lane, const Access *skipped) {
    const Step *step = job->step;
    if (skipped)
        return tile_skipping(job, lane, skipped);
    Work work = {job, lane, step_operations(job->graph, step), 1, {0}, 0};
    if (!step->reduced)
        return tile_map(&work);

    work.operations += step->reduction == REDUCE_BYTES
                           ? 2
                           : !(step->formula->op == OP_MULTIPLY && job->isa->has_fma);
    for (int i = 0; i < step->operand_count && work.operand_count < COUNT_OF(work.operands); i++)
        work.operands[work.operand_count++] =
            access_axes(&job->graph->operands[step->operands[i]].access);
    for (Axis axis = 0; axis < AXES; axis++)
        if (has_axis(step->reduced, axis))
            work.depth *= nest_units(job, lane, axis);

    Nest best = {.arithmetic = INFINITY};
    AxisSet tiled = access_axes(&step->result) | 1u << NO_AXIS;
    consider_sizes(&work, NO_AXIS, NO_AXIS, &best);
    for (Axis first = 0; first < AXES; first++)
        for (Axis second = first + 1; second <= NO_AXIS; second++)
            if (has_axis(tiled, first) && has_axis(tiled, second))
                consider_sizes(&work, first, second, &best);
    return best;
}
