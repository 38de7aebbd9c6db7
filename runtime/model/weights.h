// The WEIGHTS of `import` and --init: a model, a PyTorch state_dict, or JSON as `show` prints it.
#ifndef RUNTIME_MODEL_WEIGHTS_H
#define RUNTIME_MODEL_WEIGHTS_H

#include "runtime/model/model.h"

typedef struct {
    const char *path;
    Model source;         // bare weights are not `is_fitted`, and only their tensors count
    const float **values; // for each of the network's parameters; null where its layer is not given
    const char *unused;   // a tensor that the network has no place for, or null
} Weights;

// Matches layers by label or, failing that, a state_dict's numbered layers in order. A layer is
// taken whole or not at all, shapes must agree, and at least one layer must match. Bare weights
// are refused if the description asks for scaling.
bool weights_load(Arena *arena, const char *path, const Blueprint *blueprint, Weights *weights,
                  Error *error);

// Adds a hint that names the label which would take that tensor. Returns false.
bool suggest_label(Arena *arena, const char *tensor_name, Error *error);

// Copies what was matched into `values`, which holds every parameter, one after another.
void weights_apply(const Weights *weights, const Blueprint *blueprint, float *values);

// Takes the source's schema whole, for a network with the same inputs and outputs.
bool weights_schema(const Weights *weights, const Signature *signature, Schema *schema,
                    Error *error);

// Reads {"layer1.weight": [[0.3, 0.2]], ...} into a model's tensors.
bool tensors_from_json(Arena *arena, const char *path, Contents contents, Model *model,
                       Error *error);

// Prints them in that form, on one line or with a line for each row.
void tensors_to_json(FILE *stream, const Model *model, bool row_a_line);

#endif
