#include "runtime/data/schema.h"

Scaling identity_scaling(Arena *arena, int units) {
    Scaling scaling = {ARENA_NEW(arena, double, units), ARENA_NEW(arena, double, units)};
    for (int i = 0; i < units; i++)
        scaling.divisors[i] = 1;
    return scaling;
}

const char **numbered_classes(Arena *arena, int count) {
    const char **classes = ARENA_NEW(arena, const char *, count);
    for (int i = 0; i < count; i++)
        classes[i] = arena_format(arena, "%d", i);
    return classes;
}

const char **column_names(Arena *arena, const Column *columns, int count) {
    const char **names = ARENA_NEW(arena, const char *, count);
    for (int i = 0; i < count; i++)
        names[i] = columns[i].name;
    return names;
}

static Task usual_task(const Signature *signature) {
    if (signature->autoencoder)
        return TASK_REGRESSION;
    if (signature->output_kind == OUTPUT_BINARY && signature->output_width > 1)
        return TASK_MULTILABEL;
    return signature->output_kind == OUTPUT_VALUES ? TASK_REGRESSION : TASK_CLASSES;
}

static const char *const *usual_classes(Arena *arena, const Schema *schema) {
    if (schema->target_count > 1)
        return column_names(arena, schema->targets, schema->target_count);
    if (schema->target_count == 1 && schema->targets->categories)
        return schema->targets->categories;
    return numbered_classes(arena, schema->class_count);
}

Schema schema_from_signature(Arena *arena, const Signature *signature) {
    int inputs = shape_size(signature->input), outputs = signature->output_width;
    Schema schema = {.task = usual_task(signature),
                     .inputs = signature->input_columns,
                     .input_count = signature->input_column_count,
                     .targets = signature->target_columns,
                     .target_count = signature->target_column_count,
                     .input_scaling = identity_scaling(arena, inputs),
                     .target_scaling = identity_scaling(arena, outputs),
                     .input_means = ARENA_NEW(arena, double, inputs),
                     .target_means = ARENA_NEW(arena, double, outputs)};
    if (schema.task == TASK_CLASSES) {
        schema.class_count = outputs == 1 ? 2 : outputs;
        schema.classes = usual_classes(arena, &schema);
    }
    return schema;
}
