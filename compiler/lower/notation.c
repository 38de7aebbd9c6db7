// Steps in index notation, for `--dump steps` and for the comment above each kernel.
#include "compiler/lower/graph.h"

#include <stdlib.h>

static const char *index_text(Arena *arena, const Access *access, int dim) {
    const char *text = "";
    for (Axis axis = 0; axis < AXES; axis++) {
        int factor = access->factors[dim][axis];
        if (factor)
            text = arena_format(arena, "%s%s%s%c", text, *text ? "+" : "",
                                factor == 1 ? "" : arena_format(arena, "%d", factor),
                                axis_letter(axis));
    }
    if (access->offsets[dim])
        text = arena_format(arena, "%s%s%d", text, *text ? "+" : "", access->offsets[dim]);
    return text;
}

static const char *access_text(Arena *arena, const Access *access) {
    const char *indices = "";
    for (int dim = 0; dim < DIMS; dim++) {
        const char *index = index_text(arena, access, dim);
        if (*index)
            indices = arena_format(arena, "%s%s%s", indices, *indices ? "," : "", index);
    }
    return *indices ? arena_format(arena, "%s[%s]", access->tensor->name, indices)
                    : access->tensor->name;
}

static const char *operand_text(Arena *arena, const Operand *operand) {
    switch (operand->kind) {
    case OPERAND_TENSOR:
        return access_text(arena, &operand->access);
    case OPERAND_POSITION:
        return arena_format(arena, "(%s)", index_text(arena, &operand->access, 0));
    case OPERAND_ROW_COUNT:
        return "rows";
    case OPERAND_RANDOM:
        return "random";
    default:
        return "row_share";
    }
}

static const char *formula_text(const Graph *graph, const Step *step) {
    const char **names = reallocate(nullptr, graph->operand_count, sizeof *names);
    for (int i = 0; i < step->operand_count; i++)
        names[step->operands[i]] = operand_text(graph->arena, &graph->operands[step->operands[i]]);
    const char *text = expr_text(graph->arena, step->formula, names);
    free(names);

    char reduced[2 * AXES] = "";
    for (int axis = 0, length = 0; axis < AXES; axis++) {
        if (!has_axis(step->reduced, axis))
            continue;
        if (length)
            reduced[length++] = ',';
        reduced[length++] = axis_letter(axis);
    }
    if (!step->reduced)
        return text;
    return arena_format(graph->arena, "%s over %s of %s",
                        step->reduction == REDUCE_MAX ? "max" : "sum", reduced, text);
}

const char *step_text(const Graph *graph, const Step *step) {
    Arena *arena = graph->arena;
    const char *result = access_text(arena, &step->result);
    switch (step->kind) {
    case STEP_SET:
        return arena_format(arena, "%s = %s", result, formula_text(graph, step));
    case STEP_ADD:
        return arena_format(arena, "%s += %s", result, formula_text(graph, step));
    case STEP_UPDATE:
        return arena_format(arena, "update %s by %s", result, formula_text(graph, step));
    case STEP_CLEAR:
        return arena_format(arena, "%s = 0", result);
    case STEP_EXCHANGE:
        return arena_format(arena, "sum %s over machines", result);
    case STEP_RECEIVE:
        return arena_format(arena, "receive %s", result);
    default:
        return arena_format(arena, "deliver %s", result);
    }
}

void dump_steps(const Graph *graph, FILE *out) {
    for (ProgramKind kind = 0; kind < PROGRAM_KINDS; kind++) {
        const Program *program = &graph->programs[kind];
        if (program->step_count)
            fprintf(out, "%s, %d rows\n", program_names[kind], program->rows);
        for (int i = 0; i < program->step_count; i++)
            fprintf(out, "  %s\n", step_text(graph, program->steps[i]));
    }
}
