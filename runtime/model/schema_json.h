// A schema's task, columns and classes as JSON. Its arrays of numbers are stored as tensors.
#ifndef RUNTIME_MODEL_SCHEMA_JSON_H
#define RUNTIME_MODEL_SCHEMA_JSON_H

#include "runtime/data/schema.h"

// Null if a name is not UTF-8.
const char *schema_to_json(Arena *arena, const Schema *schema);
// False if the text is not of that form.
bool schema_from_json(Arena *arena, const char *text, Schema *schema);

#endif
