// Which products keep a slab in an array of its own.
#include "compiler/plan/passes.h"

constexpr int TRANSLATED_PAGES = 64; // whose addresses a core keeps at hand
constexpr int FEWEST_TILES_TO_COPY = 16;
constexpr int FAR_OPERAND_CACHES = 4; // an operand this many times the second cache is slow to read

// The inner of a product's two loops, if all its tiles have the same lanes; or else NO_AXIS.
static Axis loop_within_strip(const Nest *nest) {
    if (nest->loops[0] == nest->lane)
        return nest->loops[1];
    bool is_one_strip = nest->loops[1] == nest->lane && split_tiles(nest->splits[nest->lane]) == 1;
    return is_one_strip && nest->block_level == 0 ? nest->loops[0] : NO_AXIS;
}

// Its operand is null unless the kernel is a matrix product with a slab that the nearest cache
// holds.
static Slab find_slab(const Plan *plan, const Kernel *kernel) {
    const Nest *nest = &kernel->nest;
    const Step *head = kernel_head(kernel);
    if (!head || !head->weighs || nest->skipped || nest->result_loops != 2 ||
        nest->loop_count != 3 || loop_within_strip(nest) == NO_AXIS)
        return (Slab){};
    Slab slab = {.loop = loop_within_strip(nest), .summed = nest->loops[2]};
    slab.rows = nest_span(nest, head, slab.summed);
    slab.columns = nest->splits[nest->lane].size * plan->isa->lanes;
    if ((double)slab.rows * slab.columns * sizeof(float) > plan->isa->l1_bytes)
        return (Slab){};
    for (int i = 0; i < head->operand_count; i++) {
        const Access *read = operand_access(plan->graph, head->operands[i]);
        if (read && access_axes(read) == (1u << nest->lane | 1u << slab.summed) &&
            access_dim(read, slab.summed) >= 0)
            slab.operand = read;
    }
    return slab;
}

static bool packs_large_weights(const Plan *plan, const Kernel *kernel) {
    const Step *step = kernel_head(kernel);
    if (kernel->stage_count > 1 || !step_packs_halves(step))
        return false;
    const Tensor *source = operand_access(plan->graph, step->operands[0])->tensor;
    return source->persistent && crowds_second_cache(plan->isa, source);
}

// Returns whether the product that reads these halves now packs them. There is always just one.
static bool hand_over(const Plan *plan, Kernel *packer) {
    const Tensor *halves = kernel_head(packer)->result.tensor;
    Kernel *product = packer + 1;
    while (!step_reads(plan->graph, kernel_head(product), halves))
        product++;
    Slab slab = find_slab(plan, product);
    if (!slab.operand || slab.operand->tensor != halves ||
        product->nest.lane != packer->nest.lane || slab.loop == product->nest.block_axis)
        return false;
    slab.packing = packer->stages;
    product->slab = slab;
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

// Its rows are single lines, on so many pages that every tile would translate their addresses anew.
static bool is_scattered(const Kernel *kernel, Slab slab) {
    const Buffer *buffer = kernel_buffer(kernel, kernel->stages, slab.operand);
    long stride = buffer->strides[access_dim(slab.operand, slab.summed)];
    return slab.columns == LINE_FLOATS && stride * slab.rows / PAGE_FLOATS > TRANSLATED_PAGES;
}

// A copy also asks for far rows all at once, so fewer tiles repay it.
static bool repays_copy(const Isa *isa, const Nest *nest, Slab slab) {
    Split split = nest->splits[slab.loop];
    int tiles = slab.loop == nest->block_axis ? nest->block / split.size : split_tiles(split);
    bool is_far =
        tensor_size(slab.operand->tensor) * sizeof(float) / isa->l2_bytes > FAR_OPERAND_CACHES;
    return tiles >= FEWEST_TILES_TO_COPY / (is_far ? 2 : 1);
}

void copy_into_slabs(const Plan *plan, Routine *routine) {
    for (int k = 0; k < routine->kernel_count; k++) {
        Kernel *kernel = &routine->kernels[k];
        Slab slab = find_slab(plan, kernel);
        if (slab.operand && !kernel->slab.packing && is_scattered(kernel, slab) &&
            repays_copy(plan->isa, &kernel->nest, slab))
            kernel->slab = slab;
    }
}
