// A map joins the kernel before it if it can work on the same tile. That is how a bias, an
// activation, a dropout mask or an update comes to finish a product in registers.
#include "compiler/plan/lanes.h"
#include "compiler/plan/passes.h"

#include <string.h>

constexpr int LONGEST_UNROLLED_EPILOGUE = 8; // in operations
constexpr int LARGEST_SMALL_TILE = 8;        // in vectors
constexpr int LONGEST_SHORT_SUM = 64; // terms. After more, the cost of an epilogue's loop is lost

static bool reads_only_in_place(const Graph *graph, const Step *reader, const Step *writer,
                                const Axis *reader_loops, const Axis *writer_loops) {
    for (int i = 0; i < reader->operand_count; i++) {
        const Access *read = operand_access(graph, reader->operands[i]);
        if (!read || read->tensor != writer->result.tensor)
            continue;
        if (reader->reduced)
            return false;
        for (int dim = 0; dim < DIMS; dim++)
            if (reader_loops[access_axis(read, dim)] !=
                    writer_loops[access_axis(&writer->result, dim)] ||
                read->offsets[dim] != writer->result.offsets[dim])
                return false;
    }
    return true;
}

static Stage stage_after(const Step *head, const Step *step) {
    Stage stage = {.step = step};
    for (Axis axis = 0; axis <= NO_AXIS; axis++)
        stage.loop_of[axis] = step == head ? axis : NO_AXIS;
    for (int dim = 0; dim < DIMS && step != head; dim++)
        stage.loop_of[access_axis(&step->result, dim)] = access_axis(&head->result, dim);
    return stage;
}

static bool can_join(const Graph *graph, const Kernel *kernel, const Step *step, Axis lane) {
    const Step *head = kernel_head(kernel);
    if (!could_follow(head, step))
        return false;
    Stage stage = stage_after(head, step);
    bool single = access_axes(&head->result) == 0 ||
                  (lane == NO_AXIS && has_axis(head->reduced, kernel->nest.lane));
    if (!single && stage.loop_of[lane] != kernel->nest.lane)
        return false;
    for (int i = 0; i < kernel->stage_count; i++) {
        const Stage *earlier = &kernel->stages[i];
        if (!reads_only_in_place(graph, step, earlier->step, stage.loop_of, earlier->loop_of) ||
            !reads_only_in_place(graph, earlier->step, step, earlier->loop_of, stage.loop_of))
            return false;
    }
    return true;
}

// A result goes to memory only if a later kernel, or a later call, reads it.
static void mark_stores(Arena *arena, const Graph *graph, Routine *routine) {
    bool *read_later = ARENA_NEW(arena, bool, graph->tensor_count);
    for (int k = routine->kernel_count - 1; k >= 0; k--) {
        Kernel *kernel = &routine->kernels[k];
        for (int s = 0; s < kernel->stage_count; s++) {
            const Step *step = kernel->stages[s].step;
            kernel->stages[s].stored = !step_computes(step) || step->result.tensor->persistent ||
                                       read_later[step->result.tensor->id];
        }
        for (int s = 0; s < kernel->stage_count; s++) {
            const Step *step = kernel->stages[s].step;
            if (!step_computes(step))
                read_later[step->result.tensor->id] = true;
            for (int i = 0; i < step->operand_count; i++)
                if (operand_access(graph, step->operands[i]))
                    read_later[operand_access(graph, step->operands[i])->tensor->id] = true;
        }
    }
}

// A sum that starts from its bias saves an addition, and the wait for it.
static const Access *addend_of(const Graph *graph, const Kernel *kernel) {
    const Stage *head = kernel->stages;
    bool is_float_sum = head->step->reduced && (head->step->reduction == REDUCE_SUM ||
                                                head->step->reduction == REDUCE_HALVES);
    if (!is_float_sum || head->stored || kernel->stage_count < 2)
        return nullptr;
    const Tensor *sums = head->step->result.tensor;
    for (int s = 2; s < kernel->stage_count; s++)
        if (step_reads(graph, kernel->stages[s].step, sums))
            return nullptr;
    const Expr *formula = kernel->stages[1].step->formula;
    if (formula->op != OP_ADD)
        return nullptr;
    const Access *terms[2];
    for (int i = 0; i < 2; i++) {
        const Expr *term = formula->operands[i];
        terms[i] = term->op == OP_ARGUMENT ? operand_access(graph, (int)term->value) : nullptr;
    }
    if (!terms[0] || !terms[1] || (terms[0]->tensor == sums) == (terms[1]->tensor == sums))
        return nullptr;
    return terms[terms[0]->tensor == sums];
}

// The next kernel waits for every cycle of it, so its sums should not pass through memory.
static bool is_one_small_tile(const Kernel *kernel) {
    return kernel_turns(kernel, kernel->nest.result_loops) == 1 &&
           kernel->nest.length <= LARGEST_SMALL_TILE * kernel->nest.ways;
}

// Sums across the lanes are stored one at a time. An update that loaded them at once, as a vector,
// would wait for those stores, and all behind it. Nothing needs the update before the step ends.
static void postpone_updates(Routine *routine) {
    Kernel *kernels = routine->kernels;
    for (int k = routine->kernel_count - 1; k > 0; k--) {
        Kernel update = kernels[k];
        if (update.stage_count > 1 || kernel_head(&update)->kind != STEP_UPDATE ||
            !has_axis(kernel_head(&kernels[k - 1])->reduced, kernels[k - 1].nest.lane))
            continue;
        memmove(kernels + k, kernels + k + 1, (routine->kernel_count - k - 1) * sizeof update);
        kernels[routine->kernel_count - 1] = update;
    }
}

void fuse_steps(Arena *arena, const Graph *graph, const Program *program, const Nest *nests,
                Routine *routine) {
    routine->rows = program->rows;
    routine->is_filled = program->is_filled;
    Kernel *kernel = nullptr;
    for (int i = 0, epilogue = 0; i < program->step_count; i++) {
        const Step *step = program->steps[i];
        if (kernel && can_join(graph, kernel, step, nests[i].lane)) {
            kernel->cycles += nests[i].arithmetic;
            epilogue += step_operations(graph, step);
            kernel->finishes_in_loop = kernel_head(kernel)->reduced &&
                                       epilogue > LONGEST_UNROLLED_EPILOGUE &&
                                       !is_one_small_tile(kernel);
        } else {
            epilogue = 0;
            Kernel fresh = {.nest = nests[i], .cycles = nests[i].cycles};
            if (!step_computes(step))
                fresh = (Kernel){.nest = {.lane = NO_AXIS, .block_axis = NO_AXIS},
                                 .cycles = tensor_size(step->result.tensor) / 4};
            ARENA_PUSH(arena, routine->kernels, routine->kernel_count, fresh);
            kernel = &routine->kernels[routine->kernel_count - 1];
        }
        Stage stage = stage_after(kernel->stage_count ? kernel_head(kernel) : step, step);
        for (int s = 0; s < kernel->stage_count; s++)
            kernel->stages[s].feeds_next |=
                step_reads(graph, step, kernel->stages[s].step->result.tensor);
        ARENA_PUSH(arena, kernel->stages, kernel->stage_count, stage);
    }
    if (routine->is_filled) // a longer step would not notice
        postpone_updates(routine);
    mark_stores(arena, graph, routine);
    for (int k = 0; k < routine->kernel_count; k++) {
        kernel = &routine->kernels[k];
        const Step *head = kernel_head(kernel);
        kernel->addend = addend_of(graph, kernel);
        kernel->unrolls_side =
            step_points(head) <= LONGEST_SHORT_SUM * tensor_size(head->result.tensor);
        // That shortens one prediction, but slows a training step.
        kernel->unrolls_strides = program == &graph->programs[PROGRAM_INFER_ONE];
    }
}
