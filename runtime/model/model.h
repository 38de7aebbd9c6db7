// A trained model, and its file.
#ifndef RUNTIME_MODEL_MODEL_H
#define RUNTIME_MODEL_MODEL_H

#include "runtime/data/schema.h"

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
} Model;

// Refuses a file that is cut short, altered or of a later format.
bool model_load(Arena *arena, const char *path, Model *model, Error *error);
bool model_save(const Model *model, const char *path, Error *error);

// Checks that the model fits the network, or says what differs. If it does, tensor i is parameter
// i, and the schema agrees with the signature in every count.
bool model_match(Model *model, const char *path, const Blueprint *blueprint, Error *error);

#endif
