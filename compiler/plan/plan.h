// Every decision about the generated code, as plain data: kernels, tiles, buffers and barriers.
#ifndef COMPILER_PLAN_PLAN_H
#define COMPILER_PLAN_PLAN_H

#include "compiler/plan/nest.h"

// A tensor in one layout. Dimension `inner` is contiguous and padded to whole vectors. Padding,
// and rows past the end of a short batch, may hold anything: every sum stops short of them.
typedef struct {
    const Tensor *tensor;
    int inner;
    bool is_copy; // the transposed twin of the tensor's own buffer
    long strides[DIMS];
    long floats; // of one copy; moments follow at this distance
    long offset; // among the persistent buffers, or among its program's scratch buffers
    int first_kernel, last_kernel;
} Buffer;

static inline bool buffer_persists(const Buffer *buffer) {
    return buffer->tensor->persistent && !buffer->is_copy;
}

typedef struct {
    Buffer *buffer;
    bool written;
} Use;

// A step within a kernel.
typedef struct {
    const Step *step;
    Axis loop_of[AXES + 1]; // for each of its axes, the first step's axis that stands for it
    bool stored;            // false if its result lives only in registers
    bool feeds_next;        // a later stage reads its result
} Stage;

// A kernel's part in fetching the next batch: some of its rows, so many cache lines for each tile.
typedef struct {
    int first_row, end_row;
    long lines;
} Fetch;

// One function of the generated code: a step with the maps that finish it, or a transposition.
typedef struct {
    Stage *stages; // none in a transposition, which copies uses[0] to uses[1]
    int stage_count;
    Nest nest;
    Use *uses;
    int use_count;
    double cycles;
    const Access *addend;  // what its second stage adds to the sums, which start from it instead
    bool finishes_in_loop; // its later stages are too long to write out for each accumulator

    bool shared;        // by the team; otherwise it is member 0's
    int task_loops;     // how many of the outer loops count out its tasks
    bool waits;         // for the whole team, before it starts
    bool repeats_tasks; // each block goes over the same tasks, so their count starts again
    Fetch lookahead;
    int weight_fetches; // lines of the weights to be updated, that each turn of the sum fetches
} Kernel;

typedef struct {
    int rows;
    Kernel *kernels;
    int kernel_count;
    long scratch_floats;
    bool prefetches_on_receipt; // a batch is so small that no kernel needs to look ahead
} Routine;

typedef struct {
    const Isa *isa;
    const Graph *graph;
    Routine routines[PROGRAM_KINDS];
    Buffer **persistent; // by tensor id
    long persistent_floats, scratch_floats;
    int useful_threads;
} Plan;

typedef struct {
    const Isa *isa;
    bool hosted;            // by the runtime, which brings threads and shuffled batches
    const Plan *layouts_of; // a plan of the same graph, whose parameters' layouts this one keeps
} PlanRequest;

Plan *plan_graph(Arena *arena, const Graph *graph, PlanRequest request);

// The kernel's first step, or NULL in a transposition.
static inline const Step *kernel_head(const Kernel *kernel) {
    return kernel->stage_count ? kernel->stages[0].step : NULL;
}

// The buffer through which a stage reaches an access; NULL if it is in registers.
const Buffer *kernel_buffer(const Kernel *kernel, const Stage *stage, const Access *access);
// Which of a stage's own axes is in the lanes.
Axis stage_lane(const Kernel *kernel, const Stage *stage);
// The number of turns that the kernel's first `loops` loops make together.
long kernel_turns(const Kernel *kernel, int loops);

const char *tile_text(const Plan *plan, const Kernel *kernel);
void dump_plan(const Plan *plan, FILE *out);

#endif
