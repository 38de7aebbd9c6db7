#include "runtime/score/outputs.h"

static const char **unit_names(Arena *arena, const Column *columns, int column_count, int width,
                               const char *stem) {
    const char **names = ARENA_NEW(arena, const char *, width);
    int unit = 0, column_total = column_count;
    for (const Column *column = columns; column_count--; column++) {
        bool spread = column->category_count && width > column_total;
        for (int i = 0; i < (spread ? column->category_count : 1) && unit < width; i++)
            names[unit++] = spread
                                ? arena_format(arena, "%s=%s", column->name, column->categories[i])
                                : column->name;
    }
    for (; unit < width; unit++)
        names[unit] = width == 1 ? stem : arena_format(arena, "%s%d", stem, unit + 1);
    return names;
}

const char **output_names(Arena *arena, const Signature *signature, const Schema *schema) {
    if (signature->autoencoder)
        return unit_names(arena, schema->inputs, schema->input_count, signature->output_width,
                          "output");
    return unit_names(arena, schema->targets, schema->target_count, signature->output_width,
                      "output");
}

const char **input_names(Arena *arena, const Signature *signature, const Schema *schema) {
    return unit_names(arena, schema->inputs, schema->input_count, shape_size(signature->input),
                      "input");
}

const char *class_column_name(const Schema *schema) {
    return schema->target_count == 1 ? schema->targets[0].name : "class";
}
