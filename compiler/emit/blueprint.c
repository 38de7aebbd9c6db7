// A Blueprint as C data.
#include "compiler/emit/blueprint.h"

#include <inttypes.h>
#include <string.h>

#define INTEGER(from, field) line(out, "." #field " = %d,", (int)(from)->field)
#define REAL(from, field) line(out, "." #field " = %s,", c_double(out, (from)->field))

static void emit_columns(Writer *out, const char *name, const Column *columns, int count) {
    for (int i = 0; i < count; i++) {
        if (!columns[i].categories)
            continue;
        line(out, "static const char *const %s%d_categories[] = {", name, i);
        for (int k = 0; k < columns[i].category_count; k++)
            line(out, "%s,", c_string(out, columns[i].categories[k]));
        line(out, "};");
    }
    if (count == 0)
        return;
    line(out, "static const Column %s_columns[] = {", name);
    for (int i = 0; i < count; i++)
        line(out, "{%s, %s, %d, %s, %s},", c_string(out, columns[i].name),
             columns[i].categories ? FORMAT(out, "%s%d_categories", name, i) : "NULL",
             columns[i].category_count, c_bool(columns[i].fill_missing),
             c_bool(columns[i].accept_unknown));
    line(out, "};");
    blank_line(out);
}

void emit_blueprint_arrays(Writer *out, const Blueprint *blueprint) {
    const Signature *signature = &blueprint->signature;
    emit_columns(out, "input", signature->input_columns, signature->input_column_count);
    emit_columns(out, "target", signature->target_columns, signature->target_column_count);
    line(out, "static const Parameter parameters[] = {");
    for (int i = 0; i < blueprint->parameter_count; i++) {
        const Parameter *parameter = &blueprint->parameters[i];
        const int *shape = parameter->shape;
        line(out, "{%s, %s, %d, {%d, %d, %d, %d}, %d, %s},", c_string(out, parameter->layer),
             c_string(out, parameter->role), parameter->rank, shape[0], shape[1], shape[2],
             shape[3], parameter->initialiser, c_bool(parameter->trained));
    }
    if (blueprint->parameter_count == 0)
        line(out, "{0},");
    line(out, "};");
    blank_line(out);
}

static void emit_text_field(Writer *out, const char *field, const char *text) {
    line(out, ".%s =", field);
    out->depth++;
    do {
        size_t length = strcspn(text, "\n");
        length += text[length] == '\n';
        line(out, "%s%s", c_string(out, arena_text(out->arena, text, length)),
             text[length] ? "" : ",");
        text += length;
    } while (*text);
    out->depth--;
}

static void emit_signature(Writer *out, const Signature *signature) {
    Shape input = signature->input;
    line(out, ".signature = {");
    line(out, ".input = {%d, %d, %d, %d},", input.rank, input.channels, input.height, input.width);
    if (signature->input_column_count)
        line(out, ".input_columns = input_columns,");
    if (signature->target_column_count)
        line(out, ".target_columns = target_columns,");
    INTEGER(signature, input_column_count);
    INTEGER(signature, target_column_count);
    INTEGER(signature, autoencoder);
    INTEGER(signature, output_width);
    INTEGER(signature, output_kind);
    line(out, ".output_activation = %s,", c_string(out, signature->output_activation));
    REAL(signature, output_low);
    REAL(signature, output_high);
    INTEGER(signature, input_scale);
    INTEGER(signature, scale_is_written);
    INTEGER(signature, target_scale);
    line(out, "},");
}

static void emit_settings(Writer *out, const Settings *settings) {
    line(out, ".settings = {");
    INTEGER(settings, optimizer.kind);
    REAL(settings, optimizer.rate);
    REAL(settings, optimizer.momentum);
    REAL(settings, optimizer.beta1);
    REAL(settings, optimizer.beta2);
    REAL(settings, optimizer.epsilon);
    REAL(settings, optimizer.decay);
    REAL(settings, optimizer.alpha);
    INTEGER(settings, optimizer.nesterov);
    INTEGER(settings, schedule.kind);
    INTEGER(settings, schedule.warmup);
    INTEGER(settings, schedule.every);
    INTEGER(settings, schedule.patience);
    REAL(settings, schedule.factor);
    INTEGER(settings, batch);
    INTEGER(settings, epochs);
    INTEGER(settings, patience);
    REAL(settings, l2);
    REAL(settings, clip);
    REAL(settings, validate);
    INTEGER(settings, balance);
    INTEGER(settings, bf16);
    INTEGER(settings, perceptron);
    INTEGER(settings, batch_norm);
    line(out, ".seed = %" PRIu64 "u,", settings->seed);
    line(out, "},");
}

void emit_blueprint_field(Writer *out, const Blueprint *blueprint) {
    line(out, ".blueprint = {");
    line(out, ".name = %s,", c_string(out, blueprint->name));
    emit_text_field(out, "description", blueprint->description);
    emit_text_field(out, "architecture", blueprint->architecture);
    emit_signature(out, &blueprint->signature);
    emit_settings(out, &blueprint->settings);
    line(out, ".parameters = parameters,");
    INTEGER(blueprint, parameter_count);
    line(out, "},");
}
