// The safetensors container: 8 bytes that give a JSON header's length, the header, and the data.
#ifndef RUNTIME_MODEL_SAFETENSORS_H
#define RUNTIME_MODEL_SAFETENSORS_H

#include "runtime/support/file.h"

#include <jansson.h>

constexpr int TENSOR_RANK_LIMIT = 4;

typedef struct {
    const char *name;
    const char *type; // "F32"
    int rank, shape[TENSOR_RANK_LIMIT];
    const void *bytes; // not aligned
} StoredTensor;

typedef struct {
    json_t *metadata; // an object, or null; released by safetensors_close
    StoredTensor *tensors;
    int tensor_count;
} Safetensors;

// Checks every count and offset, and the checksum if the file is one of ours. The tensors point
// into `contents`, and are in the header's order.
bool safetensors_open(Arena *arena, const char *path, Contents contents, Safetensors *file,
                      Error *error);
void safetensors_close(Safetensors *file);

// Adds the format's version and a checksum to the metadata, and replaces `path` at once.
bool safetensors_write(const Safetensors *file, const char *path, Error *error);

bool safetensors_is_ours(const Safetensors *file);
const char *safetensors_text(const Safetensors *file, const char *key); // null if there is none
// The bytes of the tensor that has this name, type and number of elements; or null.
const void *safetensors_find(const Safetensors *file, const char *name, const char *type,
                             size_t count);

// Converts F32, F64, F16 or BF16; null for any other type.
float *stored_tensor_floats(Arena *arena, const StoredTensor *tensor);

#endif
