// Large weights that were packed in a pass of their own would go out to a far cache and come back.
// So a product that takes all its rows past one block of them packs that block as it gets there.
#include "compiler/plan/passes.h"

static bool packs_large_weights(const Plan *plan, const Kernel *kernel) {
    const Step *step = kernel_head(kernel);
    if (kernel->stage_count > 1 || !step_packs_halves(step))
        return false;
    const Tensor *source = operand_access(plan->graph, step->operands[0])->tensor;
    return source->persistent && outgrows_second_cache(plan->isa, source);
}

// Whether the tiles of one loop over rows all read the same block, and the nearest cache holds it.
static bool dwells_on_block(const Isa *isa, const Kernel *product) {
    const Nest *nest = &product->nest;
    const Step *head = kernel_head(product);
    if (axis_count(head->reduced) != 1 ||
        access_axes(&head->result) != (1u << AXIS_R | 1u << nest->lane))
        return false;
    bool rows_inside = nest->loops[1] == AXIS_R ||
                       (split_tiles(nest->splits[nest->lane]) == 1 && nest->block_level == 0);
    return rows_inside && nest->block_axis != AXIS_R &&
           packed_floats(isa, product) * sizeof(float) <= (size_t)isa->l1_bytes;
}

void pack_in_products(const Plan *plan, Routine *routine) {
    Kernel *kept = routine->kernels, *end = kept + routine->kernel_count;
    for (Kernel *kernel = routine->kernels; kernel < end; kernel++) {
        if (packs_large_weights(plan, kernel)) {
            Kernel *product = kernel + 1;
            while (
                !step_reads(plan->graph, kernel_head(product), kernel_head(kernel)->result.tensor))
                product++;
            if (product->nest.lane == kernel->nest.lane && dwells_on_block(plan->isa, product)) {
                product->packing = kernel->stages;
                product->packing->stored = false;
                product->cycles += kernel->nest.arithmetic;
                continue;
            }
        }
        *kept++ = *kernel;
    }
    routine->kernel_count = (int)(kept - routine->kernels);
}
