// A slab is the part of an operand that all the tiles of a product's inner loop read: one tile's
// columns of one block of the sum. It may be worth an array of its own, which the first tile fills.
#include "compiler/plan/passes.h"

constexpr int PAGES_AT_HAND_BYTES = 64 * 4096; // whose addresses a core keeps translated
constexpr int FEWEST_TILES_TO_COPY = 16;
constexpr int FAR_OPERAND = 4; // second caches. Half as many tiles repay a copy from that far

// The loop that passes over a slab, or NO_AXIS if there is none or the nearest cache is too small.
static Axis passing_loop(const Isa *isa, const Kernel *kernel) {
    const Nest *nest = &kernel->nest;
    const Step *head = kernel_head(kernel);
    bool is_matrix_product = head && head->weighs && head->operand_count == 2 && !nest->skipped &&
                             nest->result_loops == 2 && nest->loop_count == 3 &&
                             has_axis(access_axes(&head->result), nest->lane);
    if (!is_matrix_product || slab_floats(isa, kernel) * sizeof(float) > (size_t)isa->l1_bytes)
        return NO_AXIS;
    if (nest->loops[0] == nest->lane)
        return nest->loops[1];
    bool is_one_strip = split_tiles(nest->splits[nest->lane]) == 1 && nest->block_level == 0;
    return is_one_strip ? nest->loops[0] : NO_AXIS;
}

static const Access *operand_in_lanes(const Graph *graph, const Kernel *kernel) {
    const Step *head = kernel_head(kernel);
    const Access *first = operand_access(graph, head->operands[0]);
    return access_dim(first, kernel->nest.lane) >= 0 ? first
                                                     : operand_access(graph, head->operands[1]);
}

static bool packs_large_weights(const Plan *plan, const Kernel *kernel) {
    const Step *step = kernel_head(kernel);
    if (kernel->stage_count > 1 || !step_packs_halves(step))
        return false;
    const Tensor *source = operand_access(plan->graph, step->operands[0])->tensor;
    return source->persistent && outgrows_second_cache(plan->isa, source);
}

// Returns whether the product that reads these halves now packs them.
static bool hand_over(const Plan *plan, Kernel *packer) {
    Kernel *product = packer + 1;
    while (!step_reads(plan->graph, kernel_head(product), kernel_head(packer)->result.tensor))
        product++;
    if (product->nest.lane != packer->nest.lane || passing_loop(plan->isa, product) != AXIS_R ||
        product->nest.block_axis == AXIS_R)
        return false;
    product->slab = (Slab){operand_in_lanes(plan->graph, product), AXIS_R, packer->stages};
    product->cycles += packer->cycles;
    return true;
}

// Packed in a pass of their own, large weights would go out to a far cache and come back.
void pack_into_slabs(const Plan *plan, Routine *routine) {
    Kernel *kept = routine->kernels, *end = kept + routine->kernel_count;
    for (Kernel *kernel = routine->kernels; kernel < end; kernel++)
        if (!packs_large_weights(plan, kernel) || !hand_over(plan, kernel))
            *kept++ = *kernel;
    routine->kernel_count = (int)(kept - routine->kernels);
}

// Whether each turn of the sum takes one line from a page whose address must be translated anew.
static bool is_scattered(const Isa *isa, const Kernel *kernel, const Access *read) {
    const Buffer *buffer = kernel_buffer(kernel, kernel->stages, read);
    long stride = buffer->strides[access_dim(read, first_axis(kernel_head(kernel)->reduced))];
    return slab_columns(isa, kernel) == LINE_FLOATS &&
           stride * slab_rows(kernel) * sizeof(float) > PAGES_AT_HAND_BYTES;
}

static bool repays_copy(const Isa *isa, const Nest *nest, Slab slab) {
    Split split = nest->splits[slab.loop];
    int tiles = slab.loop == nest->block_axis ? nest->block / split.size : split_tiles(split);
    bool is_far =
        tensor_size(slab.operand->tensor) * sizeof(float) > (double)FAR_OPERAND * isa->l2_bytes;
    return tiles >= FEWEST_TILES_TO_COPY / (is_far ? 2 : 1);
}

void copy_into_slabs(const Plan *plan, Routine *routine) {
    for (int k = 0; k < routine->kernel_count; k++) {
        Kernel *kernel = &routine->kernels[k];
        Axis loop = passing_loop(plan->isa, kernel);
        if (loop == NO_AXIS || kernel->slab.operand)
            continue;
        Slab slab = {operand_in_lanes(plan->graph, kernel), loop, nullptr};
        if (is_scattered(plan->isa, kernel, slab.operand) &&
            repays_copy(plan->isa, &kernel->nest, slab))
            kernel->slab = slab;
    }
}
