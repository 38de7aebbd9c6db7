// Which of a file's columns are a network's inputs, and which its targets.
#ifndef RUNTIME_DATA_BINDING_H
#define RUNTIME_DATA_BINDING_H

#include "runtime/data/names.h"
#include "runtime/data/reader.h"

typedef struct {
    Reader *reader;
    const char *const *names; // of all the reader's columns; null where they go by place
    int *places, count;
} Selection;

typedef struct {
    Reader *data, *labels; // the second may be null
    Selection inputs, targets;
} Binding;

// Opens the files and matches their columns. A binding that failed to open must still be closed.
bool binding_open(Arena *arena, Binding *binding, const DataRequest *request,
                  const Signature *signature, const Schema *schema, bool wants_targets,
                  Error *error);
void binding_close(Binding *binding);

// Whether the inputs are all numbers, and the first values of an array's rows.
bool binding_is_plain_array(const Binding *binding, const Schema *schema);

// The names by which the data's columns go.
ColumnNames binding_column_names(const Binding *binding);

// Stores a training file's columns in the schema, so that later files can be matched with them.
void binding_record(Arena *arena, const Binding *binding, Schema *schema);

#endif
