#include "runtime/model/weights.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// A safetensors file starts with a 64-bit length, whose top byte is 0. Text holds no such byte.
static bool read_source(Arena *arena, const char *path, Model *source, Error *error) {
    Arena scratch = {};
    Contents contents;
    bool read = file_read(&scratch, path, MODEL_BYTES_LIMIT, &contents, error);
    if (read && strncmp(contents.bytes, "PK\3\4", 4) == 0) {
        fail_at(error, path, 0, "it is a zip archive, such as torch.save writes");
        read = with_hint(error, "use safetensors.torch.save_file(net.state_dict(), PATH)");
    } else if (read && strlen(contents.bytes) < contents.length) {
        read = model_decode(arena, path, contents, source, error);
    } else if (read) {
        read = tensors_from_json(arena, path, contents, source, error);
    }
    arena_free(&scratch);
    return read;
}

static size_t layer_length(const char *tensor_name) {
    const char *dot = strrchr(tensor_name, '.');
    return dot ? (size_t)(dot - tensor_name) : 0;
}

static bool is_in_layer(const ModelTensor *tensor, const char *layer) {
    size_t length = strlen(layer);
    return strncmp(tensor->name, layer, length) == 0 && layer_length(tensor->name) == length;
}

static const char *layer_of(Arena *arena, const ModelTensor *tensor) {
    return arena_text(arena, tensor->name, layer_length(tensor->name));
}

// PyTorch's nested names are no identifiers: `features.0` fills `features_0`, and `0.fc` `_0_fc`.
static const char *label_for(Arena *arena, const char *tensor_name) {
    char *label = arena_format(arena, "%s%.*s", isdigit((unsigned char)*tensor_name) ? "_" : "",
                               (int)layer_length(tensor_name), tensor_name);
    for (char *dot = label; (dot = strchr(dot, '.'));)
        *dot = '_';
    return label;
}

// A layer's parameters are neighbours. Returns the index after the last of them.
static int layer_end(const Blueprint *blueprint, int first) {
    int end = first + 1;
    while (end < blueprint->parameter_count &&
           strcmp(blueprint->parameters[end].layer, blueprint->parameters[first].layer) == 0)
        end++;
    return end;
}

static int in_numeric_order(const void *a, const void *b) {
    return strverscmp(((const ModelTensor *)a)->name, ((const ModelTensor *)b)->name);
}

// Whether the names are those of an nn.Sequential: "0.weight", or "net.0.weight" throughout.
static bool is_sequential(const Model *source) {
    if (source->name || source->tensor_count == 0)
        return false;
    const char *first = source->tensors[0].name;
    size_t prefix = strcspn(first, "0123456789");
    for (int i = 0; i < source->tensor_count; i++) {
        const char *name = source->tensors[i].name;
        if (strncmp(name, first, prefix) != 0 || layer_length(name) <= prefix ||
            prefix + strspn(name + prefix, "0123456789.") <= layer_length(name))
            return false;
    }
    return prefix == 0 || first[prefix - 1] == '.';
}

// The source's name for each of its layers, in order.
static const char **numbered_layers(Arena *arena, Model *source, int *count) {
    qsort(source->tensors, source->tensor_count, sizeof(ModelTensor), in_numeric_order);
    const char **layers = ARENA_NEW(arena, const char *, source->tensor_count);
    for (int i = 0; i < source->tensor_count; i++) {
        const ModelTensor *tensor = &source->tensors[i];
        if (*count == 0 || !is_in_layer(tensor, layers[*count - 1]))
            layers[(*count)++] = layer_of(arena, tensor);
    }
    return layers;
}

typedef struct {
    Arena *arena;
    const Blueprint *blueprint;
    Weights *weights;
    bool *used; // for each of the source's tensors
} Matching;

static bool match_parameter(Matching *matching, int index, const char *layer, Error *error) {
    const Parameter *parameter = &matching->blueprint->parameters[index];
    Weights *weights = matching->weights;
    ModelTensor wanted = model_tensor_of(matching->arena, parameter, nullptr);
    const char *name = arena_format(matching->arena, "%s.%s", layer, parameter->role);
    for (int i = 0; i < weights->source.tensor_count; i++) {
        const ModelTensor *tensor = &weights->source.tensors[i];
        if (strcmp(tensor->name, name) != 0)
            continue;
        weights->values[index] = tensor->values;
        matching->used[i] = true;
        return model_tensors_alike(tensor, &wanted) ||
               fail_at(error, weights->path, 0, "its `%s` is %s, and the network's `%s` is %s",
                       name, model_tensor_shape(matching->arena, tensor), wanted.name,
                       model_tensor_shape(matching->arena, &wanted));
    }
    return fail_at(error, weights->path, 0, "it lacks `%s`", name);
}

static bool match_layer(Matching *matching, int first, const char *layer, Error *error) {
    for (int i = first, end = layer_end(matching->blueprint, first); i < end; i++)
        if (!match_parameter(matching, i, layer, error))
            return false;
    const Model *source = &matching->weights->source;
    for (int i = 0; i < source->tensor_count; i++)
        if (!matching->used[i] && is_in_layer(&source->tensors[i], layer))
            return fail_at(error, matching->weights->path, 0,
                           "the network's `%s` has no place for `%s`",
                           matching->blueprint->parameters[first].layer, source->tensors[i].name);
    return true;
}

// An unlabelled decoder and an unlabelled head may both be `layer2` by mere position.
static bool is_mere_namesake(const Matching *matching, const char *layer) {
    return matching->weights->source.autoencoder && !matching->blueprint->signature.autoencoder &&
           strncmp(layer, "layer", 5) == 0 && !layer[5 + strspn(layer + 5, "0123456789")];
}

static bool match_by_label(Matching *matching, int *matched, Error *error) {
    const Blueprint *blueprint = matching->blueprint;
    const Model *source = &matching->weights->source;
    const char **labels = ARENA_NEW(matching->arena, const char *, source->tensor_count);
    for (int i = 0; i < source->tensor_count; i++)
        labels[i] = label_for(matching->arena, source->tensors[i].name);
    for (int first = 0, end; first < blueprint->parameter_count; first = end) {
        const char *layer = blueprint->parameters[first].layer;
        end = layer_end(blueprint, first);
        int found = 0;
        while (found < source->tensor_count && strcmp(labels[found], layer) != 0)
            found++;
        if (found == source->tensor_count)
            continue;
        if (match_layer(matching, first, layer_of(matching->arena, &source->tensors[found]), error))
            ++*matched;
        else if (is_mere_namesake(matching, layer))
            memset(matching->weights->values + first, 0, (end - first) * sizeof(float *));
        else
            return false;
    }
    return true;
}

static bool match_in_order(Matching *matching, Error *error) {
    const Blueprint *blueprint = matching->blueprint;
    int given = 0, wanted = 0;
    const char **layers = numbered_layers(matching->arena, &matching->weights->source, &given);
    for (int first = 0; first < blueprint->parameter_count; first = layer_end(blueprint, first))
        wanted++;
    if (given != wanted)
        return fail_at(error, matching->weights->path, 0,
                       "it has %d layers with parameters, and the network has %d", given, wanted);
    for (int first = 0; first < blueprint->parameter_count; first = layer_end(blueprint, first))
        if (!match_layer(matching, first, *layers++, error))
            return false;
    return true;
}

bool suggest_label(Arena *arena, const char *tensor_name, Error *error) {
    return layer_length(tensor_name) &&
           with_hint(error,
                     "label the layers that it should fill: `%s:` in front of one takes `%s`",
                     label_for(arena, tensor_name), tensor_name);
}

static bool match_layers(Matching *matching, Error *error) {
    const Model *source = &matching->weights->source;
    int matched = 0;
    if (!match_by_label(matching, &matched, error))
        return false;
    if (matched || matching->blueprint->parameter_count == 0)
        return true;
    if (is_sequential(source))
        return match_in_order(matching, error);
    fail_at(error, matching->weights->path, 0, "it has no label in common with the network");
    return source->tensor_count && suggest_label(matching->arena, source->tensors[0].name, error);
}

bool weights_load(Arena *arena, const char *path, const Blueprint *blueprint, Weights *weights,
                  Error *error) {
    *weights = (Weights){.path = path,
                         .values = ARENA_NEW(arena, const float *, blueprint->parameter_count)};
    if (!read_source(arena, path, &weights->source, error))
        return false;
    const Model *source = &weights->source;
    if (!source->is_fitted && blueprint->signature.scale_is_written &&
        blueprint->signature.input_scale != SCALE_NONE) {
        fail_at(error, path, 0, "bare weights bring no scaling, but the description sets `scale`");
        return with_hint(error, "remove that line, or write `scale none`");
    }
    Matching matching = {arena, blueprint, weights, ARENA_NEW(arena, bool, source->tensor_count)};
    if (!match_layers(&matching, error))
        return false;
    for (int i = source->tensor_count - 1; i >= 0; i--)
        if (!matching.used[i])
            weights->unused = source->tensors[i].name;
    return true;
}

void weights_apply(const Weights *weights, const Blueprint *blueprint, float *values) {
    for (int i = 0; i < blueprint->parameter_count; i++) {
        size_t size = parameter_size(&blueprint->parameters[i]);
        if (weights->values[i])
            memcpy(values, weights->values[i], size * sizeof(float));
        values += size;
    }
}

bool weights_schema(const Weights *weights, const Signature *signature, Schema *schema,
                    Error *error) {
    *schema = weights->source.schema;
    if (signature->input_column_count) // the description decides what is filled and accepted
        schema->inputs = signature->input_columns;
    return model_match_schema(&weights->source, weights->path, signature, error);
}
