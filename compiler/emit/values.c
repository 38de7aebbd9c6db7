// Formulas as vector code. A value that is needed twice in a scope is computed once.
#include "compiler/emit/body.h"

#include <string.h>

constexpr int LONGEST_UNNAMED_VALUE = 48;

typedef struct {
    Body *body;
    const Stage *stage;
    const Point *point;
    ExprList nodes;
    int *uses;          // by position in `nodes`
    const char **texts; // likewise
} Formula;

void forget_values(Body *body) {
    body->values = nullptr;
    body->value_count = 0;
}

const char *name_value(Body *body, const char *text) {
    if (!strchr(text, '('))
        return text;
    for (int i = 0; i < body->value_count; i++)
        if (strcmp(body->values[i].text, text) == 0)
            return body->values[i].name;
    const char *name = FORMAT(body->out, "v%d", body->value_count);
    line(body->out, "vec %s = %s;", name, text);
    ARENA_PUSH(body->out->arena, body->values, body->value_count, (NamedValue){text, name});
    return name;
}

bool runs_along_lanes(const Body *body, const Stage *stage, const Access *access) {
    return access_dim(access, stage_lane(body->kernel, stage)) >= 0;
}

// The data set's rows have no padding for a last vector to run into.
static bool may_overrun(const Body *body, const Stage *stage, const Access *access) {
    return kernel_buffer(body->kernel, stage, access)->in_place &&
           access->extents[stage_lane(body->kernel, stage)] % body->plan->isa->lanes;
}

const char *load_text(Body *body, const Stage *stage, const Access *access, const Point *point) {
    if (access == body->kernel->slab.operand && stage == body->kernel->stages)
        return FORMAT(body->out, "vec_load(&%s)", slab_element_text(body, point));
    const char *element = element_text(body, stage, access, point);
    if (!runs_along_lanes(body, stage, access))
        return FORMAT(body->out, "vec_splat(%s)", element);
    if (may_overrun(body, stage, access))
        return FORMAT(body->out, "vec_load_before(&%s, %s + %d)", element,
                      row_text(body, stage, access, point), access->tensor->extents[1]);
    return FORMAT(body->out, "vec_load(&%s)", element);
}

// Whether several of a tile's sums take the same vector.
static bool is_reused(const Body *body, const Stage *stage, const Access *access) {
    if (!stage->step->reduced || !runs_along_lanes(body, stage, access))
        return false;
    for (Axis axis = 0; axis < AXES; axis++)
        if (body->kernel->nest.splits[axis].size > 1 && !has_axis(access_axes(access), axis))
            return true;
    return false;
}

static const char *tensor_text(const Formula *formula, const Access *access) {
    Body *body = formula->body;
    const Stage *stage = formula->stage;
    for (const Stage *earlier = stage; earlier-- > body->kernel->stages;)
        if (earlier->step->result.tensor == access->tensor)
            return formula->point->results[earlier - body->kernel->stages];
    const char *load = load_text(body, stage, access, formula->point);
    return name_value(body, is_reused(body, stage, access) ? FORMAT(body->out, "vec_hold(%s)", load)
                                                           : load);
}

static const char *operand_text(const Formula *formula, const Operand *operand) {
    Body *body = formula->body;
    if (operand->kind == OPERAND_TENSOR)
        return tensor_text(formula, &operand->access);
    if (operand->kind == OPERAND_ROW_SHARE)
        return FORMAT(body->out, "vec_splat(%s->row_share)", use_context(body, CONTEXT_BATCH));
    if (operand->kind == OPERAND_ROW_COUNT)
        return FORMAT(body->out, "vec_splat((float)%s)", row_count(body));

    const int *factors = operand->access.factors[0];
    const char *index =
        index_text(body, formula->stage, &operand->access, formula->point, (long[DIMS]){1});
    Axis lane = stage_lane(body->kernel, formula->stage);
    int step = lane == NO_AXIS ? 0 : factors[lane];
    if (operand->kind == OPERAND_POSITION)
        return FORMAT(body->out, step ? "vec_count_from(%s)" : "vec_splat((float)(%s))", index);
    const char *batch = use_context(body, CONTEXT_BATCH);
    return name_value(body, FORMAT(body->out,
                                   "vec_random(%s->dropout_key, %d, %dL * %s->first_row + %s, %d)",
                                   batch, operand->stream, factors[AXIS_R], batch, index, step));
}

static const char *node_text(const Formula *formula, const Expr *node);

static const char *product_plus(const Formula *formula, const Expr *product, const char *sign,
                                const char *addend) {
    const char *a = node_text(formula, product->operands[0]);
    const char *b = node_text(formula, product->operands[1]);
    return FORMAT(formula->body->out, "vec_fma(%s%s%s, %s, %s)", sign, a, *sign ? ")" : "", b,
                  addend);
}

// Fused multiply-adds are spelled out, so that every tile and every C compiler rounds alike.
static const char *operation_text(const Formula *formula, const Expr *node) {
    Writer *out = formula->body->out;
    const Expr *a = node->operands[0], *b = node->operands[1];
    if (node->op == OP_CONSTANT)
        return FORMAT(out, "vec_splat(%s)", c_float(out, node->value));
    if (node->op == OP_ARGUMENT)
        return operand_text(formula, &formula->body->plan->graph->operands[(int)node->value]);
    if (node->op == OP_ADD && a->op == OP_MULTIPLY)
        return product_plus(formula, a, "", node_text(formula, b));
    if ((node->op == OP_ADD || node->op == OP_SUBTRACT) && b->op == OP_MULTIPLY)
        return product_plus(formula, b, node->op == OP_ADD ? "" : "vec_neg(",
                            node_text(formula, a));

    const char *arguments = "";
    for (int i = 0; i < op_info[node->op].arity; i++)
        arguments = listed(out, arguments, node_text(formula, node->operands[i]));
    return FORMAT(out, "vec_%s(%s)", op_info[node->op].name, arguments);
}

static const char *node_text(const Formula *formula, const Expr *node) {
    int position = expr_position(formula->nodes, node);
    const char **text = &formula->texts[position];
    if (*text)
        return *text;
    *text = operation_text(formula, node);
    if (node->op != OP_CONSTANT &&
        (formula->uses[position] > 1 || strlen(*text) > LONGEST_UNNAMED_VALUE))
        *text = name_value(formula->body, *text);
    return *text;
}

// So that an activation and its slope both name, and thus share, what they have in common.
static void count_uses_by(const Formula *formula, const Stage *other) {
    ExprList theirs = expr_nodes(formula->body->plan->graph->pool, other->step->formula);
    for (int i = 0; i < theirs.count; i++) {
        int position = expr_position(formula->nodes, theirs.nodes[i]);
        if (position >= 0)
            formula->uses[position] += 2;
    }
}

static Formula prepare(Body *body, const Stage *stage, const Point *point) {
    ExprList nodes = expr_nodes(body->plan->graph->pool, stage->step->formula);
    Formula formula = {body,
                       stage,
                       point,
                       nodes,
                       ARENA_NEW(body->out->arena, int, nodes.count),
                       ARENA_NEW(body->out->arena, const char *, nodes.count)};
    for (int i = 0; i < nodes.count; i++)
        for (int k = 0; k < op_info[nodes.nodes[i]->op].arity; k++)
            formula.uses[expr_position(nodes, nodes.nodes[i]->operands[k])]++;
    const Kernel *kernel = body->kernel;
    for (int s = 0; s < kernel->stage_count && !stage->step->reduced; s++)
        if (&kernel->stages[s] != stage)
            count_uses_by(&formula, &kernel->stages[s]);
    return formula;
}

const char *formula_text(Body *body, const Stage *stage, const Point *point) {
    Formula formula = prepare(body, stage, point);
    return node_text(&formula, stage->step->formula);
}

static const char *bytes_text(Body *body, const Stage *stage, const Point *point, int operand) {
    const Access *access =
        operand_access(body->plan->graph, (int)stage->step->formula->operands[operand]->value);
    return FORMAT(body->out, "bits_%s(&%s)",
                  runs_along_lanes(body, stage, access) ? "load" : "load_splat",
                  element_text(body, stage, access, point));
}

const char *accumulation_text(Body *body, const Stage *stage, const Point *point, const char *sum) {
    const Step *step = stage->step;
    if (step->reduction == REDUCE_BYTES)
        return FORMAT(body->out, "bits_dot_bytes(%s, %s, %s)", bytes_text(body, stage, point, 0),
                      bytes_text(body, stage, point, 1), sum);
    Formula formula = prepare(body, stage, point);
    if (step->reduction != REDUCE_MAX && step->formula->op == OP_MULTIPLY) {
        const char *form = step->reduction == REDUCE_HALVES ? "_halves" : "";
        const char *order = body->kernel->nest.crowded ? "_onto" : "";
        const char *first = node_text(&formula, step->formula->operands[0]);
        return FORMAT(body->out, "vec_fma%s%s(%s, %s, %s)", form, order, first,
                      node_text(&formula, step->formula->operands[1]), sum);
    }
    return FORMAT(body->out, "vec_%s(%s, %s)", step->reduction == REDUCE_SUM ? "add" : "max",
                  node_text(&formula, step->formula), sum);
}
