// The array on the stack that holds a product's slab.
#include "compiler/emit/tile.h"

void declare_slab(Body *body) {
    const Slab *slab = &body->kernel->slab;
    line(body->out, "float slab[%d * %d] ALIGNED;", slab->rows, slab->columns);
    line(body->out, "bool filled = false;");
}

const char *slab_element_text(Body *body, const Point *point) {
    const Nest *nest = &body->kernel->nest;
    const Slab *slab = &body->kernel->slab;
    const char *row = FORMAT(body->out, slab->summed == nest->block_axis ? "(%c - block)" : "%c",
                             axis_letter(slab->summed));
    int shift = slab->columns * point->shifts[slab->summed] + point->shifts[nest->lane];
    return FORMAT(body->out, "slab[%s]",
                  plus_constant(body, term_text(body, slab->columns, row), shift));
}

// Which tile comes first depends on the member's share.
void fill_slab_once(Body *body, int vectors) {
    const Kernel *product = body->kernel, filler = slab_filler(product);
    Axis summed = product->slab.summed, lane = product->nest.lane;
    char name = axis_letter(summed);
    line(body->out, "for (long %c = %s; !filled && %c < %s; %c++) {", name,
         loop_start(body, summed), name,
         loop_limit(body, summed, kernel_head(product)->extents[summed]), name);
    forget_values(body);
    body->kernel = &filler;
    for (Point point = {}; point.shifts[lane] < vectors * unit_of(body, lane);
         point.shifts[lane] += unit_of(body, lane)) {
        const char *value = product->slab.packing
                                ? formula_text(body, filler.stages, &point)
                                : load_text(body, filler.stages, product->slab.operand, &point);
        line(body->out, "vec_store(&%s, %s);", slab_element_text(body, &point), value);
    }
    body->kernel = product;
    line(body->out, "}");
    line(body->out, "filled = true;");
    forget_values(body);
}
