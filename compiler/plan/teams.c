// Threads. A team shares a kernel by its result's tiles and never splits a sum, so the result has
// the same bits whoever computes it.
#include "compiler/plan/passes.h"

#include <math.h>

enum {
    BARRIER_CYCLES = 1500, // with the cache lines that change hands after it
    SMALLEST_SHARED_KERNEL = 4000,
    SMALLEST_TASK = 200,
    MOST_THREADS = 256,
};

#define LEAST_GAIN 1.25 // from twice the threads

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

static bool blocks_repeat_tasks(const Kernel *kernel) {
    const Nest *nest = &kernel->nest;
    for (int level = 0; level < kernel->task_loops; level++)
        if (nest->loops[level] == nest->block_axis)
            return false; // each block has tasks of its own
    return nest->block_axis != NO_AXIS && nest->block_level < kernel->task_loops;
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

static bool overlap(const Buffer *a, const Buffer *b) {
    if (buffer_persists(a) || buffer_persists(b))
        return a == b;
    return a->offset < b->offset + b->floats && b->offset < a->offset + a->floats;
}

static bool must_wait_for(const Kernel *kernel, const Kernel *earlier) {
    for (int i = 0; i < kernel->use_count && (kernel->shared || earlier->shared); i++)
        for (int k = 0; k < earlier->use_count; k++)
            if ((kernel->uses[i].written || earlier->uses[k].written) &&
                overlap(kernel->uses[i].buffer, earlier->uses[k].buffer))
                return true;
    return false;
}

void share_kernels(Routine *routine) {
    for (int k = 0, since_wait = 0; k < routine->kernel_count; k++) {
        Kernel *kernel = &routine->kernels[k];
        kernel->shared = count_tasks(kernel) > 1;
        if (kernel->shared && kernel_head(kernel))
            kernel->task_loops = count_task_loops(kernel);
        kernel->repeats_tasks = blocks_repeat_tasks(kernel);
        for (int earlier = since_wait; earlier < k && !kernel->waits; earlier++)
            kernel->waits = must_wait_for(kernel, &routine->kernels[earlier]);
        if (kernel->waits)
            since_wait = k;
    }
}
