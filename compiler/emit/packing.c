// Weights that a product packs for itself. The array holds one tile's columns of one block.
#include "compiler/emit/tile.h"

static const char *array_name(const Body *body) {
    return body->kernel->packing->step->result.tensor->name;
}

static Axis summed_axis(const Body *body) {
    return body->kernel->nest.loops[body->kernel->nest.result_loops];
}

void declare_packed_block(Body *body) {
    line(body->out, "float %s[%ld] ALIGNED;", array_name(body),
         packed_floats(body->plan->isa, body->kernel));
    line(body->out, "bool is_packed = false;");
}

const char *packed_element_text(Body *body, const Point *point) {
    const Nest *nest = &body->kernel->nest;
    Axis summed = summed_axis(body);
    long columns = packed_columns(body->plan->isa, body->kernel);
    const char *row =
        FORMAT(body->out, summed == nest->block_axis ? "(%c - block)" : "%c", axis_letter(summed));
    return FORMAT(body->out, "%s[%s]", array_name(body),
                  plus_constant(body, term_text(body, columns, row),
                                columns * point->shifts[summed] + point->shifts[nest->lane]));
}

// Which tile comes first depends on the member's share.
void pack_block_once(Body *body, int vectors) {
    const Kernel *product = body->kernel, packer = kernel_as_packer(product);
    Axis summed = summed_axis(body), lane = product->nest.lane;
    char name = axis_letter(summed);
    line(body->out, "for (long %c = %s; !is_packed && %c < %s; %c++) {", name,
         loop_start(body, summed), name,
         loop_limit(body, summed, kernel_head(product)->extents[summed]), name);
    forget_values(body);
    body->kernel = &packer;
    for (Point point = {}; point.shifts[lane] < vectors * unit_of(body, lane);
         point.shifts[lane] += unit_of(body, lane)) {
        const char *halves = formula_text(body, packer.stages, &point);
        line(body->out, "vec_store(&%s, %s);", packed_element_text(body, &point), halves);
    }
    body->kernel = product;
    line(body->out, "}");
    line(body->out, "is_packed = true;");
}
