// The planner's passes over one program, in the order in which plan.c runs them.
#ifndef COMPILER_PLAN_PASSES_H
#define COMPILER_PLAN_PASSES_H

#include "compiler/plan/plan.h"

// Groups steps into kernels.
void fuse_steps(Arena *arena, const Graph *graph, const Program *program, const Nest *nests,
                Routine *routine);
// Moves the packing of large weights into the product that reads them.
void pack_into_slabs(const Plan *plan, Routine *routine);
// Gives each kernel its buffers, and adds the transpositions that they call for.
void connect_buffers(Arena *arena, Plan *plan, const signed char *inner, Routine *routine);
// Spares the copy of the inputs, which may be null, if every reader can do without it.
void leave_in_place(Routine *routine, const Tensor *inputs);
// Has the end of a one-row step begin the next, where it can.
void overlap_steps(Arena *arena, const Plan *plan, Routine *routine);
// Gives scratch buffers their offsets. Those that are never alive together share memory.
void place_scratch(Arena *arena, const Plan *plan, Routine *routine);
// How many threads would make the routine faster.
int count_useful_threads(const Routine *routine);
// Decides which kernels a team shares, and along which axes.
void share_kernels(Arena *arena, const Plan *plan, Routine *routine);
// Cuts buffers into panels, where that gives each member memory of its own to write.
void cut_panels(Arena *arena, const Plan *plan);
// Decides which products copy the scattered rows that their tiles share.
void copy_into_slabs(const Plan *plan, Routine *routine);
// Decides which kernels take back the lines that other members have read.
void schedule_claims(Arena *arena, const Graph *graph, Routine *routine);
// Decides where a team waits.
void place_waits(Routine *routine);
// Decides which kernels fetch the next batch.
void schedule_lookahead(const Plan *plan, Routine *routine);
// Decides which kernels fetch the weights that they update.
void schedule_weight_fetches(const Plan *plan, Routine *routine);
// Sets the ends of fixed weights' rows apart: as the model does, if there is one.
void cut_tails(Arena *arena, const Plan *plan, const Plan *model);
// Decides which products fetch their weights ahead.
void schedule_streams(const Plan *plan, Routine *routine);

// With their moments they take half of it, so the rest of a step pushes them out.
static inline bool crowds_second_cache(const Isa *isa, const Tensor *weights) {
    return size_with_moments(weights) * sizeof(float) >= isa->l2_bytes / 2.0;
}
// Picks among each shared kernel's divisible axes.
void choose_owners(Arena *arena, const Plan *plan, Routine *routine);
// Merges it with any other use that the kernel has of that buffer.
void add_use(Arena *arena, Kernel *kernel, Use use);
void cut_into_panels(const Isa *isa, Buffer *buffer, int width);
void cut_off_tail(Arena *arena, const Isa *isa, Buffer *buffer, int first_column);
Buffer *new_buffer(Arena *arena, const Isa *isa, const Tensor *tensor, int inner);

#endif
