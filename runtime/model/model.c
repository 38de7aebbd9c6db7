#include "runtime/model/model.h"

#include <string.h>

size_t model_tensor_size(const ModelTensor *tensor) {
    size_t size = 1;
    for (int i = 0; i < tensor->rank; i++)
        size *= (size_t)tensor->shape[i];
    return size;
}

const char *model_tensor_shape(Arena *arena, const ModelTensor *tensor) {
    const char *text = "";
    for (int i = 0; i < tensor->rank; i++)
        text = arena_format(arena, "%s%s%d", text, i ? "x" : "", tensor->shape[i]);
    return tensor->rank ? text : "one number";
}

bool model_tensors_alike(const ModelTensor *a, const ModelTensor *b) {
    return a->rank == b->rank && memcmp(a->shape, b->shape, a->rank * sizeof(int)) == 0;
}

size_t blueprint_value_count(const Blueprint *blueprint) {
    size_t count = 0;
    for (int i = 0; i < blueprint->parameter_count; i++)
        count += parameter_size(&blueprint->parameters[i]);
    return count;
}

ModelTensor model_tensor_of(Arena *arena, const Parameter *parameter, float *values) {
    ModelTensor tensor = {.name = arena_format(arena, "%s.%s", parameter->layer, parameter->role),
                          .rank = parameter->rank,
                          .values = values};
    memcpy(tensor.shape, parameter->shape, sizeof tensor.shape);
    return tensor;
}

Model model_of(Arena *arena, const Blueprint *blueprint, const Schema *schema, float *values) {
    Model model = {.name = blueprint->name,
                   .description = blueprint->description,
                   .architecture = blueprint->architecture,
                   .schema = *schema,
                   .tensors = ARENA_NEW(arena, ModelTensor, blueprint->parameter_count),
                   .tensor_count = blueprint->parameter_count,
                   .input_width = shape_size(blueprint->signature.input),
                   .output_width = blueprint->signature.output_width,
                   .autoencoder = blueprint->signature.autoencoder,
                   .is_fitted = true};
    for (int i = 0; i < model.tensor_count; i++) {
        model.tensors[i] = model_tensor_of(arena, &blueprint->parameters[i], values);
        values += model_tensor_size(&model.tensors[i]);
    }
    return model;
}

bool model_reserve(Arena *arena, const char *path, size_t count, Model *model, Error *error) {
    if (count > MODEL_TENSOR_LIMIT)
        return fail_at(error, path, 0, "it has more than the limit of %d tensors",
                       MODEL_TENSOR_LIMIT);
    model->tensors = ARENA_NEW(arena, ModelTensor, count);
    return true;
}

static bool match_architecture(const char *ours, const char *theirs, const char *path,
                               Error *error) {
    while (*ours || *theirs) {
        int our_length = (int)strcspn(ours, "\n"), their_length = (int)strcspn(theirs, "\n");
        if (our_length != their_length || memcmp(ours, theirs, our_length) != 0)
            return fail_at(error, path, 0,
                           "it is for another network: it has `%.*s` where this one has `%.*s`",
                           *theirs ? their_length : 7, *theirs ? theirs : "nothing",
                           *ours ? our_length : 7, *ours ? ours : "nothing");
        ours += our_length + (ours[our_length] == '\n');
        theirs += their_length + (theirs[their_length] == '\n');
    }
    return true;
}

// Moves the parameter's tensor to `index`.
static bool match_tensor(Arena *arena, Model *model, int index, const Parameter *parameter,
                         const char *path, Error *error) {
    ModelTensor wanted = model_tensor_of(arena, parameter, nullptr);
    for (int i = index; i < model->tensor_count; i++) {
        ModelTensor found = model->tensors[i];
        if (strcmp(found.name, wanted.name) != 0)
            continue;
        model->tensors[i] = model->tensors[index];
        model->tensors[index] = found;
        return model_tensors_alike(&found, &wanted) ||
               fail_at(error, path, 0, "its `%s` is %s, and the network's is %s", found.name,
                       model_tensor_shape(arena, &found), model_tensor_shape(arena, &wanted));
    }
    return fail_at(error, path, 0, "it lacks the network's `%s`", wanted.name);
}

static size_t units_of(const Column *columns, int count) {
    size_t units = 0;
    for (int i = 0; i < count; i++)
        units += columns[i].category_count ? (size_t)columns[i].category_count : 1;
    return units;
}

bool columns_alike(const Column *a, const Column *b) {
    if (strcmp(a->name, b->name) != 0 || a->category_count != b->category_count)
        return false;
    for (int i = 0; i < a->category_count; i++)
        if (strcmp(a->categories[i], b->categories[i]) != 0)
            return false;
    return true;
}

static bool match_columns(const Column *declared, int declared_count, const Column *stored,
                          int stored_count, const char *path, Error *error) {
    if (declared_count && declared_count != stored_count)
        return fail_at(error, path, 0, "it has %d columns where the network declares %d",
                       stored_count, declared_count);
    for (int i = 0; i < declared_count; i++)
        if (!columns_alike(&declared[i], &stored[i]))
            return fail_at(
                error, path, 0,
                "its column `%s` differs, in name or categories, from the network's `%s`",
                stored[i].name, declared[i].name);
    return true;
}

static bool task_fits(const Schema *schema, const Signature *signature) {
    int width = signature->output_width;
    bool unit_each = schema->target_count == 0 || schema->target_count == width ||
                     units_of(schema->targets, schema->target_count) == (size_t)width;
    if (schema->task != TASK_CLASSES)
        return unit_each && signature->output_kind != OUTPUT_SOFTMAX;
    if (signature->autoencoder || (!unit_each && schema->target_count != 1))
        return false;
    if (signature->output_kind == OUTPUT_SOFTMAX)
        return schema->class_count == width;
    return width == 1 && schema->class_count == 2;
}

bool model_match_schema(const Model *model, const char *path, const Signature *signature,
                        Error *error) {
    const Schema *schema = &model->schema;
    int inputs = shape_size(signature->input);
    if (model->input_width != inputs || model->output_width != signature->output_width)
        return fail_at(error, path, 0, "it has %d inputs and %d outputs, and the network %d and %d",
                       model->input_width, model->output_width, inputs, signature->output_width);
    if (!match_columns(signature->input_columns, signature->input_column_count, schema->inputs,
                       schema->input_count, path, error) ||
        !match_columns(signature->target_columns, signature->target_column_count, schema->targets,
                       schema->target_count, path, error))
        return false;
    if (schema->input_count && units_of(schema->inputs, schema->input_count) != (size_t)inputs)
        return fail_at(error, path, 0, "its columns do not fill the network's %d inputs", inputs);
    if (model->autoencoder != signature->autoencoder || !task_fits(schema, signature))
        return fail_at(error, path, 0, "its targets do not fit the network's last layer");
    return true;
}

bool model_match(Model *model, const char *path, const Blueprint *blueprint, Error *error) {
    Arena scratch = {};
    bool fits = match_architecture(blueprint->architecture, model->architecture, path, error);
    for (int i = 0; fits && i < blueprint->parameter_count; i++)
        fits = match_tensor(&scratch, model, i, &blueprint->parameters[i], path, error);
    arena_free(&scratch);
    if (fits && model->tensor_count > blueprint->parameter_count)
        return fail_at(error, path, 0, "the network has no place for its `%s`",
                       model->tensors[blueprint->parameter_count].name);
    return fits && model_match_schema(model, path, &blueprint->signature, error);
}
