// Buffers: their strides, which kernel uses which, and the transpositions between them.
#include "compiler/plan/passes.h"

static long round_up(long value, long unit) { return (value + unit - 1) / unit * unit; }

static bool is_large(const Isa *isa, const Tensor *tensor) {
    return isa->lanes > 1 && tensor_size(tensor) * sizeof(float) > isa->l1_bytes / 2.0;
}

// A stride of an even number of cache lines would crowd a column into a few of the cache's sets.
static long odd_lines(long floats) {
    return (round_up(floats, LINE_FLOATS) / LINE_FLOATS | 1) * LINE_FLOATS;
}

static long padded_extent(const Isa *isa, const Tensor *tensor, int inner) {
    long extent = tensor->extents[inner];
    if (extent == 1) // update rules move whole vectors
        return tensor->updated ? isa->lanes : 1;
    long padded = round_up(extent, isa->lanes);
    if (!is_large(isa, tensor) || extent <= 2 * LINE_FLOATS || tensor_size(tensor) == extent)
        return padded;
    return odd_lines(padded);
}

static long padded_image(const Isa *isa, const Tensor *tensor, long floats) {
    bool is_image = tensor->has_rows && tensor->extents[2] * tensor->extents[3] > 1;
    return is_image && is_large(isa, tensor) && floats > 2L * LINE_FLOATS ? odd_lines(floats)
                                                                          : floats;
}

Buffer *new_buffer(Arena *arena, const Isa *isa, const Tensor *tensor, int inner) {
    Buffer *buffer = ARENA_NEW(arena, Buffer, 1);
    *buffer = (Buffer){.tensor = tensor, .inner = inner, .first_kernel = -1};
    buffer->strides[inner] = 1;
    buffer->strides[3] = padded_extent(isa, tensor, inner);
    buffer->strides[2] = buffer->strides[3] * tensor->extents[3];
    buffer->strides[1 - inner] = padded_image(isa, tensor, buffer->strides[2] * tensor->extents[2]);
    buffer->floats = buffer->strides[1 - inner] * tensor->extents[1 - inner];
    if (isa->lanes > 1)
        buffer->floats = round_up(buffer->floats, LINE_FLOATS);
    return buffer;
}

Axis stage_lane(const Kernel *kernel, const Stage *stage) {
    for (Axis axis = 0; axis < AXES && kernel->nest.lane != NO_AXIS; axis++)
        if (stage->loop_of[axis] == kernel->nest.lane)
            return axis;
    return NO_AXIS;
}

static int stage_dim(const Kernel *kernel, const Stage *stage, const Access *access) {
    return contiguous_dim(stage->step, access, stage_lane(kernel, stage),
                          stage == kernel->stages ? kernel->nest.skipped : NULL);
}

static bool is_in_registers(const Kernel *kernel, const Stage *stage, const Access *access) {
    if (access == &stage->step->result)
        return !stage->stored && !nest_blocks_a_sum(&kernel->nest, stage->step);
    for (const Stage *earlier = kernel->stages; earlier < stage; earlier++)
        if (earlier->step->result.tensor == access->tensor)
            return true;
    return false;
}

const Buffer *kernel_buffer(const Kernel *kernel, const Stage *stage, const Access *access) {
    int dim = stage_dim(kernel, stage, access);
    for (int i = 0; i < kernel->use_count && !is_in_registers(kernel, stage, access); i++) {
        const Buffer *buffer = kernel->uses[i].buffer;
        if (buffer->tensor == access->tensor && (dim < 0 ? !buffer->is_copy : buffer->inner == dim))
            return buffer;
    }
    return NULL;
}

typedef struct {
    Arena *arena;
    Plan *plan;
    const signed char *inner;
    Buffer **own, **copies; // by tensor id
    Routine connected;
} Wiring;

static void add_use(Arena *arena, Kernel *kernel, Buffer *buffer, bool written) {
    for (int i = 0; i < kernel->use_count; i++)
        if (kernel->uses[i].buffer == buffer) {
            kernel->uses[i].written |= written;
            return;
        }
    ARENA_PUSH(arena, kernel->uses, kernel->use_count, (Use){buffer, written});
}

static Buffer *own_buffer(Wiring *wiring, const Tensor *tensor) {
    Buffer **own = &(tensor->persistent ? wiring->plan->persistent : wiring->own)[tensor->id];
    if (!*own)
        *own = new_buffer(wiring->arena, wiring->plan->isa, tensor, wiring->inner[tensor->id]);
    return *own;
}

static void append_kernel(Wiring *wiring, Kernel kernel) {
    Routine *routine = &wiring->connected;
    for (int i = 0; i < kernel.use_count; i++) {
        Buffer *buffer = kernel.uses[i].buffer;
        if (buffer->first_kernel < 0)
            buffer->first_kernel = routine->kernel_count;
        buffer->last_kernel = routine->kernel_count;
    }
    ARENA_PUSH(wiring->arena, routine->kernels, routine->kernel_count, kernel);
}

static Buffer *buffer_along(Wiring *wiring, const Tensor *tensor, int dim) {
    Buffer *own = own_buffer(wiring, tensor), **copy = &wiring->copies[tensor->id];
    if (dim < 0 || dim == own->inner)
        return own;
    if (!*copy) {
        *copy = new_buffer(wiring->arena, wiring->plan->isa, tensor, dim);
        (*copy)->is_copy = true;
        Kernel transposition = {.nest = {.lane = NO_AXIS, .block_axis = NO_AXIS},
                                .cycles = tensor_size(tensor) / 2};
        add_use(wiring->arena, &transposition, own, false);
        add_use(wiring->arena, &transposition, *copy, true);
        append_kernel(wiring, transposition);
    }
    return *copy;
}

void connect_buffers(Arena *arena, Plan *plan, const signed char *inner, Routine *routine) {
    const Graph *graph = plan->graph;
    Wiring wiring = {arena,
                     plan,
                     inner,
                     ARENA_NEW(arena, Buffer *, graph->tensor_count),
                     ARENA_NEW(arena, Buffer *, graph->tensor_count),
                     {.rows = routine->rows}};
    for (int k = 0; k < routine->kernel_count; k++) {
        Kernel kernel = routine->kernels[k];
        for (const Stage *stage = kernel.stages; stage < kernel.stages + kernel.stage_count;
             stage++) {
            const Step *step = stage->step;
            for (int i = 0; i < step->operand_count; i++) {
                const Access *read = operand_access(graph, step->operands[i]);
                if (!read || is_in_registers(&kernel, stage, read))
                    continue;
                int dim = stage_dim(&kernel, stage, read);
                add_use(arena, &kernel, buffer_along(&wiring, read->tensor, dim), false);
            }
            if (!is_in_registers(&kernel, stage, &step->result))
                add_use(arena, &kernel, own_buffer(&wiring, step->result.tensor),
                        step->kind != STEP_DELIVER);
        }
        append_kernel(&wiring, kernel);
    }
    *routine = wiring.connected;
}
