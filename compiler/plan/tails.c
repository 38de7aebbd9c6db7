// One prediction reads each fixed weight once, so weights that outgrow the nearest cache take as
// long as their lines do to arrive. Where rows end a few columns into a line, those tails lie in a
// buffer of their own, with no padding. A vector then takes in later rows' tails, in spare lanes.
#include "compiler/plan/passes.h"
#include "compiler/plan/traffic.h"

constexpr int LONGEST_TAIL = 4;
constexpr int LONGEST_CUT_ROW = 8 * LINE_FLOATS; // the padding of a longer one hardly shows

// The tail's first column, or 0 if the rows are better left whole.
static int choose_cut(const Plan *plan, const Traffic *traffic) {
    const Tensor *tensor = traffic->buffer->tensor;
    int tail = tensor->extents[0] % LINE_FLOATS, cut = tensor->extents[0] - tail;
    for (const Visit *visit = traffic->visits; visit < traffic->visits + traffic->count; visit++) {
        const Step *head = kernel_head(visit->kernel);
        if (!head || !head->weighs || head->reduced != 1u << AXIS_I)
            return 0;
    }
    bool is_matrix = tensor->extents[1] > 1 && !tensor->packed && traffic->buffer->inner == 0;
    bool pays = plan->isa->lanes > 1 && tail > 0 && tail <= LONGEST_TAIL &&
                cut <= LONGEST_CUT_ROW &&
                plan->persistent_floats * (long)sizeof(float) > plan->isa->l1_bytes;
    return is_matrix && pays ? cut : 0;
}

// Code must know which buffer it reads, so only a last tile, which stands apart, may span the cut.
static Split split_at(int cut, int units, int largest) {
    int size = largest;
    while (cut % size && cut % size + units - cut > largest)
        size--;
    int rest = units - cut / size * size, rest_size = rest;
    while (rest_size > largest || rest % rest_size)
        rest_size--;
    return (Split){size, cut / size, rest_size, rest / rest_size};
}

static void read_tail(Arena *arena, const Isa *isa, Kernel *kernel, Buffer *tail) {
    Nest *nest = &kernel->nest;
    Split *split = &nest->splits[AXIS_O];
    int unit = nest->lane == AXIS_O ? isa->lanes : 1;
    if (split_tiles(*split) > 1)
        *split = split_at(tail->first_column / unit, divide_up(tail->tensor->extents[0], unit),
                          split->size);
    if (nest->block_axis == AXIS_O) // its blocks were whole tiles
        nest->block_axis = NO_AXIS;
    add_use(arena, kernel, (Use){.buffer = tail});
}

void cut_tails(Arena *arena, const Plan *plan, const Plan *model) {
    const Traffic *all = list_traffic(arena, plan->graph, plan->routines, PROGRAM_KINDS);
    for (const Traffic *traffic = all; traffic < all + count_buffers(plan->graph); traffic++) {
        Buffer *buffer = traffic->buffer;
        if (!buffer || !buffer_persists(buffer))
            continue;
        const Buffer *given = model ? model->persistent[buffer->tensor->id]->tail : nullptr;
        int cut = given ? given->first_column : model ? 0 : choose_cut(plan, traffic);
        if (!cut)
            continue;
        cut_off_tail(arena, plan->isa, buffer, cut);
        for (int i = 0; i < traffic->count; i++)
            read_tail(arena, plan->isa, traffic->visits[i].kernel, buffer->tail);
    }
}
