#include "compiler/commands/commands.h"

#include "compiler/commands/load.h"
#include "compiler/export/calibrate.h"
#include "compiler/toolchain/folder.h"

#include <ctype.h>

static Export start_export(Arena *arena, const Network *network, const Model *model,
                           const Options *options) {
    char *capitals = arena_format(arena, "%s", network->blueprint.name);
    for (char *c = capitals; *c; c++)
        *c = (char)toupper((unsigned char)*c);
    float **values = ARENA_NEW(arena, float *, model->tensor_count);
    for (int i = 0; i < model->tensor_count; i++)
        values[i] = model->tensors[i].values;
    return (Export){.arena = arena,
                    .trained = {.network = *network, .values = values},
                    .schema = &model->schema,
                    .double_inputs = options->double_inputs,
                    .gradient = options->gradient,
                    .trainable = options->trainable,
                    .name = network->blueprint.name,
                    .capitals = capitals};
}

static bool check_exportable(const Export *export, const char *path, Error *error) {
    const Network *network = &export->trained.network;
    if (export->trainable && network->untrainable)
        return fail_at(error, path, 0, "it cannot learn: %s", network->untrainable);
    if (export->trainable && network->blueprint.settings.balance &&
        export->schema->task != TASK_CLASSES)
        return fail_at(error, path, 0, "it cannot learn: `balance classes` needs classes");
    int column = export->double_inputs ? -1 : column_needing_double(export);
    if (column < 0)
        return true;
    const Schema *schema = export->schema;
    fail_at(error, path, 0, "input %s varies too little, for its size, to be passed as a float",
            column < schema->input_count
                ? arena_format(export->arena, "`%s`", schema->inputs[column].name)
                : arena_format(export->arena, "%d", column + 1));
    return with_hint(error, "add --double");
}

bool command_export(Arena *arena, const Options *options, Error *error) {
    if (options->int8 && (options->gradient || options->trainable))
        return fail_usage(error,
                          "--gradient and --trainable need the float weights that --int8 replaces");
    const Isa *isa = options->isa ? isa_named(options->isa, error) : nullptr;
    Model model;
    const Network *network =
        isa || !options->isa ? load_model(arena, options, &model, error) : nullptr;
    if (!network)
        return false;
    Export export = start_export(arena, network, &model, options);
    if (!check_exportable(&export, options->model, error))
        return false;

    if (!export.trainable)
        fold_batch_norms(arena, &export.trained);
    if (options->int8 && !calibrate(arena, &export.trained, export.schema, options, error))
        return false;
    plan_export(&export, isa);
    const GeneratedFile files[] = {
        {arena_format(arena, "%s.c", export.name), export_source(&export)},
        {arena_format(arena, "%s.h", export.name), export_header(&export)},
    };
    return write_generated(arena, options->output, files, COUNT_OF(files), error);
}
