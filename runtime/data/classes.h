// Learning the task and its classes from a training file that does not declare them.
#ifndef RUNTIME_DATA_CLASSES_H
#define RUNTIME_DATA_CLASSES_H

#include "runtime/data/decoder.h"

// Notes the current row's label: its number in target_values, and its order of first appearance in
// collected_class. One sigmoid unit needs both, since it may turn out to fit values.
bool collect_class(Decoder *decoder, bool *has_gap, Error *error);

// After the last row: sets the schema's task and classes. `*units` maps each collected_class to its
// index among them, and is null if the target values stand as they are.
bool settle_task(Arena *arena, Decoder *decoder, Schema *schema, const int **units, Error *error);

#endif
