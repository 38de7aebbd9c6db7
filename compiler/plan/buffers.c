// Which kernel uses which buffer, and the transpositions between them.
#include "compiler/plan/passes.h"

Axis stage_lane(const Kernel *kernel, const Stage *stage) {
    for (Axis axis = 0; axis < AXES && kernel->nest.lane != NO_AXIS; axis++)
        if (stage->loop_of[axis] == kernel->nest.lane)
            return axis;
    return NO_AXIS;
}

static int stage_dim(const Kernel *kernel, const Stage *stage, const Access *access) {
    return contiguous_dim(stage->step, access, stage_lane(kernel, stage),
                          stage == kernel->stages ? kernel->nest.skipped : nullptr);
}

static bool needs_no_buffer(const Kernel *kernel, const Stage *stage, const Access *access) {
    if (kernel->slab.packing && kernel->slab.packing->step->result.tensor == access->tensor)
        return true;
    if (access == &stage->step->result)
        return !stage->stored && !nest_blocks_a_sum(&kernel->nest, stage->step);
    for (const Stage *earlier = kernel->stages; earlier < stage; earlier++)
        if (earlier->step->result.tensor == access->tensor)
            return true;
    return false;
}

const Buffer *kernel_buffer(const Kernel *kernel, const Stage *stage, const Access *access) {
    int dim = stage_dim(kernel, stage, access);
    for (int i = 0; i < kernel->use_count && !needs_no_buffer(kernel, stage, access); i++) {
        const Buffer *buffer = kernel->uses[i].buffer;
        if (buffer->tensor == access->tensor && (dim < 0 ? !buffer->is_copy : buffer->inner == dim))
            return buffer;
    }
    return nullptr;
}

typedef struct {
    Arena *arena;
    Plan *plan;
    const signed char *inner;
    Buffer **own, **copies; // by tensor id
    Routine connected;
} Wiring;

void add_use(Arena *arena, Kernel *kernel, Use use) {
    for (Use *same = kernel->uses; same < kernel->uses + kernel->use_count; same++)
        if (same->buffer == use.buffer) {
            same->written |= use.written;
            same->unbroken |= use.unbroken;
            same->reads_anywhere &= use.reads_anywhere;
            for (Axis axis = 0; axis < AXES; axis++)
                if (same->reaches[axis] != use.reaches[axis])
                    same->reaches[axis] = REACHES_ELSEWHERE;
            return;
        }
    ARENA_PUSH(arena, kernel->uses, kernel->use_count, use);
}

static void add_access(Wiring *wiring, Kernel *kernel, const Stage *stage, const Access *access,
                       Buffer *buffer) {
    const Step *step = stage->step;
    Use use = {buffer, .written = access == &step->result && step->kind != STEP_DELIVER};
    for (Axis axis = 0; axis < AXES; axis++)
        use.reaches[axis] = REACHES_ALL;
    for (int dim = 0; dim < DIMS; dim++)
        for (Axis axis = 0; axis < AXES; axis++)
            if (access->factors[dim][axis] && stage->loop_of[axis] != NO_AXIS)
                use.reaches[stage->loop_of[axis]] =
                    dim < 2 && access->offsets[dim] ? REACHES_ELSEWHERE : dim;
    use.unbroken =
        ((step->kind == STEP_RECEIVE || step->kind == STEP_DELIVER) && buffer->inner == 1) ||
        access->offsets[buffer->inner] % wiring->plan->isa->lanes;
    use.reads_anywhere =
        step_computes(step) && can_read_in_place(step, access, stage_dim(kernel, stage, access));
    add_use(wiring->arena, kernel, use);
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
        for (int side = 0; side < 2; side++)
            add_use(wiring->arena, &transposition,
                    (Use){side ? *copy : own, .written = side,
                          .reaches = {[AXIS_R] = 0, [AXIS_O] = 1, [AXIS_Y] = 2}});
        append_kernel(wiring, transposition);
    }
    return *copy;
}

static void connect_stages(Wiring *wiring, Kernel *kernel) {
    for (const Stage *stage = kernel->stages; stage < kernel->stages + kernel->stage_count;
         stage++) {
        const Step *step = stage->step;
        for (int i = 0; i < step->operand_count; i++) {
            const Access *read = operand_access(wiring->plan->graph, step->operands[i]);
            if (!read || needs_no_buffer(kernel, stage, read))
                continue;
            int dim = stage_dim(kernel, stage, read);
            add_access(wiring, kernel, stage, read, buffer_along(wiring, read->tensor, dim));
        }
        if (!needs_no_buffer(kernel, stage, &step->result))
            add_access(wiring, kernel, stage, &step->result,
                       own_buffer(wiring, step->result.tensor));
    }
}

void connect_buffers(Arena *arena, Plan *plan, const signed char *inner, Routine *routine) {
    const Graph *graph = plan->graph;
    Wiring wiring = {arena,
                     plan,
                     inner,
                     ARENA_NEW(arena, Buffer *, graph->tensor_count),
                     ARENA_NEW(arena, Buffer *, graph->tensor_count),
                     {.rows = routine->rows, .is_filled = routine->is_filled}};
    for (int k = 0; k < routine->kernel_count; k++) {
        Kernel kernel = routine->kernels[k];
        connect_stages(&wiring, &kernel);
        if (kernel.slab.packing) {
            Kernel packer = slab_filler(&kernel);
            connect_stages(&wiring, &packer);
            kernel.uses = packer.uses;
            kernel.use_count = packer.use_count;
        }
        append_kernel(&wiring, kernel);
    }
    *routine = wiring.connected;
}

void leave_in_place(Routine *routine, const Tensor *inputs) {
    Kernel *receipt = nullptr;
    for (int k = 0; k < routine->kernel_count; k++) {
        Kernel *kernel = &routine->kernels[k];
        for (const Use *use = kernel->uses; use < kernel->uses + kernel->use_count; use++)
            if (use->buffer->tensor == inputs && !receipt)
                receipt = kernel;
            else if (use->buffer->tensor == inputs && !use->reads_anywhere)
                return;
    }
    if (!receipt)
        return;
    const int *extents = inputs->extents;
    *receipt->uses->buffer = (Buffer){inputs, .inner = 1, .in_place = true,
                                      .strides = {0, (long)extents[2] * extents[3], extents[3], 1}};
    receipt->uses->written = false;
    receipt->cycles = routine->rows;
}
