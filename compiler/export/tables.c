// What the training data taught, as the constants that parts/ expects.
#include "compiler/export/export.h"

#include <float.h>
#include <math.h>

// Of the column's deviation: a float's rounding beyond this would show in the outputs.
constexpr double COARSEST_INPUT_ROUNDING = 1e-3;

constexpr int MOST_INPUTS_IN_PLACE = 16; // with more, the wait for a copy is lost in the rest

static const Signature *signature_of(const Export *export) {
    return &export->trained.network.blueprint.signature;
}

static int places_of(const Export *export) {
    return signature_of(export)->input.height * signature_of(export)->input.width;
}

// The first unit of each column, or of each channel.
static int *first_units(const Export *export, int *count) {
    const Signature *signature = signature_of(export);
    *count = export_input_count(export) / places_of(export);
    int *units = ARENA_NEW(export->arena, int, *count);
    for (int i = 1; i < *count; i++) {
        int categories =
            signature->input_column_count ? signature->input_columns[i - 1].category_count : 0;
        units[i] = units[i - 1] + (categories ? categories : places_of(export));
    }
    return units;
}

int column_needing_double(const Export *export) {
    const Scaling *scaling = &export->schema->input_scaling;
    int count;
    const int *units = first_units(export, &count);
    for (int i = 0; i < count; i++)
        if (fabs(scaling->offsets[units[i]]) * FLT_EPSILON / 2 >
            COARSEST_INPUT_ROUNDING * scaling->divisors[units[i]])
            return i * places_of(export);
    return -1;
}

static void emit_table(Writer *out, const Export *export, const char *name, const double *values,
                       int count, bool as_double) {
    Writer list = {.arena = out->arena};
    for (int i = 0; i < count; i++) {
        verbatim(&list, i ? ", " : "");
        verbatim(&list, as_double ? c_double(out, values[i]) : c_float(out, values[i]));
    }
    line(out, "static const %s %s_%s[%d] = {", as_double ? "double" : "float", export->name, name,
         count);
    line(out, "%s", list.text);
    line(out, "};");
}

static bool is_identity(const Scaling *scaling, int units) {
    for (int i = 0; i < units; i++)
        if (scaling->offsets[i] != 0 || scaling->divisors[i] != 1)
            return false;
    return true;
}

static bool is_scaled(const Export *export) {
    return !is_identity(&export->schema->input_scaling, shape_size(signature_of(export)->input));
}

static bool has_rules(const Export *export) {
    const Signature *signature = signature_of(export);
    for (int i = 0; i < signature->input_column_count; i++)
        if (signature->input_columns[i].categories || signature->input_columns[i].fill_missing)
            return true;
    return false;
}

bool export_reads_in_place(const Export *export) {
    return !is_scaled(export) && !has_rules(export) && !export->double_inputs &&
           export_input_count(export) <= MOST_INPUTS_IN_PLACE;
}

static void emit_input_scaling(Writer *out, const Export *export) {
    const Scaling *scaling = &export->schema->input_scaling;
    int count;
    const int *units = first_units(export, &count);
    double *offsets = ARENA_NEW(out->arena, double, 3 * count), *factors = offsets + count,
           *residues = factors + count;
    for (int i = 0; i < count; i++) {
        double exact = scaling->offsets[units[i]];
        offsets[i] = export->double_inputs ? exact : (float)exact;
        factors[i] = 1 / scaling->divisors[units[i]];
        residues[i] = (offsets[i] - exact) * factors[i];
    }
    line(out, "#define IS_SCALED %d", is_scaled(export));
    line(out, "#define SCALED_TOGETHER %d", places_of(export));
    emit_table(out, export, "offsets", offsets, count, export->double_inputs);
    emit_table(out, export, "factors", factors, count, false);
    emit_table(out, export, "residues", residues, count, false);
}

static void emit_rules(Writer *out, const Export *export) {
    const Signature *signature = signature_of(export);
    const Schema *schema = export->schema;
    line(out, "#define HAS_RULES %d", has_rules(export));
    if (!has_rules(export))
        return;
    int count;
    const int *units = first_units(export, &count);
    line(out, "static const struct %s_rule {", export->name);
    line(out, "long categories;");
    line(out, "float filling;");
    line(out, "unsigned char fills, accepts_unknown;");
    line(out, "} %s_rules[] = {", export->name);
    for (int i = 0; i < count; i++) {
        const Column *column = &signature->input_columns[i];
        double mean = (schema->input_means[units[i]] - schema->input_scaling.offsets[units[i]]) /
                      schema->input_scaling.divisors[units[i]];
        line(out, "{%d, %s, %d, %d},", column->category_count, c_float(out, mean),
             column->fill_missing, column->accept_unknown);
    }
    line(out, "};");
}

// Each class's share of the training rows is its constant guess.
static void emit_class_weights(Writer *out, const Export *export) {
    const Schema *schema = export->schema;
    double *weights = ARENA_NEW(out->arena, double, schema->class_count);
    int present = 0;
    for (int i = 0; i < schema->class_count; i++) {
        weights[i] = signature_of(export)->output_width > 1 ? schema->target_means[i]
                     : i                                    ? schema->target_means[0]
                                                            : 1 - schema->target_means[0];
        present += weights[i] > 0;
    }
    for (int i = 0; i < schema->class_count; i++)
        weights[i] = weights[i] > 0 ? 1 / (present * weights[i]) : 1;
    emit_table(out, export, "class_weights", weights, schema->class_count, false);
}

static void emit_training_constants(Writer *out, const Export *export) {
    const Settings *settings = &export->trained.network.blueprint.settings;
    const Optimizer *optimizer = &settings->optimizer;
    bool classes = export->schema->task == TASK_CLASSES;
    line(out, "#define CLASSES %d", classes ? export->schema->class_count : 0);
    line(out, "#define FIRST_RATE %s", c_float(out, optimizer->rate));
    line(out, "#define MEAN_GAIN %s", c_float(out, 1 - optimizer->beta1));
    line(out, "#define SQUARE_GAIN %s", c_float(out, 1 - optimizer->beta2));
    line(out, "#define SEED UINT64_C(%llu)", (unsigned long long)settings->seed);
    line(out, "#define FEWEST_STEP_ROWS %d", settings->batch_norm ? 2 : 1);
    if (settings->balance)
        emit_class_weights(out, export);
}

static bool scales_outputs(const Export *export) {
    return !is_identity(&export->schema->target_scaling, signature_of(export)->output_width);
}

long export_table_bytes(const Export *export) {
    long entries = export_input_count(export) / places_of(export);
    long scaling = export->double_inputs ? 16 : 12, rule = 16, output_scaling = 8; // bytes of each
    return entries * (has_rules(export) ? scaling + rule : is_scaled(export) * scaling) +
           scales_outputs(export) * output_scaling * signature_of(export)->output_width;
}

void emit_tables(Writer *out, const Export *export) {
    const Signature *signature = signature_of(export);
    const Schema *schema = export->schema;

    line(out, "#define HAS_DOUBLE_INPUTS %d", export->double_inputs);
    line(out, "#define READS_IN_PLACE %d", export_reads_in_place(export));
    line(out, "#define INPUT_UNITS %d", shape_size(signature->input));
    emit_input_scaling(out, export);
    emit_rules(out, export);

    int outputs = signature->output_width;
    line(out, "#define SCALES_OUTPUTS %d", scales_outputs(export));
    if (scales_outputs(export)) {
        emit_table(out, export, "output_offsets", schema->target_scaling.offsets, outputs, false);
        emit_table(out, export, "output_factors", schema->target_scaling.divisors, outputs, false);
    }
    if (export->trainable)
        emit_training_constants(out, export);
    if (schema->task == TASK_CLASSES) {
        line(out, "const char *const %s_labels[%s_CLASSES] = {", export->name, export->capitals);
        for (int i = 0; i < schema->class_count; i++)
            line(out, "%s,", c_string(out, schema->classes[i]));
        line(out, "};");
    }
    blank_line(out);
}
