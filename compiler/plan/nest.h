// The loop nest that carries out a step, and the model of what it costs.
#ifndef COMPILER_PLAN_NEST_H
#define COMPILER_PLAN_NEST_H

#include "compiler/lower/graph.h"
#include "compiler/plan/isa.h"

constexpr int LINE_FLOATS = 16;   // in a cache line
constexpr int PAGE_FLOATS = 1024; // in a page of memory
constexpr int MASK_BITS = 64;     // how many values are searched for zeros at once

constexpr int MOST_SCATTERED_FLOATS = 64 << 10; // of inputs that a sum over rows reads in place

// Beyond that many terms, the C compiler keeps operands from turn to turn, and spills the sums.
constexpr int LONGEST_UNROLLED_LOOP = 7;
constexpr int MOST_UNROLLED_TERMS = 50;

// An axis is covered by `count` tiles of `size` units, and then `rest_count` of `rest_size`. A
// unit is a vector along the lane axis, and one element along any other.
typedef struct {
    int size, count;
    int rest_size, rest_count;
} Split;

typedef struct {
    Axis lane;             // NO_AXIS if the step has nothing to spread over the lanes
    const Access *skipped; // an operand whose zeros are passed over, or null
    Split splits[AXES];
    Axis loops[AXES]; // outermost first: the result's axes, then the reduced ones
    int result_loops, loop_count;
    bool crowded; // its tile needs nearly every register
    bool vacates; // the registers before each tile
    int ways;     // sets of accumulators that take turns in the innermost reduced loop

    // One more loop, ahead of loops[block_level], walks this axis `block` elements at a time, so
    // that the rest finds its operands in the cache. Between blocks, a sum waits in its result.
    Axis block_axis;
    int block, block_level;

    int length;                // of its code: the accumulators of all its tiles
    double arithmetic, cycles; // estimates, without and with the wait for memory
} Nest;

// A step, and what else its cost depends on.
typedef struct {
    const Isa *isa;
    const Graph *graph;
    const Step *step;
    const signed char *inner; // by tensor id: which dimension is contiguous, or -1 if undecided
    double resident_bytes;    // all that the program touches
    double length_price;      // the cycles that an accumulator must save, to be worth compiling
} Job;

static inline bool sum_is_unrolled(double turns, int accumulators) {
    return turns <= LONGEST_UNROLLED_LOOP && turns * accumulators <= MOST_UNROLLED_TERMS;
}

static inline int divide_up(int a, int b) { return (a + b - 1) / b; }
static inline int common_divisor(int a, int b) { return b ? common_divisor(b, a % b) : a; }

int nest_units(const Job *job, Axis lane, Axis axis);
static inline int split_tiles(Split split) { return split.count + split.rest_count; }
// Whole tiles, and one of what is left.
static inline Split split_whole(int units, int size) {
    return (Split){size, units / size, units % size, units % size > 0};
}
static inline bool nest_blocks_a_sum(const Nest *nest, const Step *step) {
    return has_axis(step->reduced, nest->block_axis);
}

// How much of an axis one block covers: all of it, unless it is the blocked one.
static inline int nest_span(const Nest *nest, const Step *step, Axis axis) {
    return axis == nest->block_axis ? nest->block : step->extents[axis];
}

// Then each tile takes one mask's worth of the sum, and the next tile is the next row's.
static inline bool nest_skips_by_rows(const Nest *nest) {
    return nest->skipped && nest->result_loops > 1;
}

// The dimension of an operand that must be contiguous, or -1 if any may be.
static inline int contiguous_dim(const Step *step, const Access *access, Axis lane,
                                 const Access *skipped) {
    return access_dim(access, access == skipped ? first_axis(step->reduced) : lane);
}

// Whether a step can read the inputs where the data set keeps them, given the dimension that it
// needs contiguous. Those rows are unaligned, so vectors must come from them only once; and they
// are scattered, so no prefetcher could follow a sum down more of them than the cache holds.
static inline bool can_read_in_place(const Step *step, const Access *access, int dim) {
    const int *extents = access->tensor->extents;
    if (dim < 0)
        return !has_axis(step->reduced, AXIS_R) ||
               tensor_size(access->tensor) <= MOST_SCATTERED_FLOATS;
    return dim == 1 && step_packs_halves(step) && extents[2] * extents[3] == 1;
}

// The layout of a tensor that nothing has a view on.
static inline int default_inner(const Tensor *tensor) { return tensor->extents[0] > 1; }

// Vector instructions for each point, apart from loads, stores and any sum.
int step_operations(const Graph *graph, const Step *step);

// The register tile with the least arithmetic time. Its loops are not ordered yet.
Nest choose_tile(const Job *job, Axis lane, const Access *skipped);
// The lanes of a product that passes over an operand's zeros, or NO_AXIS if it cannot.
Axis lane_for_skipping(const Job *job, const Access *skipped);
// Orders and blocks the loops for the caches.
Nest order_loops(const Job *job, Nest tiled);

// To bring this many bytes to the registers, from wherever a program of that size keeps them.
double streaming_cycles(const Job *job, double bytes);

#endif
