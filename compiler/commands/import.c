#include "compiler/commands/commands.h"

#include "compiler/commands/load.h"
#include "runtime/model/weights.h"

static bool check_complete(Arena *arena, const Weights *weights, const Blueprint *blueprint,
                           Error *error) {
    for (int i = 0; i < blueprint->parameter_count; i++) {
        if (weights->values[i])
            continue;
        fail_at(error, weights->path, 0, "it lacks `%s.%s`", blueprint->parameters[i].layer,
                blueprint->parameters[i].role);
        return weights->unused && suggest_label(arena, weights->unused, error);
    }
    return !weights->unused || fail_at(error, weights->path, 0,
                                       "the network has no place for its `%s`", weights->unused);
}

static bool choose_schema(Arena *arena, const Weights *weights, const Signature *signature,
                          Schema *schema, Error *error) {
    if (weights->source.is_fitted)
        return weights_schema(weights, signature, schema, error);
    for (int i = 0; i < signature->input_column_count; i++) {
        const Column *column = &signature->input_columns[i];
        if (column->fill_missing && !column->categories) {
            fail_at(error, weights->path, 0, "bare weights bring no mean to fill `%s` with",
                    column->name);
            return with_hint(error, "remove `missing = mean` from that column");
        }
    }
    *schema = schema_from_signature(arena, signature);
    return true;
}

bool command_import(Arena *arena, const Options *options, Error *error) {
    const Network *network = load_description(arena, options, false, error);
    if (!network)
        return false;
    const Blueprint *blueprint = &network->blueprint;
    Weights weights;
    Schema schema;
    if (!weights_load(arena, options->weights, blueprint, &weights, error) ||
        !check_complete(arena, &weights, blueprint, error) ||
        !choose_schema(arena, &weights, &blueprint->signature, &schema, error))
        return false;
    float *values = ARENA_NEW(arena, float, blueprint_value_count(blueprint));
    weights_apply(&weights, blueprint, values);
    Model model = model_of(arena, blueprint, &schema, values);
    model.is_fitted = weights.source.is_fitted;
    return model_save(&model, options->output, error);
}
