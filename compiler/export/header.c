// NAME.h: the interface, and the manual of one model.
#include "compiler/export/export.h"

#include "compiler/front/shape.h"
#include "runtime/model/model.h"
#include "runtime/score/outputs.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

constexpr int MOST_LISTED_UNITS = 256;
constexpr int LONGEST_ENUM_PART = 48;

typedef struct {
    Writer *out;
    const Export *export;
    const Blueprint *blueprint;
    json_t *taken; // the names in use, each with the last number that was put after it
} Header;

// "Body mass (g)" gives BODY_MASS_G. Signs that tell labels apart, as in <=50K, are spelled out.
static const char *in_capitals(Writer *out, const char *text) {
    char *word = ARENA_NEW(out->arena, char, LONGEST_ENUM_PART + 8), *end = word;
    for (const char *c = text; *c && end < word + LONGEST_ENUM_PART; c++) {
        const char *sign = *c == '<'                ? (c[1] == '=' ? "LE_" : "LT_")
                           : *c == '>'              ? (c[1] == '=' ? "GE_" : "GT_")
                           : *c == '-' && c == text ? "MINUS_"
                                                    : nullptr;
        if (isascii(*c) && isalnum((unsigned char)*c))
            *end++ = (char)toupper((unsigned char)*c);
        else if (end > word && end[-1] != '_')
            *end++ = '_';
        if (sign)
            end = stpcpy(end, sign);
    }
    if (end > word && end[-1] == '_')
        end[-1] = '\0';
    return word[0] ? word : "X";
}

static const char *claim_name(Header *header, const char *wanted) {
    const char *name = wanted;
    json_t *last = json_object_get(header->taken, wanted);
    while (json_object_get(header->taken, name)) {
        json_integer_set(last, json_integer_value(last) + 1);
        name = FORMAT(header->out, "%s_%d", wanted, (int)json_integer_value(last));
    }
    json_object_set_new(header->taken, name, json_integer(1));
    return name;
}

static void emit_enum(Header *header, const char *column, const char *const *values, int count) {
    Writer *out = header->out;
    const char *stem = FORMAT(out, "%s_%s", header->export->capitals, in_capitals(out, column));
    line(out, "enum {");
    for (int i = 0; i < count; i++) {
        comment(out, "%s: %s", column, values[i]);
        line(out, "%s = %d%s",
             claim_name(header, FORMAT(out, "%s_%s", stem, in_capitals(out, values[i]))), i,
             i + 1 < count ? "," : "");
    }
    line(out, "};");
    blank_line(out);
}

static void describe_inputs(const Header *header) {
    Writer *out = header->out;
    const Schema *schema = header->export->schema;
    const Signature *signature = &header->blueprint->signature;
    bool declared = signature->input_column_count > 0;
    const Column *columns = declared ? signature->input_columns : schema->inputs;
    int count = declared ? signature->input_column_count : schema->input_count;
    comment(out, "Inputs, as they stand in the data; the scaling is inside:");
    if (!declared && (count == 0 || count > MOST_LISTED_UNITS)) {
        comment(out, "  %s numbers%s", shape_text(out->arena, signature->input),
                signature->input.rank > 1 ? ", channel by channel and row by row" : "");
        return;
    }
    for (int i = 0; i < count; i++)
        comment(out, "  [%d] %s: %s%s%s", i, columns[i].name,
                columns[i].categories ? "one of its enum's values" : "a number",
                columns[i].fill_missing ? ", or NaN for a gap" : "",
                columns[i].accept_unknown ? "; any other number means none of them" : "");
}

static void describe_outputs(const Header *header) {
    Writer *out = header->out;
    const Schema *schema = header->export->schema;
    const Signature *signature = &header->blueprint->signature;
    int width = signature->output_width;
    comment(out,
            "Outputs, all NaN for an infinity, or for a gap or category that is not accepted:");
    if (width > MOST_LISTED_UNITS) {
        comment(out, "  %d %s", width,
                schema->task == TASK_REGRESSION ? "values" : "probabilities");
        return;
    }
    const char **names = output_names(out->arena, signature, schema);
    for (int i = 0; i < width; i++)
        if (schema->task == TASK_CLASSES)
            comment(out, "  [%d] the probability of %s", i, schema->classes[width > 1 ? i : 1]);
        else
            comment(out, "  [%d] %s%s", i,
                    schema->task == TASK_MULTILABEL ? "the probability of " : "", names[i]);
}

static void describe_costs(const Header *header) {
    Writer *out = header->out;
    const Export *export = header->export;
    comment(out, "Bytes of flash for the weights and the scaling, and of stack for each function's "
                 "scratch. The code and the C compiler's own frames come on top.");
    comment(out, "  %-8s %10s %10s %14s%s", "", "weights", "predict", "predict_batch",
            export->gradient ? "   gradient" : "");
    for (int i = 0; i < export->plan_count; i++) {
        const Plan *plan = export->plans[i];
        long weights = 0, one_row = plan->routines[PROGRAM_INFER_ONE].scratch_floats;
        for (int k = 0; k < header->blueprint->parameter_count; k++)
            for (const Buffer *part = held_buffer(export, plan, k); part; part = part->tail)
                weights += part->floats;
        long batch = export_batch_rows(plan) > 1 ? plan->routines[PROGRAM_INFER].scratch_floats : 0;
        long gradient = one_row + plan->routines[PROGRAM_DIFFERENTIATE].scratch_floats +
                        shape_size(header->blueprint->signature.input);
        comment(out, "  %-8s %10zu %10zu %14zu%s", plan->isa->name,
                weights * sizeof(float) + export_table_bytes(export), one_row * sizeof(float),
                (one_row + batch) * sizeof(float),
                export->gradient ? FORMAT(out, " %10zu", gradient * sizeof(float)) : "");
    }
}

static long one_row_bytes(const Plan *plan) {
    return plan->routines[PROGRAM_INFER_ONE].scratch_floats * (long)sizeof(float);
}

static void define(Header *header, const char *name, long value) {
    line(header->out, "#define %s_%s %ld", header->export->capitals, name, value);
}

// The size may depend on the architecture, but never on flags, which callers need not share.
static void define_size(Header *header, const char *name, long (*size)(const Plan *plan)) {
    const Export *export = header->export;
    long largest = 0;
    for (int i = 0; i < export->plan_count; i++)
        largest = size(export->plans[i]) > largest ? size(export->plans[i]) : largest;
    line(header->out, "#if defined(__x86_64__) || defined(__i386__) || defined(__aarch64__) || "
                      "defined(__wasm__)");
    define(header, name, largest);
    line(header->out, "#else");
    define(header, name, size(plainest_plan(export)));
    line(header->out, "#endif");
}

static void emit_constants(Header *header) {
    static const char *const own_names[] = {"SCRATCH_BYTES", "STATE_FLOATS", "EXPORT_H"};
    const Export *export = header->export;
    const Schema *schema = export->schema;
    const Signature *signature = &header->blueprint->signature;
    for (int i = 0; i < COUNT_OF(own_names); i++)
        claim_name(header, FORMAT(header->out, "%s_%s", export->capitals, own_names[i]));

    define(header, "INPUTS", export_input_count(export));
    define(header, "OUTPUTS", signature->output_width);
    if (schema->task == TASK_CLASSES)
        define(header, "CLASSES", schema->class_count);
    define_size(header, "SCRATCH_BYTES", one_row_bytes);
    if (export->trainable) {
        define(header, "TARGETS", export_target_count(export));
        define(header, "BATCH", header->blueprint->settings.batch);
        define(header, "BALANCES", header->blueprint->settings.balance);
        define(header, "WEIGHTS", (long)blueprint_value_count(header->blueprint));
        define_size(header, "STATE_FLOATS", export_state_floats);
    }
    blank_line(header->out);

    for (int i = 0; i < signature->input_column_count; i++) {
        const Column *column = &signature->input_columns[i];
        if (column->categories)
            emit_enum(header, column->name, column->categories, column->category_count);
    }
    if (schema->task == TASK_CLASSES)
        emit_enum(header, class_column_name(schema), schema->classes, schema->class_count);
}

const char *export_header(const Export *export) {
    Writer writer = {.arena = export->arena}, *out = &writer;
    Header header = {out, export, &export->trained.network.blueprint, json_object()};
    comment(out, "%s, exported by bakeprop. Compile %s.c with your program, and link libm.",
            export->name, export->name);
    comment(out, "It uses no heap, no I/O and no mutable globals, so any thread may call it.");
    comment(out, "%s", "");
    describe_inputs(&header);
    describe_outputs(&header);
    comment(out, "%s", "");
    describe_costs(&header);
    line(out, "#ifndef %s_EXPORT_H", export->capitals);
    line(out, "#define %s_EXPORT_H", export->capitals);
    verbatim(out, "\n#include <stddef.h>\n#include <stdint.h>\n\n");
    emit_constants(&header);
    json_decref(header.taken);

    verbatim(out, "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n");
    emit_part(out, export, "compiler/export/parts/predict_api.h");
    if (export->schema->task == TASK_CLASSES)
        emit_part(out, export, "compiler/export/parts/classify_api.h");
    if (export->gradient)
        emit_part(out, export, "compiler/export/parts/gradient_api.h");
    if (export->trainable)
        emit_part(out, export, "compiler/export/parts/train_api.h");
    verbatim(out, "#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
    return out->text;
}
