#include "compiler/emit/tile.h"

typedef struct {
    Body *body;
    const Step *head;
    Axis axes[2]; // the slow side and the fast side
    int sizes[2];
    Point *points;
    int point_count, weight_lines;
} Tile;

static Point new_point(const Body *body) {
    return (Point){.results = ARENA_NEW(body->out->arena, const char *, body->kernel->stage_count)};
}

// The shorter side runs fastest, so that its operands stay in registers while the others pass by.
static Tile lay_out_tile(Body *body, const int sizes[AXES]) {
    Axis slow = 0, fast = NO_AXIS;
    for (Axis axis = 0; axis < AXES; axis++)
        slow = sizes[axis] > sizes[slow] ? axis : slow;
    for (Axis axis = 0; axis < AXES; axis++)
        fast = axis != slow && sizes[axis] > 1 ? axis : fast;
    Tile tile = {body,
                 kernel_head(body->kernel),
                 {slow, fast},
                 .sizes = {sizes[slow], fast == NO_AXIS ? 1 : sizes[fast]}};
    for (int a = 0; a < tile.sizes[0]; a++)
        for (int b = 0; b < tile.sizes[1]; b++) {
            Point point = new_point(body);
            point.shifts[slow] = a * unit_of(body, slow);
            point.shifts[fast] = b * unit_of(body, fast);
            ARENA_PUSH(body->out->arena, tile.points, tile.point_count, point);
        }
    return tile;
}

static const char *accumulator(const Tile *tile, int point, int way) {
    return FORMAT(tile->body->out, "acc%d", way * tile->point_count + point);
}

static const char *accumulator_type(const Tile *tile) {
    return tile->head->reduction == REDUCE_BYTES ? "bits" : "vec";
}

static void finish_point(Body *body, const Point *point, const char *sum);

// In a scope of its own, since the weights that it loads are then out of date.
static void update_on_the_way(Body *body, Point point) {
    const Kernel *kernel = body->kernel;
    int named = body->value_count;
    body->kernel = kernel->on_the_way;
    point.results = new_point(body).results;
    line(body->out, "{");
    finish_point(body, &point, nullptr);
    line(body->out, "}");
    body->kernel = kernel;
    body->value_count = named;
}

// `valid` counts the lanes that lie within the lane axis, or is null if all do.
static void accumulate(const Tile *tile, int ways, const char *valid) {
    Body *body = tile->body;
    const Nest *nest = &body->kernel->nest;
    Axis axis = nest->loops[nest->loop_count - 1];
    forget_values(body);
    fetch_in_turn(body, axis);
    if (tile->weight_lines)
        fetch_weight_lines(body, tile->weight_lines);
    if (body->kernel->stream.weights)
        fetch_stream(body, tile->points, tile->point_count, axis, ways);
    for (int way = 0; way < ways; way++)
        for (int p = 0; p < tile->point_count; p++) {
            Point point = tile->points[p];
            point.shifts[axis] = way * unit_of(body, axis);
            if (body->kernel->on_the_way)
                update_on_the_way(body, point);
            const char *sum = accumulator(tile, p, way);
            const char *next = accumulation_text(body, body->kernel->stages, &point, sum);
            if (valid)
                next = FORMAT(body->out, "vec_if_within(%s, %s, %s)", valid, next, sum);
            line(body->out, "%s = %s;", sum, next);
        }
}

static void emit_sum_loop(const Tile *tile, int level, const char *valid);

// Writes the inside of a block that a loop has opened, and closes it.
static void emit_sum_turn(const Tile *tile, int level, int ways, const char *valid) {
    if (level + 1 < tile->body->kernel->nest.loop_count)
        emit_sum_loop(tile, level + 1, valid);
    else
        accumulate(tile, ways, valid);
    line(tile->body->out, "}");
}

static void unroll_if_short(const Tile *tile, int turns) {
    int accumulators = tile->point_count * tile->body->kernel->nest.ways;
    if (turns <= LONGEST_UNROLLED_LOOP)
        line(tile->body->out, "UNROLL(%d)", sum_is_unrolled(turns, accumulators) ? turns : 1);
}

// Takes all the ways at once while it can, then whole units, then what is left of a vector.
static void emit_sum_loop(const Tile *tile, int level, const char *valid) {
    Body *body = tile->body;
    const Nest *nest = &body->kernel->nest;
    Axis axis = nest->loops[level];
    char name = axis_letter(axis);
    bool innermost = level + 1 == nest->loop_count,
         varies = may_fall_short(body, axis) || axis == nest->block_axis;
    int extent = tile->head->extents[axis], unit = unit_of(body, axis);
    int ways = innermost ? nest->ways : 1, stride = unit * ways;
    const char *start = loop_start(body, axis), *limit = loop_limit(body, axis, extent);
    bool is_fixed = innermost && !varies && !valid;
    if (stride == 1) {
        if (is_fixed)
            unroll_if_short(tile, extent);
        line(body->out, "for (long %c = %s; %c < %s; %c++) {", name, start, name, limit, name);
        emit_sum_turn(tile, level, 1, valid);
        return;
    }
    line(body->out, "long %c = %s;", name, start);
    if (extent >= stride) {
        if (is_fixed && body->kernel->unrolls_strides)
            unroll_if_short(tile, extent / stride);
        line(body->out, "for (; %c <= %s - %d; %c += %d) {", name, limit, stride, name, stride);
        emit_sum_turn(tile, level, ways, valid);
    }
    if (ways > 1 && (varies || extent % stride >= unit)) {
        line(body->out, "for (; %c <= %s - %d; %c += %d) {", name, limit, unit, name, unit);
        emit_sum_turn(tile, level, 1, valid);
    }
    if (unit > 1 && (varies || extent % unit)) {
        line(body->out, "if (%c < %s) {", name, limit);
        emit_sum_turn(tile, level, 1, FORMAT(body->out, "%s - %c", limit, name));
    }
}

// The skipped operand's values from `base` on: in this tile, or in the next turn of a loop.
static const char *skipped_values(const Tile *tile, Axis loop) {
    Body *body = tile->body;
    Point point = tile->points[0];
    point.shifts[loop] = loop != NO_AXIS;
    return FORMAT(body->out, "&%s",
                  element_text(body, body->kernel->stages, body->kernel->nest.skipped, &point));
}

// Visits only the places where the skipped operand is not 0.
static void emit_skipping_loop(const Tile *tile) {
    Body *body = tile->body;
    const Nest *nest = &body->kernel->nest;
    Axis axis = nest->loops[nest->result_loops], row = nest->loops[nest->result_loops - 1];
    char name = axis_letter(axis);
    const char *limit = loop_limit(body, axis, tile->head->extents[axis]);
    const char *values = skipped_values(tile, NO_AXIS), *found;
    if (nest_skips_by_rows(nest)) {
        line(body->out, "{");
        line(body->out, "const long base = %s;", loop_start(body, axis));
        found = FORMAT(body->out, "nonzeros_in_turn(&ready, %s, %c + 1 < %s ? %s : %s", values,
                       axis_letter(row), axis_end(body, row, tile->head->extents[row]),
                       skipped_values(tile, row), values);
    } else {
        line(body->out, "for (long base = 0; base < %s; base += %d) {", limit, MASK_BITS);
        found = FORMAT(body->out, "nonzeros(%s", values);
    }
    line(body->out, "long %c = base;", name);
    line(body->out, "uint64_t left = %s, %s - base);", found, limit);
    line(body->out, "for (; left; left &= left - 1) {");
    line(body->out, "%c = base + __builtin_ctzll(left);", name);
    emit_sum_turn(tile, nest->result_loops, 1, nullptr);
    line(body->out, "}");
}

// Where the lanes are summed over, the first term goes into one of them.
static const char *first_term(const Tile *tile, const Stage *stage, const Access *access, int p) {
    Body *body = tile->body;
    const char *value = load_text(body, stage, access, &tile->points[p]);
    return has_axis(tile->head->reduced, body->kernel->nest.lane)
               ? FORMAT(body->out, "vec_if_within(1, %s, start)", value)
               : value;
}

static void resume_sums(const Tile *tile) {
    Body *body = tile->body;
    line(body->out, "if (block > 0) {");
    for (int p = 0; p < tile->point_count; p++)
        line(body->out, "%s = %s;", accumulator(tile, p, 0),
             first_term(tile, body->kernel->stages, &tile->head->result, p));
    line(body->out, "}");
}

static void declare_sums(const Tile *tile) {
    Body *body = tile->body;
    const Kernel *kernel = body->kernel;
    const char *type = accumulator_type(tile), *declared = "";
    int count = tile->point_count * kernel->nest.ways;
    int given = kernel->addend ? tile->point_count : 0;
    if (count > given || has_axis(tile->head->reduced, kernel->nest.lane))
        line(body->out, "const %s start = %s;", type,
             tile->head->reduction == REDUCE_BYTES ? "bits_of(vec_splat(0.0f))"
             : tile->head->reduction == REDUCE_MAX ? "vec_splat(-FLT_MAX)"
                                                   : "vec_splat(0.0f)");
    for (int i = 0; i < count; i++) {
        const char *first =
            i < given ? first_term(tile, &kernel->stages[1], kernel->addend, i) : "start";
        declared = listed(body->out, declared, FORMAT(body->out, "acc%d = %s", i, first));
    }
    line(body->out, "%s %s;", type, declared);
}

static void emit_sums(const Tile *tile) {
    Body *body = tile->body;
    const Nest *nest = &body->kernel->nest;
    bool is_sum = tile->head->reduction != REDUCE_MAX;
    if (nest->vacates)
        line(body->out, "vacate_registers();");
    declare_sums(tile);
    if (nest_blocks_a_sum(nest, tile->head))
        resume_sums(tile);
    if (nest->skipped)
        emit_skipping_loop(tile);
    else
        emit_sum_loop(tile, nest->result_loops, nullptr);
    for (int p = 0; p < tile->point_count; p++) {
        for (int half = nest->ways / 2; half > 0; half /= 2)
            for (int way = 0; way < half; way++)
                line(body->out, "%s = vec_%s(%s, %s);", accumulator(tile, p, way),
                     is_sum ? "add" : "max", accumulator(tile, p, way),
                     accumulator(tile, p, way + half));
        if (has_axis(tile->head->reduced, nest->lane))
            line(body->out, "%s = vec_%s(%s, %d);", accumulator(tile, p, 0),
                 is_sum ? "sum" : "largest", accumulator(tile, p, 0),
                 tile->head->extents[nest->lane]);
    }
}

static void emit_update(Body *body, const Buffer *buffer, const char *weights,
                        const char *gradient) {
    Writer *out = body->out;
    const Optimizer *rule = &body->plan->graph->network->blueprint.settings.optimizer;
    const char *shared =
        FORMAT(out, "&%s, %s, %s", weights, gradient, use_context(body, CONTEXT_PACE));
    if (rule->kind == OPTIMIZER_SGD && rule->momentum == 0)
        line(out, "update_sgd(%s);", shared);
    else if (rule->kind == OPTIMIZER_SGD)
        line(out, "update_momentum(%s, %ld, %s, %d);", shared, buffer->floats,
             c_float(out, rule->momentum), rule->nesterov);
    else if (rule->kind == OPTIMIZER_RMSPROP)
        line(out, "update_rmsprop(%s, %ld, %s, %s);", shared, buffer->floats,
             c_float(out, 1 - rule->alpha), c_float(out, rule->epsilon));
    else
        line(out, "update_adam(%s, %ld, %s, %s, %s, %s);", shared, buffer->floats,
             c_float(out, 1 - rule->beta1), c_float(out, 1 - rule->beta2),
             c_float(out, rule->epsilon),
             c_float(out, rule->kind == OPTIMIZER_ADAMW ? rule->decay : 0));
}

static void emit_store(Body *body, const Stage *stage, const Point *point, const char *value) {
    Writer *out = body->out;
    const Step *step = stage->step;
    const char *element = element_text(body, stage, &step->result, point);
    if (step->kind == STEP_ADD)
        value = FORMAT(out, "vec_add(%s, %s)", load_text(body, stage, &step->result, point), value);

    if (step->kind == STEP_UPDATE)
        emit_update(body, kernel_buffer(body->kernel, stage, &step->result), element, value);
    else if (runs_along_lanes(body, stage, &step->result))
        line(out, "vec_store(&%s, %s);", element, value);
    else
        line(out, "%s = vec_first(%s);", element, value);
}

// Runs the kernel's stages at one point, whose sum, if there is one, is ready.
static void finish_point(Body *body, const Point *point, const char *sum) {
    const Kernel *kernel = body->kernel;
    for (int s = 0; s < kernel->stage_count; s++) {
        const Stage *stage = &kernel->stages[s];
        bool is_summed = stage->step->reduced || (s == 1 && kernel->addend);
        const char *value = is_summed ? sum : formula_text(body, stage, point);
        if (stage->step->reduction == REDUCE_BYTES)
            value = FORMAT(body->out, "bits_to_numbers(%s)", value);
        point->results[s] = stage->feeds_next ? name_value(body, value) : value;
        if (stage->stored)
            emit_store(body, stage, point, point->results[s]);
    }
}

// A long epilogue stands in a loop over the tile.
static void finish_in_loop(const Tile *tile) {
    Body *body = tile->body;
    const char *sums = "";
    for (int p = 0; p < tile->point_count; p++)
        sums = listed(body->out, sums, accumulator(tile, p, 0));
    line(body->out, "const %s sums[] = {%s}, *sum = sums;", accumulator_type(tile), sums);
    Point point = new_point(body);
    int loops = tile->sizes[1] > 1 ? 2 : 1;
    for (int side = 0; side < loops; side++) {
        int unit = unit_of(body, tile->axes[side]);
        const char *name = point.walkers[tile->axes[side]] = side ? "b" : "a";
        line(body->out, "UNROLL(%d)", side && body->kernel->unrolls_side ? tile->sizes[side] : 1);
        line(body->out, "for (long %s = 0; %s < %d; %s += %d%s) {", name, name,
             tile->sizes[side] * unit, name, unit, side == loops - 1 ? ", sum++" : "");
    }
    finish_point(body, &point, "*sum");
    for (int side = 0; side < loops; side++)
        line(body->out, "}");
}

// Before the last block, the sums only wait in the result.
static void pause_sums(const Tile *tile) {
    Body *body = tile->body;
    line(body->out, "if (%s) {", more_blocks_text(body));
    for (int p = 0; p < tile->point_count; p++)
        emit_store(body, body->kernel->stages, &tile->points[p], accumulator(tile, p, 0));
    line(body->out, "continue;");
    line(body->out, "}");
}

void emit_tile(Body *body, const int sizes[AXES]) {
    const Kernel *kernel = body->kernel;
    Tile tile = lay_out_tile(body, sizes);
    if (kernel->slab.operand)
        fill_slab_once(body, sizes[kernel->nest.lane]);
    fetch_before_tile(body);
    if (kernel->weight_fetches)
        tile.weight_lines = declare_weight_lines(body, tile.points, tile.point_count);
    if (tile.head->reduced)
        emit_sums(&tile);
    if (kernel->stage_count > 1 && nest_blocks_a_sum(&kernel->nest, tile.head))
        pause_sums(&tile);

    forget_values(body);
    if (kernel->finishes_in_loop && tile.point_count > 1)
        finish_in_loop(&tile);
    else
        for (int p = 0; p < tile.point_count; p++)
            finish_point(body, &tile.points[p], accumulator(&tile, p, 0));
}
