// A trained model, and its file.
#ifndef RUNTIME_MODEL_MODEL_H
#define RUNTIME_MODEL_MODEL_H

#include "runtime/data/schema.h"
#include "runtime/support/file.h"

constexpr size_t MODEL_BYTES_LIMIT = (size_t)16 << 30;
constexpr int MODEL_TENSOR_LIMIT = 1 << 16;

typedef struct {
    const char *name; // "layer1.weight"
    int rank, shape[4];
    float *values; // in PyTorch's order
} ModelTensor;

typedef struct {
    const char *name, *description, *architecture; // as in the Blueprint
    Schema schema;
    ModelTensor *tensors;
    int tensor_count;
    int input_width, output_width; // the lengths of the schema's arrays
    bool autoencoder;
    bool is_fitted; // whether its schema comes from data; not so for imported bare weights
} Model;

// A model whose tensors point into `values`, which holds every parameter, one after another.
Model model_of(Arena *arena, const Blueprint *blueprint, const Schema *schema, float *values);
size_t blueprint_value_count(const Blueprint *blueprint);

// Refuses a file that is cut short, altered or of a later format.
bool model_load(Arena *arena, const char *path, Model *model, Error *error);
// The same, but a safetensors file that is no model gives its tensors alone, and a null name.
bool model_decode(Arena *arena, const char *path, Contents contents, Model *model, Error *error);
bool model_save(const Model *model, const char *path, Error *error);

// Checks that the model fits the network, or says what differs. If it does, tensor i is parameter
// i, and the schema agrees with the signature in every count.
bool model_match(Model *model, const char *path, const Blueprint *blueprint, Error *error);
bool columns_alike(const Column *a, const Column *b); // in name and categories
// The part of that check which concerns the schema.
bool model_match_schema(const Model *model, const char *path, const Signature *signature,
                        Error *error);

// Makes room for that many tensors, unless they are too many.
bool model_reserve(Arena *arena, const char *path, size_t count, Model *model, Error *error);

// Whether this is the counter that PyTorch keeps beside running statistics, which we ignore.
bool is_batch_count(const char *name);

ModelTensor model_tensor_of(Arena *arena, const Parameter *parameter, float *values);
size_t model_tensor_size(const ModelTensor *tensor);
const char *model_tensor_shape(Arena *arena, const ModelTensor *tensor); // "16x4"
bool model_tensors_alike(const ModelTensor *a, const ModelTensor *b);    // in shape

#endif
