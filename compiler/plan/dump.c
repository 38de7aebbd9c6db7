// A plan in words, for `--dump plan` and for the comment above each kernel.
#include "compiler/plan/plan.h"

const char *tile_text(const Plan *plan, const Kernel *kernel) {
    Arena *arena = plan->graph->arena;
    const Nest *nest = &kernel->nest;
    const char *loops = "", *tile = "";
    for (int i = 0; i < nest->loop_count; i++) {
        Axis axis = nest->loops[i];
        int size = nest->splits[axis].size;
        loops = arena_format(arena, "%s%s%c < %d", loops, i ? ", " : "", axis_letter(axis),
                             kernel_head(kernel)->extents[axis]);
        if (axis == nest->lane)
            tile = arena_format(arena, "%s%s%d vector%s of %c", tile, *tile ? " by " : "", size,
                                size == 1 ? "" : "s", axis_letter(axis));
        else if (size > 1)
            tile = arena_format(arena, "%s%s%d %c", tile, *tile ? " by " : "", size,
                                axis_letter(axis));
    }
    const char *text = *tile ? arena_format(arena, "%s; tiles of %s", loops, tile) : loops;
    if (nest->skipped)
        text = arena_format(arena, "%s; skips the zeros of %s", text, nest->skipped->tensor->name);
    if (nest->ways > 1)
        text = arena_format(arena, "%s, %d ways", text, nest->ways);
    if (nest->block_axis != NO_AXIS)
        text = arena_format(arena, "%s; %c in blocks of %d", text, axis_letter(nest->block_axis),
                            nest->block);
    if (kernel->slab.operand)
        text = arena_format(arena, "%s; %s in slabs", text, kernel->slab.operand->tensor->name);
    return text;
}

static void dump_kernel(const Plan *plan, const Kernel *kernel, FILE *out) {
    fprintf(out, "  %s%.0f cycles", kernel->waits ? "wait\n  " : "", kernel->cycles);
    if (kernel->shared)
        fprintf(out, ", shared along %c", axis_letter(kernel->divided));
    if (kernel->nest.loop_count)
        fprintf(out, ": %s", tile_text(plan, kernel));
    fputc('\n', out);
    for (int u = 0; u < kernel->use_count; u++) {
        const Buffer *buffer = kernel->uses[u].buffer;
        if (kernel->uses[u].written && buffer->panels.width)
            fprintf(out, "    writes %s in panels of %zu\n", buffer->tensor->name,
                    buffer->panels.width);
    }
    for (int c = 0; c < kernel->claims.count; c++)
        fprintf(out, "    claims %s\n", kernel->claims.buffers[c]->tensor->name);
    if (kernel->on_the_way)
        fprintf(out, "    updates the weights as it reads them, and works on the next row\n");
    if (kernel->slab.packing)
        fprintf(out, "    %s (a slab at a time)\n",
                step_text(plan->graph, kernel->slab.packing->step));
    if (!kernel->stage_count)
        fprintf(out, "    transpose %s\n", kernel->uses[0].buffer->tensor->name);
    for (int s = 0; s < kernel->stage_count; s++)
        fprintf(out, "    %s%s\n", step_text(plan->graph, kernel->stages[s].step),
                points_at_rows(kernel)     ? " (in place)"
                : kernel->stages[s].stored ? ""
                                           : " (in registers)");
}

void dump_plan(const Plan *plan, FILE *out) {
    fprintf(out, "%s, %ld persistent floats, useful threads: %d\n", plan->isa->name,
            plan->persistent_floats, plan->useful_threads);
    for (ProgramKind kind = 0; kind < PROGRAM_KINDS; kind++) {
        const Routine *routine = &plan->routines[kind];
        if (routine->kernel_count)
            fprintf(out, "%s, %d rows, %ld scratch floats\n", program_names[kind], routine->rows,
                    routine->scratch_floats);
        for (int k = 0; k < routine->kernel_count; k++)
            dump_kernel(plan, &routine->kernels[k], out);
    }
}
