// Threads. A team shares a kernel by its result's tiles and never splits a sum, so the result has
// the same bits whoever computes it.
#include "compiler/plan/passes.h"

#include <math.h>

constexpr int BARRIER_CYCLES = 1500; // with the cache lines that change hands after it
constexpr int SMALLEST_SHARED_KERNEL = 4000;
constexpr int SMALLEST_TASK = 200;
constexpr int MOST_THREADS = 256;

constexpr double LEAST_GAIN = 1.25; // from twice the threads

long kernel_turns(const Kernel *kernel, int loops) {
    long turns = 1;
    for (int i = 0; i < loops; i++)
        turns *= split_tiles(kernel->nest.splits[kernel->nest.loops[i]]);
    return turns;
}

static int count_task_loops(const Kernel *kernel) {
    const Nest *nest = &kernel->nest;
    int loops = 0;
    while (loops < nest->result_loops &&
           (kernel_head(kernel)->kind != STEP_ADD || nest->loops[loops] <= AXIS_I) &&
           (kernel_turns(kernel, loops) < MOST_THREADS &&
            (loops == 0 || kernel->cycles / kernel_turns(kernel, loops + 1) >= SMALLEST_TASK)))
        loops++;
    return loops;
}

static double count_tasks(const Kernel *kernel) {
    const Step *head = kernel_head(kernel);
    if (kernel->cycles < SMALLEST_SHARED_KERNEL ||
        (head && (head->kind == STEP_EXCHANGE || head->kind == STEP_DELIVER)))
        return 1;
    if (head && step_computes(head))
        return (double)kernel_turns(kernel, count_task_loops(kernel));
    return kernel->cycles / SMALLEST_SHARED_KERNEL + 1;
}

static double team_cycles(const Routine *routine, int threads) {
    double cycles = 0;
    for (int k = 0; k < routine->kernel_count; k++) {
        const Kernel *kernel = &routine->kernels[k];
        double tasks = count_tasks(kernel);
        cycles += kernel->cycles * ceil(tasks / threads) / tasks;
        if (tasks > 1)
            cycles += BARRIER_CYCLES * log2(threads) * 2;
    }
    return cycles;
}

int count_useful_threads(const Routine *routine) {
    int threads = 1;
    while (threads < MOST_THREADS &&
           team_cycles(routine, threads) > LEAST_GAIN * team_cycles(routine, 2 * threads))
        threads *= 2;
    return threads;
}

static void offer_axis(Kernel *kernel, Axis axis) {
    if (!kernel->divisible)
        kernel->divided = axis;
    kernel->divisible |= 1u << axis;
}

// The outermost loop comes first, and stays unless another is better.
static void offer_axes(Kernel *kernel) {
    const Nest *nest = &kernel->nest;
    for (int level = 0; level < nest->result_loops; level++) {
        Axis axis = nest->loops[level];
        if (split_tiles(nest->splits[axis]) > 1 && (axis <= AXIS_I || !kernel->divisible))
            offer_axis(kernel, axis);
    }
    if (kernel_head(kernel))
        return;
    const Buffer *from = kernel->uses[0].buffer;
    const int *extents = from->tensor->extents;
    if (extents[2] * extents[3] > 1)
        offer_axis(kernel, AXIS_Y);
    offer_axis(kernel, (Axis)(1 - from->inner));
    if (extents[from->inner] > TRANSPOSED_AT_ONCE)
        offer_axis(kernel, (Axis)from->inner);
}

void share_kernels(Arena *arena, const Plan *plan, Routine *routine) {
    Kernel *end = routine->kernels + routine->kernel_count;
    for (Kernel *kernel = routine->kernels; kernel < end; kernel++) {
        kernel->shared = count_tasks(kernel) > 1;
        if (kernel->shared)
            offer_axes(kernel);
    }
    choose_owners(arena, plan, routine);
    for (Kernel *kernel = routine->kernels; kernel < end; kernel++) {
        kernel->task_loops = kernel->shared ? count_task_loops(kernel) : 0;
        for (int level = kernel->task_loops; kernel->shared && level < kernel->nest.result_loops;
             level++)
            if (kernel->nest.loops[level] == kernel->divided)
                kernel->task_loops = level + 1;
    }
}

static bool overlap(const Buffer *a, const Buffer *b) {
    if (!buffer_is_scratch(a) || !buffer_is_scratch(b))
        return a == b;
    return a->team_offset < b->team_offset + b->floats &&
           b->team_offset < a->team_offset + a->floats;
}

static bool must_wait_for(const Kernel *kernel, const Kernel *earlier) {
    for (int i = 0; i < kernel->use_count && (kernel->shared || earlier->shared); i++)
        for (int k = 0; k < earlier->use_count; k++)
            if ((kernel->uses[i].written || earlier->uses[k].written) &&
                overlap(kernel->uses[i].buffer, earlier->uses[k].buffer))
                return true;
    return false;
}

void place_waits(Routine *routine) {
    for (int k = 0, since_wait = 0; k < routine->kernel_count; k++) {
        Kernel *kernel = &routine->kernels[k];
        for (int earlier = since_wait; earlier < k && !kernel->waits; earlier++)
            kernel->waits = must_wait_for(kernel, &routine->kernels[earlier]);
        if (kernel->waits)
            since_wait = k;
    }
}
