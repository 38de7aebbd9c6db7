#include "runtime/model/weights.h"

#include "runtime/model/finite.h"
#include "runtime/score/decimal.h"

#include <jansson.h>
#include <string.h>

// With no `values` yet, this only checks that the lists have the tensor's shape.
static bool read_axis(const json_t *node, const ModelTensor *tensor, int axis, size_t *count) {
    if (axis == tensor->rank) {
        if (tensor->values)
            tensor->values[*count] = (float)json_number_value(node);
        ++*count;
        return json_is_number(node);
    }
    if (json_array_size(node) != (size_t)tensor->shape[axis])
        return false;
    for (int i = 0; i < tensor->shape[axis]; i++)
        if (!read_axis(json_array_get(node, i), tensor, axis + 1, count))
            return false;
    return true;
}

static bool read_tensor(Arena *arena, const json_t *node, ModelTensor *tensor) {
    for (const json_t *list = node; json_array_size(list) && tensor->rank < COUNT_OF(tensor->shape);
         list = json_array_get(list, 0))
        tensor->shape[tensor->rank++] = (int)json_array_size(list);
    size_t count = 0;
    if (!read_axis(node, tensor, 0, &count))
        return false;
    tensor->values = ARENA_NEW(arena, float, count);
    return read_axis(node, tensor, 0, &(size_t){0}) && all_finite(tensor->values, count);
}

static bool read_tensors(Arena *arena, const char *path, json_t *root, Model *model, Error *error) {
    if (!model_reserve(arena, path, json_object_size(root), model, error))
        return false;
    const char *name;
    json_t *node;
    json_object_foreach(root, name, node) {
        if (is_batch_count(name))
            continue;
        ModelTensor *tensor = &model->tensors[model->tensor_count++];
        tensor->name = arena_text(arena, name, strlen(name));
        if (!read_tensor(arena, node, tensor))
            return fail_at(error, path, 0,
                           "`%s` is not a list of finite numbers, or of equally long lists", name);
    }
    return true;
}

bool tensors_from_json(Arena *arena, const char *path, Contents contents, Model *model,
                       Error *error) {
    *model = (Model){};
    size_t mark = strncmp(contents.bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    json_error_t fault;
    json_t *root = json_loadb(contents.bytes + mark, contents.length - mark,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &fault);
    if (!json_is_object(root)) {
        fail_at(error, path, root || fault.line < 0 ? 0 : (size_t)fault.line,
                "it is neither safetensors nor a JSON object%s%s", root ? "" : ": ",
                root ? "" : fault.text);
        json_decref(root);
        return with_hint(error, "JSON weights look like {\"layer1.weight\": [[0.3, 0.2]], ...}");
    }
    bool read = read_tensors(arena, path, root, model, error);
    json_decref(root);
    return read;
}

static void print_axis(FILE *stream, const ModelTensor *tensor, int axis, bool row_a_line,
                       const float **next) {
    if (axis == tensor->rank) {
        char text[DECIMAL_BYTES];
        fwrite_unlocked(text, 1, decimal_of_float(text, *(*next)++), stream);
        return;
    }
    bool broken = row_a_line && axis == 0 && tensor->rank > 1 && tensor->shape[0] > 1;
    fputs(broken ? "[\n    " : "[", stream);
    for (int i = 0; i < tensor->shape[axis]; i++) {
        if (i)
            fputs_unlocked(broken ? ",\n    " : ", ", stream);
        print_axis(stream, tensor, axis + 1, row_a_line, next);
    }
    fputs(broken ? "\n  ]" : "]", stream);
}

void tensors_to_json(FILE *stream, const Model *model, bool row_a_line) {
    fputs(row_a_line ? "{\n  " : "{", stream);
    for (int i = 0; i < model->tensor_count; i++) {
        json_t *name = json_string(model->tensors[i].name);
        fputs(i == 0 ? "" : row_a_line ? ",\n  " : ", ", stream);
        json_dumpf(name, stream, JSON_ENCODE_ANY);
        json_decref(name);
        fputs(": ", stream);
        const float *next = model->tensors[i].values;
        print_axis(stream, &model->tensors[i], 0, row_a_line, &next);
    }
    fputs(row_a_line ? "\n}\n" : "}\n", stream);
}
