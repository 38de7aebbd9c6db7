// What the training file taught us about the data. It travels in the model.
#ifndef RUNTIME_DATA_SCHEMA_H
#define RUNTIME_DATA_SCHEMA_H

#include "runtime/blueprint.h"
#include "runtime/support/error.h"

typedef enum {
    TASK_CLASSES,    // one class a row: a softmax, or one unit for two classes
    TASK_MULTILABEL, // a 0 or a 1 for each unit
    TASK_REGRESSION,
} Task;

// The network sees (value - offset) / divisor. There is an entry for each unit.
typedef struct {
    double *offsets, *divisors;
} Scaling;

typedef struct {
    Task task;
    // The declared columns, or those of the training table; none for an array.
    const Column *inputs, *targets;
    int input_count, target_count;
    // The training table's columns in its own order, for later files that have no header.
    const char *const *file_columns;
    int file_column_count;
    bool has_names; // whether that table had a header

    const char *const *classes; // for TASK_CLASSES, as the user wrote them
    int class_count;

    Scaling input_scaling, target_scaling;
    double *input_means;  // for each input unit, unscaled: what fills a gap
    double *target_means; // for each output unit, unscaled: the constant guess
} Schema;

// The schema of a network that has seen no data: its declared columns, and no scaling.
Schema schema_from_signature(Arena *arena, const Signature *signature);

Scaling identity_scaling(Arena *arena, int units);
const char **numbered_classes(Arena *arena, int count); // "0", "1" and so on
const char **column_names(Arena *arena, const Column *columns, int count);

#endif
