// Products weigh the most, and each may want its own lanes: rows fill them when a layer is narrow,
// and units when the batch is small. Other steps mostly follow the step that feeds them. The search
// starts from each uniform choice, and improves a layer at a time.
#include "compiler/plan/lanes.h"

#include <math.h>
#include <string.h>

// A step's choices beside r, o and i: to follow, and to skip the zeros of either operand.
enum { FOLLOW = AXIS_I + 1, SKIP_FIRST, SKIP_SECOND, CHOICES };

constexpr int LAYOUT_CASES = 8; // a bit each for the result and two operands
constexpr int MOST_SINGLE_SUMS = 4;
constexpr int COLUMNS_AT_ONCE = 4; // in a transposition; with fewer, it moves one float at a time
constexpr int MOST_JOINT_STEPS = 3;
constexpr int SEARCH_BUDGET = 10 * 1000 * 1000; // steps priced

constexpr double TRANSPOSE_CYCLES = 2.0; // for each vector
constexpr double KERNEL_CYCLES = 8.0;

// A share of the best so far, so that rounding cannot prolong the search.
constexpr double CLEARLY_BETTER = 0.9999;

constexpr double LENGTH_PRICE = 2e-5; // of the whole program's work

// Inference may run on a small stack, with its weights in flash.
constexpr double WEIGHT_COPY_PENALTY = 1e6;

typedef struct {
    Nest tile;                   // arithmetic is 0 until it is worked out
    double cycles[LAYOUT_CASES]; // likewise, by the layouts of the result and the first operands
} Prices;

typedef struct {
    Job job;
    const Program *program;
    const signed char *settled;
    Prices (*prices)[CHOICES]; // by step and choice, where FOLLOW stands for no lane
    int *choices;
    Axis *lanes;
    signed char *inner; // these three by tensor id
    int *writers;
    bool *transposed;
    const Tensor *inputs; // if they may be read in place
    long budget;
    bool trains;
} Search;

bool could_follow(const Step *head, const Step *next) {
    if (!step_is_map(next) || head->kind == STEP_ADD || !step_computes(head))
        return false;
    int spanned = 0;
    for (int dim = 0; dim < DIMS; dim++) {
        Axis ours = access_axis(&head->result, dim), theirs = access_axis(&next->result, dim);
        if ((ours == NO_AXIS ? 1 : head->extents[ours]) !=
            (theirs == NO_AXIS ? 1 : next->extents[theirs]))
            return false;
        spanned += ours != NO_AXIS;
    }
    return spanned == axis_count(access_axes(&head->result)) &&
           head->result.tensor->has_rows == next->result.tensor->has_rows;
}

static bool can_be_lane(const Search *search, const Step *step, int axis) {
    return search->job.isa->lanes > 1 && axis <= AXIS_I && step->extents[axis] > 1 &&
           !(step->reduction == REDUCE_BYTES && has_axis(step->reduced, axis));
}

static const Access *skipped_by(const Search *search, const Step *step, int choice) {
    bool skips = choice >= SKIP_FIRST && step->operand_count == 2;
    return skips ? operand_access(search->job.graph, step->operands[choice - SKIP_FIRST]) : nullptr;
}

// NO_AXIS for FOLLOW, and for a choice that the step does not have.
static Axis chosen_lane(const Search *search, const Step *step, int choice) {
    Job job = search->job;
    job.step = step;
    if (skipped_by(search, step, choice))
        return lane_for_skipping(&job, skipped_by(search, step, choice));
    return can_be_lane(search, step, choice) ? (Axis)choice : NO_AXIS;
}

static Axis fullest_lane(const Search *search, const Step *step) {
    int lanes = search->job.isa->lanes;
    Axis fullest = NO_AXIS;
    double best = 0;
    for (Axis axis = AXIS_R; axis <= AXIS_I; axis++) {
        double fill = (double)step->extents[axis] / divide_up(step->extents[axis], lanes) /
                      (has_axis(step->reduced, axis) ? 2 : 1);
        if (can_be_lane(search, step, axis) && fill > best) {
            best = fill;
            fullest = axis;
        }
    }
    return fullest;
}

// A few sums across the lanes are best finished where they are. To be reloaded as a vector, they
// would have to wait for their stores.
static bool finishes_singly(const Step *head, Axis lane, const Step *next) {
    return has_axis(head->reduced, lane) && !next->result.tensor->persistent &&
           tensor_size(head->result.tensor) <= MOST_SINGLE_SUMS && could_follow(head, next);
}

// The lanes of the latest step whose result this one reads.
static Axis followed_lane(const Search *search, const Step *step) {
    Axis lane = NO_AXIS;
    int latest = -1;
    for (int i = 0; i < step->operand_count; i++) {
        const Access *read = operand_access(search->job.graph, step->operands[i]);
        if (read && read->tensor == search->inputs && can_read_in_place(step, read, 1))
            lane = access_axis(read, 1); // as the data set has them
        int writer = read ? search->writers[read->tensor->id] : -1;
        if (writer <= latest)
            continue;
        const Step *source = search->program->steps[writer];
        if (finishes_singly(source, search->lanes[writer], step))
            return NO_AXIS;
        int dim = access_dim(&source->result, search->lanes[writer]);
        if (dim >= 0 && access_axis(read, dim) != NO_AXIS) {
            lane = access_axis(read, dim);
            latest = writer;
        }
    }
    return can_be_lane(search, step, lane) ? lane : fullest_lane(search, step);
}

static void settle_writers(Search *search) {
    const Graph *graph = search->job.graph;
    memcpy(search->inner, search->settled, graph->tensor_count);
    memset(search->writers, -1, graph->tensor_count * sizeof *search->writers);
    for (int i = 0; i < search->program->step_count; i++) {
        const Step *step = search->program->steps[i];
        if (!step_computes(step))
            continue;
        int id = step->result.tensor->id;
        Axis lane = chosen_lane(search, step, search->choices[i]);
        if (lane == NO_AXIS)
            lane = followed_lane(search, step);
        if (step->result.tensor->persistent && search->inner[id] >= 0 && lane != NO_AXIS)
            lane = access_axis(&step->result, search->inner[id]); // it changes in place
        search->lanes[i] = lane;
        search->writers[id] = i;
        if (access_dim(&step->result, lane) >= 0)
            search->inner[id] = (signed char)access_dim(&step->result, lane);
    }
}

static double transposition_cycles(const Job *job, const Tensor *tensor, int inner) {
    int lanes = job->isa->lanes;
    double vectors =
        tensor_size(tensor) / tensor->extents[inner] * divide_up(tensor->extents[inner], lanes);
    double bytes = 2 * vectors * lanes * sizeof(float);
    return KERNEL_CYCLES +
           vectors * TRANSPOSE_CYCLES *
               (tensor->extents[1 - inner] < COLUMNS_AT_ONCE ? COLUMNS_AT_ONCE : 1) +
           streaming_cycles(job, bytes);
}

static double gathering_cycles(const Search *search) {
    double floats = tensor_size(search->inputs);
    return floats / search->job.isa->lanes + streaming_cycles(&search->job, floats * sizeof(float));
}

// Settles the layouts that no writer did, and prices the transpositions.
static double settle_readers(Search *search) {
    const Graph *graph = search->job.graph;
    double cycles = 0;
    bool gathers = false;
    memset(search->transposed, 0, graph->tensor_count);
    for (int i = 0; i < search->program->step_count; i++) {
        const Step *step = search->program->steps[i];
        for (int k = 0; k < step->operand_count; k++) {
            const Access *read = operand_access(graph, step->operands[k]);
            int dim = read ? contiguous_dim(step, read, search->lanes[i],
                                            skipped_by(search, step, search->choices[i]))
                           : -1;
            gathers |=
                read && read->tensor == search->inputs && !can_read_in_place(step, read, dim);
            if (dim < 0)
                continue;
            const Tensor *tensor = read->tensor;
            bool received = tensor->has_rows && search->writers[tensor->id] < 0;
            if (search->inner[tensor->id] < 0) {
                search->inner[tensor->id] = (signed char)dim;
                if (received && dim == 0 && tensor->extents[1] > 1) // rows arrive the other way
                    cycles += transposition_cycles(&search->job, tensor, dim) / 2;
            } else if (search->inner[tensor->id] != dim && !search->transposed[tensor->id]) {
                search->transposed[tensor->id] = true;
                cycles += transposition_cycles(&search->job, tensor, dim) *
                          (tensor->persistent && !search->trains ? WEIGHT_COPY_PENALTY : 1);
            }
        }
    }
    if (search->inputs && !gathers)
        search->inner[search->inputs->id] = 1;
    return cycles + (gathers ? gathering_cycles(search) : 0);
}

static Prices *prices_of(Search *search, int i) {
    Axis lane = search->lanes[i];
    search->job.step = search->program->steps[i];
    const Access *skipped = skipped_by(search, search->job.step, search->choices[i]);
    Prices *prices = &search->prices[i][skipped           ? search->choices[i]
                                        : lane == NO_AXIS ? FOLLOW
                                                          : (int)lane];
    if (prices->tile.arithmetic == 0)
        prices->tile = choose_tile(&search->job, lane, skipped);
    return prices;
}

static double step_cycles(Search *search, int i) {
    const Step *step = search->program->steps[i];
    Prices *prices = prices_of(search, i);
    int layouts = search->inner[step->result.tensor->id] == 0;
    for (int k = 0; k < step->operand_count && k < 2; k++) {
        const Access *read = operand_access(search->job.graph, step->operands[k]);
        layouts |= (read && search->inner[read->tensor->id] == 0) << (k + 1);
    }
    if (prices->cycles[layouts] == 0)
        prices->cycles[layouts] = order_loops(&search->job, prices->tile).cycles;
    return prices->cycles[layouts] + KERNEL_CYCLES;
}

static double total_cycles(Search *search) {
    Step *const *steps = search->program->steps;
    search->budget -= search->program->step_count;
    settle_writers(search);
    double cycles = settle_readers(search);
    for (int i = 0, head = -1; i < search->program->step_count; i++) {
        if (!step_computes(steps[i])) {
            head = -1;
        } else if (head >= 0 && could_follow(steps[head], steps[i]) &&
                   access_dim(&steps[head]->result, search->lanes[head]) ==
                       access_dim(&steps[i]->result, search->lanes[i])) {
            cycles += prices_of(search, i)->tile.arithmetic;
        } else {
            cycles += step_cycles(search, i);
            head = i;
        }
    }
    return cycles;
}

// Tries every combination of choices for some steps, and keeps the best.
static void improve(Search *search, const int *members, int count, double *best) {
    int kept[MOST_JOINT_STEPS], combinations = 1;
    for (int m = 0; m < count; m++) {
        kept[m] = search->choices[members[m]];
        combinations *= CHOICES;
    }
    for (int combination = 0; combination < combinations && search->budget > 0; combination++) {
        bool sensible = true;
        for (int m = 0, rest = combination; m < count; m++, rest /= CHOICES) {
            int choice = search->choices[members[m]] = rest % CHOICES;
            sensible &= choice == FOLLOW ? count == 1
                                         : chosen_lane(search, search->program->steps[members[m]],
                                                       choice) != NO_AXIS;
        }
        double cycles = sensible ? total_cycles(search) : INFINITY;
        if (cycles < *best * CLEARLY_BETTER) {
            *best = cycles;
            for (int m = 0; m < count; m++)
                kept[m] = search->choices[members[m]];
        }
    }
    for (int m = 0; m < count; m++)
        search->choices[members[m]] = kept[m];
}

// It weighs a layer's inputs, or no operand is as large as its work.
static bool is_product(const Search *search, const Step *step) {
    AxisSet axes = access_axes(&step->result) | step->reduced;
    for (int i = 0; i < step->operand_count; i++)
        if (access_axes(&search->job.graph->operands[step->operands[i]].access) == axes)
            return step->weighs;
    return step->weighs || step->operand_count > 1;
}

static double descend(Search *search) {
    const Program *program = search->program;
    double best = total_cycles(search), before = INFINITY;
    while (best < before && search->budget > 0) {
        before = best;
        for (int layer = 0; layer < search->job.graph->network->layer_count; layer++) {
            int members[MOST_JOINT_STEPS], count = 0;
            for (int i = 0; i < program->step_count && count < MOST_JOINT_STEPS; i++)
                if (program->steps[i]->layer == layer && is_product(search, program->steps[i]))
                    members[count++] = i;
            if (count > 1)
                improve(search, members, count, &best);
        }
        for (int i = 0; i < program->step_count; i++)
            if (step_computes(program->steps[i]))
                improve(search, &i, 1, &best);
    }
    return best;
}

// Each product takes the first of these axes that its result has.
static void start_from(Search *search, const Axis preference[3]) {
    for (int i = 0; i < search->program->step_count; i++) {
        const Step *step = search->program->steps[i];
        search->choices[i] = FOLLOW;
        for (int k = 2; k >= 0 && is_product(search, step); k--)
            if (has_axis(access_axes(&step->result), preference[k]))
                search->choices[i] = (int)preference[k];
    }
}

// Activations that the backward pass reads again, and parameters with their moments.
static double resident_bytes(Arena *arena, const Graph *graph, const Program *program) {
    bool *counted = ARENA_NEW(arena, bool, graph->tensor_count);
    double floats = 0;
    for (int i = 0; i < program->step_count; i++) {
        const Step *step = program->steps[i];
        for (int k = 0; k < step->operand_count; k++) {
            const Access *read = operand_access(graph, step->operands[k]);
            if (!read || counted[read->tensor->id] || !(step->reduced || read->tensor->persistent))
                continue;
            counted[read->tensor->id] = true;
            floats += size_with_moments(read->tensor);
        }
    }
    return floats * sizeof(float);
}

Nest *choose_nests(Arena *arena, const Isa *isa, const Graph *graph, const Program *program,
                   const Tensor *inputs, signed char *inner) {
    static const Axis starts[][3] = {
        {AXIS_R, AXIS_I, AXIS_O}, {AXIS_O, AXIS_I, AXIS_R}, {AXIS_R, AXIS_O, AXIS_I}};
    int steps = program->step_count, tensors = graph->tensor_count;
    Search search = {.program = program,
                     .settled = inner,
                     .inputs = inputs,
                     .trains = program == &graph->programs[PROGRAM_LEARN] ||
                               program == &graph->programs[PROGRAM_UPDATE],
                     .prices = arena_allocate(arena, steps, sizeof *search.prices),
                     .choices = ARENA_NEW(arena, int, steps),
                     .lanes = ARENA_NEW(arena, Axis, steps),
                     .inner = ARENA_NEW(arena, signed char, tensors),
                     .writers = ARENA_NEW(arena, int, tensors),
                     .transposed = ARENA_NEW(arena, bool, tensors)};
    search.job = (Job){isa, graph, nullptr, search.inner, resident_bytes(arena, graph, program), 0};
    for (int i = 0; i < steps; i++)
        search.job.length_price += LENGTH_PRICE * step_points(program->steps[i]) / isa->lanes;

    int *best_choices = nullptr;
    double best = INFINITY;
    for (int start = 0; start < COUNT_OF(starts); start++) {
        start_from(&search, starts[start]);
        search.budget = SEARCH_BUDGET / COUNT_OF(starts);
        double cycles = descend(&search);
        if (!best_choices || cycles < best) {
            best = cycles;
            best_choices = arena_copy(arena, search.choices, steps, sizeof *search.choices);
        }
    }

    search.choices = best_choices;
    total_cycles(&search);
    Nest *nests = ARENA_NEW(arena, Nest, steps);
    for (int i = 0; i < steps; i++)
        if (step_computes(program->steps[i]))
            nests[i] = order_loops(&search.job, prices_of(&search, i)->tile);
    memcpy(inner, search.inner, tensors);
    return nests;
}
