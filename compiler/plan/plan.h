// Every decision about the generated code, as plain data: kernels, tiles, buffers and barriers.
#ifndef COMPILER_PLAN_PLAN_H
#define COMPILER_PLAN_PLAN_H

#include "compiler/plan/nest.h"
#include "runtime/panels.h"

constexpr int TRANSPOSED_AT_ONCE = 64; // columns, where a team divides them

// A tensor in one layout. Dimension `inner` is contiguous and, but in a tail, padded to whole
// vectors. Padding, and rows past the end of a batch that is not filled, may hold anything: every
// sum stops short of them.
typedef struct Buffer {
    const Tensor *tensor;
    int inner;
    bool is_copy;  // the transposed twin of the tensor's own buffer
    bool in_place; // the batch's own rows, which kernels reach through a table of pointers
    bool has_twin; // odd members keep their paused sums in a second copy
    long strides[DIMS];
    Panels panels;    // of `inner`
    long floats;      // of one copy; moments follow at this distance
    long offset;      // among the persistent buffers, or among its program's scratch buffers
    long team_offset; // among the scratch buffers, when there is more than one thread
    int first_kernel, last_kernel;

    struct Buffer *tail; // holds the last few columns of `inner`, or is null
    int first_column;    // 0 but in a tail
} Buffer;

static inline int buffer_columns(const Buffer *buffer) {
    return buffer->tail ? buffer->tail->first_column
                        : buffer->tensor->extents[buffer->inner] - buffer->first_column;
}

// What its name adds to its tensor's.
static inline const char *buffer_suffix(const Buffer *buffer) {
    return buffer->is_copy ? "_transposed" : buffer->first_column ? "_tail" : "";
}

// How far an index of one dimension lies from its first.
static inline long buffer_distance(const Buffer *buffer, int dim, long index) {
    Panels panels = buffer->panels;
    return panels.width && dim == buffer->inner
               ? (long)in_panels(index, panels.width, panels.stride)
               : index * buffer->strides[dim];
}

static inline bool buffer_persists(const Buffer *buffer) {
    return buffer->tensor->persistent && !buffer->is_copy;
}

static inline bool buffer_is_scratch(const Buffer *buffer) {
    return !buffer_persists(buffer) && !buffer->in_place;
}

// What a range of one of a kernel's axes reaches, if not the same range of a dimension.
enum { REACHES_ELSEWHERE = DIMS, REACHES_ALL };

typedef struct {
    Buffer *buffer;
    bool written;
    bool unbroken;       // it needs all of the buffer's `inner` in one piece
    bool reads_anywhere; // so the buffer could be left in place
    int reaches[AXES];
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
    int period; // or, if this is not 0, one in each stretch of the sum that is this long
} Fetch;

// Buffers that a later kernel will write, whose lines each member takes back from those that read
// them.
typedef struct {
    const Buffer **buffers;
    int count;
    long lines; // for each tile
} Claims;

// Weights that a product reads once, in order, from beyond the nearest cache.
typedef struct {
    const Access *weights; // or null
    long row, lead;        // floats: from one turn of the sum to the next, and to what is fetched
} Stream;

// What all the tiles of one loop read of an operand: their columns of one block of the sum. The
// first of them puts it in an array on the stack.
typedef struct {
    const Access *operand; // or null
    Axis loop, summed;
    int rows, columns;
    Stage *packing; // makes the operand, which then has no buffer; null if the slab is a copy
} Slab;

// One function of the generated code: a step with the maps that finish it, or a transposition.
typedef struct Kernel {
    Stage *stages; // none in a transposition, which copies uses[0] to uses[1]
    int stage_count;
    Nest nest;
    Use *uses;
    int use_count;
    double cycles;
    const Access *addend;  // what its second stage adds to the sums, which start from it instead
    bool finishes_in_loop; // its later stages are too long to write out for each accumulator
    bool unrolls_side;     // but that loop writes them out for the tile's shorter side
    bool unrolls_strides;  // a short sum is unrolled even if it goes by vectors or in several ways

    bool shared;       // by the team; otherwise it is member 0's
    AxisSet divisible; // in a transposition r and o stand for the first dimensions, y for the rest
    Axis divided;      // one of those: its tasks are numbered along that axis first
    int task_loops;    // how many of the outer loops count out its tasks
    bool waits;        // for the whole team, before it starts
    Claims claims;
    Fetch lookahead;
    bool follows_fetch; // of the whole next batch, which is too small to spread over kernels
    int weight_fetches; // lines of the weights to be updated, that each turn of the sum fetches
    Stream stream;
    Slab slab;

    // An update of each weight, just before it is read. The kernel then works on the next row.
    const struct Kernel *on_the_way;
    bool may_be_done; // by such a kernel, in the step before
} Kernel;

typedef struct {
    int rows;
    bool is_filled; // as its program is
    Kernel *kernels;
    int kernel_count;
    long scratch_floats;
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
    bool inputs_at_hand;    // a batch's rows already lie in memory, as the network wants them
    bool fixed_weights;     // each parameter is a constant array, and its offset goes unused
    const Plan *layouts_of; // a plan of the same graph, whose parameters' layouts this one keeps
} PlanRequest;

Plan *plan_graph(Arena *arena, const Graph *graph, PlanRequest request);

// The kernel's first step, or null in a transposition.
static inline const Step *kernel_head(const Kernel *kernel) {
    return kernel->stage_count ? kernel->stages[0].step : nullptr;
}

// The kernel as it is while it fills its slab: it reads buffers, and any packing is its one stage.
static inline Kernel slab_filler(const Kernel *kernel) {
    Kernel filler = *kernel;
    filler.slab.operand = nullptr;
    if (kernel->slab.packing) {
        filler.stages = kernel->slab.packing;
        filler.stage_count = 1;
    }
    return filler;
}

// A call to a shorter kernel would show in the time. To inline a longer only slows the C compiler,
// and one that seldom runs would crowd the others' registers.
constexpr int LONGEST_INLINED_KERNEL = 1500; // cycles
static inline bool kernel_is_long(const Kernel *kernel) {
    return kernel->cycles > LONGEST_INLINED_KERNEL || kernel->may_be_done;
}

// It receives inputs that stay in place. Each member makes its own table of their rows.
static inline bool points_at_rows(const Kernel *kernel) {
    return kernel->uses[0].buffer->in_place && kernel_head(kernel)->kind == STEP_RECEIVE;
}

// Its table of rows has the next step's row too.
static inline bool overlaps_steps(const Routine *routine) {
    return routine->kernels[routine->kernel_count - 1].on_the_way;
}

// The buffer through which a stage reaches an access; null if it is in registers, or is packed
// within the kernel.
const Buffer *kernel_buffer(const Kernel *kernel, const Stage *stage, const Access *access);
// Which of a stage's own axes is in the lanes.
Axis stage_lane(const Kernel *kernel, const Stage *stage);
// The number of turns that the kernel's first `loops` loops make together.
long kernel_turns(const Kernel *kernel, int loops);

const char *tile_text(const Plan *plan, const Kernel *kernel);
void dump_plan(const Plan *plan, FILE *out);

#endif
