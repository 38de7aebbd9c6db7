// Models as safetensors files. docs/models.md states the format.
#include "runtime/model/model.h"

#include "runtime/model/finite.h"
#include "runtime/model/safetensors.h"
#include "runtime/model/schema_json.h"

#include <string.h>

typedef struct {
    const char *name;
    double **values;
    int *count;
    bool divides;
} Statistic;

constexpr int STATISTIC_COUNT = 6;

static Statistic statistic_of(Model *model, int index) {
    Schema *schema = &model->schema;
    int *inputs = &model->input_width, *outputs = &model->output_width;
    const Statistic all[STATISTIC_COUNT] = {
        {"scaling.input_offset", &schema->input_scaling.offsets, inputs, false},
        {"scaling.input_divisor", &schema->input_scaling.divisors, inputs, true},
        {"scaling.input_mean", &schema->input_means, inputs, false},
        {"scaling.target_offset", &schema->target_scaling.offsets, outputs, false},
        {"scaling.target_divisor", &schema->target_scaling.divisors, outputs, true},
        {"scaling.target_mean", &schema->target_means, outputs, false},
    };
    return all[index];
}

// The doubles come first, so that every tensor is aligned.
static void list_tensors(Arena *arena, Model model, Safetensors *file) {
    file->tensors = ARENA_NEW(arena, StoredTensor, STATISTIC_COUNT + model.tensor_count);
    for (int i = 0; i < STATISTIC_COUNT; i++) {
        Statistic statistic = statistic_of(&model, i);
        file->tensors[file->tensor_count++] =
            (StoredTensor){statistic.name, "F64", 1, {*statistic.count}, *statistic.values};
    }
    for (int i = 0; i < model.tensor_count; i++) {
        const ModelTensor *tensor = &model.tensors[i];
        StoredTensor *stored = &file->tensors[file->tensor_count++];
        *stored = (StoredTensor){tensor->name, "F32", tensor->rank, {0}, tensor->values};
        memcpy(stored->shape, tensor->shape, sizeof stored->shape);
    }
}

bool model_save(const Model *model, const char *path, Error *error) {
    Arena arena = {};
    Safetensors file = {.metadata =
                            json_pack("{ss ss ss ss ss}", "name", model->name, "description",
                                      model->description, "architecture", model->architecture,
                                      "target", model->autoencoder ? "input" : "given", "schema",
                                      schema_to_json(&arena, &model->schema))};
    if (!model->is_fitted)
        json_object_set_new(file.metadata, "unfitted", json_string("true"));
    list_tensors(&arena, *model, &file);
    bool saved = file.metadata ? safetensors_write(&file, path, error)
                               : fail_at(error, path, 0, "a name or a comment is not UTF-8");
    safetensors_close(&file);
    arena_free(&arena);
    return saved;
}

static bool read_statistic(Arena *arena, const StoredTensor *tensor, Statistic statistic) {
    if (strcmp(tensor->type, "F64") != 0 || tensor->rank != 1 ||
        (*statistic.count && *statistic.count != tensor->shape[0]))
        return false;
    *statistic.count = tensor->shape[0];
    double *values = arena_copy(arena, tensor->bytes, *statistic.count, sizeof(double));
    for (int i = 0; i < *statistic.count; i++)
        if (!is_finite(values[i]) || (statistic.divides && values[i] <= 0))
            return false;
    *statistic.values = values;
    return true;
}

static bool read_tensor(Arena *arena, const char *path, const StoredTensor *stored, Model *model,
                        Error *error) {
    for (int i = 0; model->name && i < STATISTIC_COUNT; i++)
        if (strcmp(stored->name, statistic_of(model, i).name) == 0)
            return read_statistic(arena, stored, statistic_of(model, i)) ||
                   fail_at(error, path, 0, "its `%s` is damaged", stored->name);
    if (is_batch_count(stored->name))
        return true;
    ModelTensor *tensor = &model->tensors[model->tensor_count++];
    *tensor = (ModelTensor){stored->name, stored->rank, {0}, stored_tensor_floats(arena, stored)};
    memcpy(tensor->shape, stored->shape, sizeof tensor->shape);
    if (!tensor->values)
        return fail_at(error, path, 0, "its `%s` is %s, not F32, F64, F16 or BF16", stored->name,
                       stored->type);
    return all_finite(tensor->values, model_tensor_size(tensor)) ||
           fail_at(error, path, 0, "its `%s` holds a number that is not finite", stored->name);
}

bool is_batch_count(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && strcmp(dot, ".num_batches_tracked") == 0;
}

static bool read_text(Arena *arena, const Safetensors *file, const char *key, const char **text) {
    const char *found = safetensors_text(file, key);
    *text = found ? arena_text(arena, found, strlen(found)) : nullptr;
    return found != nullptr;
}

// The name reaches generated code and file names, so a stranger's file gets no say beyond this.
static bool is_identifier(const char *name) {
    const char *letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return name[0] > '9' && name[strspn(name, letters)] == '\0';
}

static bool read_metadata(Arena *arena, const Safetensors *file, Model *model) {
    const char *schema = safetensors_text(file, "schema");
    const char *target = safetensors_text(file, "target");
    model->autoencoder = target && strcmp(target, "input") == 0;
    model->is_fitted = !safetensors_text(file, "unfitted");
    return read_text(arena, file, "name", &model->name) && is_identifier(model->name) &&
           read_text(arena, file, "description", &model->description) &&
           read_text(arena, file, "architecture", &model->architecture) && schema &&
           schema_from_json(arena, schema, &model->schema);
}

static bool read_model(Arena *arena, const char *path, const Safetensors *file, Model *model,
                       Error *error) {
    if (safetensors_text(file, "run")) {
        fail_at(error, path, 0, "it is a checkpoint, not a model");
        return with_hint(error, "finish the run with --resume");
    }
    if (safetensors_is_ours(file) && !read_metadata(arena, file, model))
        return fail_at(error, path, 0, "its metadata is damaged");
    if (!model_reserve(arena, path, file->tensor_count, model, error))
        return false;
    for (int i = 0; i < file->tensor_count; i++)
        if (!read_tensor(arena, path, &file->tensors[i], model, error))
            return false;
    for (int i = 0; model->name && i < STATISTIC_COUNT; i++)
        if (!*statistic_of(model, i).values)
            return fail_at(error, path, 0, "it lacks `%s`", statistic_of(model, i).name);
    return true;
}

bool model_decode(Arena *arena, const char *path, Contents contents, Model *model, Error *error) {
    *model = (Model){};
    Safetensors file;
    bool read = safetensors_open(arena, path, contents, &file, error) &&
                read_model(arena, path, &file, model, error);
    safetensors_close(&file);
    return read;
}

bool model_load(Arena *arena, const char *path, Model *model, Error *error) {
    Arena scratch = {};
    Contents contents;
    bool read = file_read(&scratch, path, MODEL_BYTES_LIMIT, &contents, error) &&
                model_decode(arena, path, contents, model, error);
    arena_free(&scratch);
    if (!read || model->name)
        return read;
    fail_at(error, path, 0, "it holds bare weights, not a model");
    return with_hint(error, "make one with `bakeprop import NET.nn WEIGHTS -o MODEL`");
}
