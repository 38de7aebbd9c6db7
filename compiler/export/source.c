// NAME.c: the vector vocabulary, the constants, kernels for each instruction set, and the
// interface.
#include "compiler/export/export.h"

#include "compiler/embedded.h"
#include "compiler/emit/routine.h"

#include <ctype.h>
#include <string.h>

#define PART(name) emit_part(out, export, "compiler/export/parts/" name)

static bool starts_word(const char *text, const char *at, const char *word) {
    return strncmp(at, word, strlen(word)) == 0 &&
           (at == text || !(isalnum((unsigned char)at[-1]) || at[-1] == '_'));
}

void emit_part(Writer *out, const Export *export, const char *path) {
    const char *const words[][2] = {
        {"name_", FORMAT(out, "%s_", export->name)},
        {"NAME_", FORMAT(out, "%s_", export->capitals)},
        {"Input", export->double_inputs ? "double" : "float"},
        {"#include \"", nullptr},
    };
    const char *text = embedded_text(path), *done = text;
    for (const char *at = text; *at; at++)
        for (int i = 0; i < COUNT_OF(words); i++) {
            if (at < done || !starts_word(text, at, words[i][0]))
                continue;
            verbatim(out, arena_text(out->arena, done, at - done));
            verbatim(out, words[i][1]);
            done = at + strlen(words[i][0]);
            if (words[i][1])
                continue;
            const char *included = arena_text(out->arena, done, strcspn(done, "\""));
            if (strcmp(included, "runtime/simd/simd.h") != 0) // which leads the file
                emit_part(out, export, included);
            done += strcspn(done, "\n") + 1;
        }
    verbatim(out, done);
    blank_line(out);
}

// Calls `emit` for each plan, under the conditions that pick one.
static void for_each_plan(Writer *out, const Export *export,
                          void (*emit)(Writer *out, const Export *export, const Plan *plan)) {
    for (int i = 0; i < export->plan_count; i++) {
        line(out, "#%s defined(%s)", i ? "elif" : "if", export->plans[i]->isa->macro);
        emit(out, export, export->plans[i]);
    }
    line(out, "#endif");
    blank_line(out);
}

static void emit_choice(Writer *out, const Export *export) {
    comment(out, "The fastest instruction set that the C compiler was told it may use.");
    for (int i = 0; i < export->plan_count; i++) {
        line(out, "#%s %s", i ? "elif" : "if", export->plans[i]->isa->available);
        line(out, "#define %s", export->plans[i]->isa->macro);
    }
    const Isa *last = plainest_plan(export)->isa;
    if (last->lanes > 1) {
        line(out, "#else");
        line(out, "#error \"exported with --isa %s, which the C compiler must target: %s\"",
             last->name, last->flags);
    }
    line(out, "#endif");
    blank_line(out);
}

static void emit_program(Writer *out, const Plan *plan, ProgramKind program, const char *prefix,
                         const char *parameters) {
    bool learns = program == PROGRAM_LEARN, in_state = strstr(parameters, "*memory") != nullptr;
    // Not every network needs every argument.
    const char *unused = learns                      ? "(void)rows, (void)pace;"
                         : program == PROGRAM_UPDATE ? "(void)scratch;"
                                                     : "(void)scratch, (void)batch;";
    const char *opening[] = {unused, learns ? "float loss = 0.0f;" : nullptr, nullptr};
    RoutineText text = {plan,
                        program,
                        prefix,
                        FORMAT(out, "static %s %s_%s(%s)", learns ? "float" : "void", prefix,
                               program_names[program], parameters),
                        opening,
                        learns ? (const char *[]){"return loss;", nullptr} : nullptr,
                        .constant_parameters = !in_state};
    emit_routine(out, &text);
}

static void emit_kernels(Writer *out, const Export *export, const Plan *plan) {
    const Routine *routines = plan->routines;
    const char *name = export->name;
    line(out, "#define ONE_ROW_SCRATCH %ld", routines[PROGRAM_INFER_ONE].scratch_floats);
    line(out, "#define BATCH_ROWS %d", export_batch_rows(plan));
    emit_program(out, plan, PROGRAM_INFER_ONE, name,
                 "float *scratch, const Batch *batch, float *outputs");
    if (export_batch_rows(plan) > 1) {
        line(out, "#define BATCH_SCRATCH %ld", routines[PROGRAM_INFER].scratch_floats);
        emit_program(out, plan, PROGRAM_INFER, name,
                     "float *scratch, const Batch *batch, long rows, float *outputs");
    }
    if (export->gradient) {
        line(out, "#define GRADIENT_SCRATCH %ld", routines[PROGRAM_DIFFERENTIATE].scratch_floats);
        emit_program(out, plan, PROGRAM_DIFFERENTIATE, name,
                     "float *scratch, const Batch *batch, float *gradients");
    }
    if (!export->trainable)
        return;
    line(out, "#define PERSISTENT_FLOATS %ld", plan->persistent_floats);
    line(out, "#define LEARN_ROWS %d", routines[PROGRAM_LEARN].rows);
    line(out, "#define UPDATES_LATER %d", routines[PROGRAM_UPDATE].kernel_count > 0);
    emit_state_placements(out, export, plan);
    emit_program(out, plan, PROGRAM_INFER_ONE, FORMAT(out, "%s_state", name),
                 "float *memory, float *scratch, const Batch *batch, float *outputs");
    emit_program(out, plan, PROGRAM_LEARN, name,
                 "float *memory, float *scratch, const Batch *batch, long rows, Pace pace");
    if (routines[PROGRAM_UPDATE].kernel_count)
        emit_program(out, plan, PROGRAM_UPDATE, name, "float *memory, float *scratch, Pace pace");
}

const char *export_source(const Export *export) {
    Writer writer = {.arena = export->arena}, *out = &writer;
    comment(out, "%s, exported by bakeprop. %s.h says how to call it.", export->name, export->name);
    line(out, "#include \"%s.h\"", export->name);
    blank_line(out);
    emit_choice(out, export);
    emit_part(out, export, "runtime/simd/simd.h");
    emit_part(out, export, "runtime/simd/functions.h");
    emit_part(out, export, "runtime/simd/copy.h");
    if (export->trained.quantisation.first_parameter)
        emit_part(out, export, "runtime/simd/packed.h");
    if (export->trainable) {
        emit_part(out, export, "runtime/simd/random.h");
        emit_part(out, export, "runtime/simd/update.h");
        emit_part(out, export, "runtime/train/random.h");
    }

    emit_tables(out, export);
    PART("rows.h");
    if (export->trainable)
        PART("targets.h");
    for_each_plan(out, export, emit_strides);
    emit_weights(out, export);
    for_each_plan(out, export, emit_kernels);

    PART("predict.h");
    if (export->schema->task == TASK_CLASSES)
        PART("classify.h");
    if (export->gradient)
        PART("gradient.h");
    if (export->trainable)
        PART("train.h");
    return out->text;
}
