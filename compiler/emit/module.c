#include "compiler/emit/module.h"

#include "compiler/emit/blueprint.h"
#include "compiler/emit/routine.h"

#define LINES(...) ((const char *const[]){__VA_ARGS__, nullptr})

static void emit_preface(Writer *out, const Plan *plan, const char *name) {
    const Network *network = plan->graph->network;
    comment(out, "%s, compiled by bakeprop for %s.", name, plan->isa->name);
    comment(out, "%s", "");
    for (int i = 0; i < network->layer_count; i++)
        comment(out, "  %s", network->layers[i].text);
    comment(out, "%s", "");
    for (ProgramKind kind = 0; kind < PROGRAM_KINDS; kind++)
        if (plan->routines[kind].kernel_count)
            comment(out, "%s: %d kernels, %.0f FLOPs a row in products.", program_names[kind],
                    plan->routines[kind].kernel_count, program_flops(plan->graph, kind, ANY_LAYER));
    comment(out,
            "Axes: r is a row of the batch; o and i are output and input units; y and x are a "
            "place in an image, and v and u a place in a window. d_NAME is the loss's gradient "
            "by NAME.");
    line(out, "#define %s", plan->isa->macro);
    line(out, "#include \"runtime/simd/passes.h\"");
    blank_line(out);
    line(out, "#include \"runtime/compiled.h\"");
    line(out, "#include \"runtime/simd/batch.h\"");
    line(out, "#include \"runtime/simd/fetch.h\"");
    line(out, "#include \"runtime/simd/functions.h\"");
    line(out, "#include \"runtime/simd/packed.h\"");
    line(out, "#include \"runtime/simd/random.h\"");
    line(out, "#include \"runtime/simd/update.h\"");
    blank_line(out);
}

static void emit_routines(Writer *files, int file_count, const Plan *plan) {
    Writer *out = files;
    const char *scratch = FORMAT(out, "float *scratch = memory + %ld;", plan->persistent_floats);
    const char *rows = "const long rows = batch->rows;", *pace = "const Pace pace = *step_pace;";
    RoutineText texts[] = {
        {plan, PROGRAM_LEARN, "",
         "static float learn(float *memory, const Batch *batch, const Pace *step_pace, "
         "const Team *team)",
         LINES(scratch, rows, pace, "float loss = 0.0f;", "(void)rows, (void)pace, (void)team;"),
         .closing = LINES("return loss;")},
        {plan, PROGRAM_UPDATE, "",
         "static void update(float *memory, const Pace *step_pace, const Team *team)",
         .opening = LINES(scratch, pace, "(void)scratch, (void)team;")},
        {plan, PROGRAM_INFER, "",
         "static void infer(float *memory, const Batch *batch, float *outputs, float *losses, "
         "const Team *team)",
         .opening = LINES(scratch, rows, "(void)team;")},
    };
    for (RoutineText *text = texts; text < texts + COUNT_OF(texts); text++) {
        text->annexes = files + 1;
        text->annex_count = file_count - 1;
        if (plan->routines[text->program].kernel_count)
            emit_routine(out, text);
    }
}

const char *placement_text(Writer *out, const Buffer *buffer) {
    const int *extents = buffer->tensor->extents;
    const long *strides = buffer->strides;
    return FORMAT(out, "%ld, {%d, %d, %d, %d}, {%ld, %ld, %ld, %ld}", buffer->offset, extents[0],
                  extents[1], extents[2], extents[3], strides[0], strides[1], strides[2],
                  strides[3]);
}

static void emit_placements(Writer *out, const Plan *plan) {
    int count = plan->graph->network->blueprint.parameter_count;
    line(out, "static const Placement placements[] = {");
    for (int i = 0; i < count; i++) {
        const Tensor *tensor = plan->graph->parameters[i];
        const Buffer *buffer = tensor ? plan->persistent[tensor->id] : nullptr;
        if (buffer)
            line(out, "{%s, %d, %ld, {[%d] = {%zu, %zu}}},", placement_text(out, buffer),
                 tensor->moments, buffer->floats, buffer->inner, buffer->panels.width,
                 buffer->panels.stride);
        else // an export has folded it away
            line(out, "{0},");
    }
    if (count == 0)
        line(out, "{0},");
    line(out, "};");
    blank_line(out);
}

static void emit_descriptor(Writer *out, const Plan *plan, bool with_blueprint) {
    const Network *network = plan->graph->network;
    line(out, "static bool cpu_is_able(void) { return %s; }", plan->isa->cpu_test);
    blank_line(out);
    emit_placements(out, plan);
    if (with_blueprint)
        emit_blueprint_arrays(out, &network->blueprint);
    line(out, "const CompiledNetwork bakeprop_network = {");
    if (with_blueprint)
        emit_blueprint_field(out, &network->blueprint);
    line(out, ".placements = placements,");
    line(out, ".isa = \"%s\",", plan->isa->name);
    line(out, ".cpu_is_able = cpu_is_able,");
    line(out, ".untrainable = %s,", c_string(out, network->untrainable));
    line(out, ".uses_bf16 = %s,", c_bool(plan->graph->uses_bf16));
    line(out, ".distributed = %s,", c_bool(plan->graph->distributed));
    line(out, ".useful_threads = %d,", plan->useful_threads);
    line(out, ".memory_floats = %ld,", plan->persistent_floats + plan->scratch_floats);
    for (ProgramKind kind = 0; kind < PROGRAM_KINDS; kind++) {
        if (!plan->routines[kind].kernel_count)
            continue;
        line(out, ".%s = %s,", program_names[kind], program_names[kind]);
        if (kind != PROGRAM_UPDATE)
            line(out, ".%s_rows = %d,", program_names[kind], plan->routines[kind].rows);
    }
    line(out, "};");
}

const Writer *emit_module_files(Arena *arena, const Plan *plan, bool with_blueprint, int count) {
    Writer *files = ARENA_NEW(arena, Writer, count);
    for (int i = 0; i < count; i++) {
        files[i].arena = arena;
        emit_preface(&files[i], plan,
                     with_blueprint ? plan->graph->network->blueprint.name : "A network");
    }
    emit_routines(files, count, plan);
    emit_descriptor(files, plan, with_blueprint);
    return files;
}

const char *emit_module(Arena *arena, const Plan *plan, bool with_blueprint) {
    return emit_module_files(arena, plan, with_blueprint, 1)->text;
}

const char *emit_module_header(Arena *arena, const Network *network) {
    Writer writer = {.arena = arena}, *out = &writer;
    const char *name = network->blueprint.name;
    comment(out, "%s, compiled by bakeprop. runtime/compiled.h says how to call it.", name);
    line(out, "#ifndef BAKEPROP_NETWORK_%s_H", name);
    line(out, "#define BAKEPROP_NETWORK_%s_H", name);
    blank_line(out);
    line(out, "#include \"runtime/compiled.h\"");
    blank_line(out);
    line(out, "extern const CompiledNetwork bakeprop_network;");
    blank_line(out);
    line(out, "#endif");
    return out->text;
}
