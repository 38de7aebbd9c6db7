// What the hardware cannot see coming: shuffled rows, and the weights that a tile will update.
// Products fetch them a little at a time, so that the wait hides behind their arithmetic.
#include "compiler/plan/passes.h"

#include <math.h>

constexpr int CYCLES_PER_LINE = 40;
constexpr int LINES_AT_ONCE = 32;
constexpr int FEW_ROWS = 4;
constexpr int MOST_LINES_A_TURN = 4;
constexpr int LEAST_STREAM_LEAD = 28 * LINE_FLOATS;
constexpr double LARGEST_FETCHED_BATCH = 1.25; // of the second cache
constexpr double LEAST_STREAMED = 1.15;        // of the nearest cache: it keeps most of any less

// The cache lines that it can fetch and not be held up.
static double capacity(const Kernel *kernel) {
    if (!kernel_head(kernel) || !kernel_head(kernel)->reduced)
        return 0;
    return fmin(kernel->cycles / CYCLES_PER_LINE,
                (double)kernel_turns(kernel, kernel->nest.result_loops) * LINES_AT_ONCE);
}

// Lines that are asked for together queue up, and hold up the tile's own loads behind them.
static int spreading_period(const Kernel *kernel, long lines) {
    const Nest *nest = &kernel->nest;
    Axis summed = nest->loops[nest->result_loops];
    if (nest->skipped || nest->loop_count != nest->result_loops + 1 || summed == nest->lane)
        return 0;
    int period =
        1 << (int)fmax(0, floor(log2((double)kernel_head(kernel)->extents[summed] / lines)));
    return period * lines <= kernel_head(kernel)->extents[summed] && period >= nest->ways ? period
                                                                                          : 0;
}

// In a softmax the core waits on a long chain of results, which hides the wait for a new page's
// address. The waits of several rows hide each other, and are best had at the start.
static Kernel *idlest_kernel(const Network *network, Routine *routine) {
    if (network->blueprint.signature.output_kind != OUTPUT_SOFTMAX || routine->rows > FEW_ROWS)
        return routine->kernels;
    for (int k = 0; k < routine->kernel_count; k++) {
        const Step *head = kernel_head(&routine->kernels[k]);
        if (head && head->reduction == REDUCE_MAX && head->layer >= network->layer_count - 1)
            return &routine->kernels[k];
    }
    return routine->kernels;
}

// Such a batch would push out its own first rows, and the work in hand. Its copy walks down one row
// at a time, which the hardware follows.
static bool outgrows_cache(const Isa *isa, const Routine *routine, double lines) {
    const Buffer *inputs = routine->kernels->uses->buffer;
    return lines * LINE_FLOATS * sizeof(float) > LARGEST_FETCHED_BATCH * isa->l2_bytes &&
           !inputs->in_place && inputs->inner == 1;
}

void schedule_lookahead(const Plan *plan, Routine *routine) {
    const Graph *graph = plan->graph;
    const Signature *signature = &graph->network->blueprint.signature;
    bool has_values = signature->output_kind != OUTPUT_SOFTMAX && !signature->autoencoder;
    int floats = shape_size(signature->input) + (has_values ? signature->output_width : 1);
    double row_lines = divide_up(floats, LINE_FLOATS) + 1, lines = row_lines * routine->rows,
           total = 0;
    if (!routine->kernel_count || outgrows_cache(plan->isa, routine, lines))
        return;
    if (lines <= LINES_AT_ONCE) {
        idlest_kernel(graph->network, routine)->follows_fetch = true;
        return;
    }
    for (int k = 0; k < routine->kernel_count; k++)
        total += capacity(&routine->kernels[k]);
    for (int k = routine->kernel_count - 1, end = routine->rows; k >= 0 && total > 0; k--) {
        Kernel *kernel = &routine->kernels[k];
        int rows = (int)fmin(end, ceil(capacity(kernel) * fmax(1, lines / total) / row_lines));
        double tiles = (double)kernel_turns(kernel, kernel->nest.result_loops);
        long each = (long)ceil(rows * row_lines / tiles);
        kernel->lookahead =
            (Fetch){end - rows, end, each, each ? spreading_period(kernel, each) : 0};
        end -= rows;
    }
}

void schedule_weight_fetches(const Plan *plan, Routine *routine) {
    const Isa *isa = plan->isa;
    for (int k = 0; k < routine->kernel_count; k++) {
        Kernel *kernel = &routine->kernels[k];
        const Step *head = kernel_head(kernel);
        if (!head || !head->reduced || isa->lanes == 1)
            continue;
        const Step *last = kernel->stages[kernel->stage_count - 1].step;
        const Tensor *weights = last->result.tensor;
        if (last->kind != STEP_UPDATE || !crowds_second_cache(isa, weights))
            continue;
        const Nest *nest = &kernel->nest;
        // A walk down one panel is a stream that the hardware does see coming.
        if (plan->persistent[weights->id]->panels.width && nest->loops[0] == nest->lane)
            continue;
        double lines = size_with_moments(weights) / LINE_FLOATS /
                       (double)kernel_turns(kernel, nest->result_loops);
        double turns = step_points(head) / tensor_size(weights) / nest->ways;
        if (nest_blocks_a_sum(nest, head))
            turns *= (double)nest->block / head->extents[nest->block_axis];
        if (nest->skipped)
            turns *= nest->skipped->tensor->density;
        if (lines <= MOST_LINES_A_TURN * turns)
            kernel->weight_fetches = (int)ceil(lines / turns);
    }
}

// Whether a tile's sum walks down the rows of these weights, and no other tile comes back for them.
static bool is_read_once(const Kernel *kernel, const Access *read) {
    const Nest *nest = &kernel->nest;
    for (int level = 0; level < nest->result_loops; level++)
        if (!has_axis(access_axes(read), nest->loops[level]) &&
            split_tiles(nest->splits[nest->loops[level]]) > 1)
            return false;
    return read->tensor->persistent && access_dim(read, nest->lane) >= 0 &&
           nest->loop_count == nest->result_loops + 1 &&
           nest->loops[nest->result_loops] != nest->lane;
}

// Fetches take turns with the loads. They pay in a walk down whole rows of several vectors, and
// between blocks only if some of the weights lie beyond the second cache.
static bool gains_by_fetching(const Isa *isa, const Kernel *kernel, const Access *weights) {
    const Nest *nest = &kernel->nest;
    Split across = nest->splits[nest->lane];
    if (kernel_head(kernel)->reduction != REDUCE_SUM)
        return false;
    if (nest->block_axis != NO_AXIS)
        return tensor_size(weights->tensor) * sizeof(float) > isa->l2_bytes / 2.0;
    return split_tiles(across) == 1 && across.size * isa->lanes > 2 * LINE_FLOATS;
}

// Plain C has no cache to count on, and where a vector fills a line this would double the loads.
void schedule_streams(const Plan *plan, Routine *routine) {
    const Isa *isa = plan->isa;
    if (isa->lanes == 1 || isa->lanes == LINE_FLOATS ||
        (double)plan->persistent_floats * sizeof(float) < LEAST_STREAMED * isa->l1_bytes)
        return;
    for (Kernel *kernel = routine->kernels; kernel < routine->kernels + routine->kernel_count;
         kernel++) {
        const Step *head = kernel_head(kernel);
        const Nest *nest = &kernel->nest;
        for (int i = 0; head && head->weighs && !nest->skipped && i < head->operand_count; i++) {
            const Access *read = operand_access(plan->graph, head->operands[i]);
            if (!read || !is_read_once(kernel, read) || !gains_by_fetching(isa, kernel, read))
                continue;
            const Buffer *buffer = kernel_buffer(kernel, kernel->stages, read);
            if (buffer->tail) // its loads take all the turns
                continue;
            long row = buffer->strides[access_dim(read, nest->loops[nest->result_loops])];
            // Whole rows ahead, since a tile may take only a strip of each.
            int rows = (int)fmax(nest_blocks_a_sum(nest, head) ? nest->block : 1,
                                 divide_up(LEAST_STREAM_LEAD, (int)row));
            kernel->stream = (Stream){read, row, rows * row};
        }
    }
}
