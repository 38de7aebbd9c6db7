// A trained model as one .c and one .h with no dependencies. The kernels come from the same
// lowering, planner and emitter as a trainer's; the fixed code around them is in parts/.
#ifndef COMPILER_EXPORT_EXPORT_H
#define COMPILER_EXPORT_EXPORT_H

#include "compiler/emit/writer.h"
#include "compiler/plan/plan.h"
#include "runtime/data/schema.h"

// A network with values for its parameters, as the passes of an export rewrite it.
typedef struct {
    Network network;
    float **values; // by parameter, in PyTorch's order
    Quantisation quantisation;
} Trained;

typedef struct {
    Arena *arena;
    Trained trained;
    const Schema *schema;
    bool double_inputs, gradient, trainable;
    const char *name, *capitals;

    const Plan *plans[ISA_COUNT]; // the fastest first; the C preprocessor picks one
    int plan_count;
} Export;

// Folds each batch_norm into a dense or conv layer beside it, where there is one.
void fold_batch_norms(Arena *arena, Trained *trained);
// Plans for one instruction set, or for all if `isa` is null.
void plan_export(Export *export, const Isa *isa);
// The one that stands when the C compiler offers none of the others.
const Plan *plainest_plan(const Export *export);

const char *export_header(const Export *export);
const char *export_source(const Export *export);

// How many raw values make a row: one for each column, or else for each unit.
int export_input_count(const Export *export);
// How many make its targets: a class's index, a value for each output, or none for an autoencoder.
int export_target_count(const Export *export);
// Rows that NAME_predict_batch takes at a time; 1 if it has no kernels of its own.
int export_batch_rows(const Plan *plan);
// Floats that a NAME_state needs.
long export_state_floats(const Plan *plan);

// Writes an embedded file of fixed C with its includes in place, and with the export's own words
// for `name_`, `NAME_` and `Input`.
void emit_part(Writer *out, const Export *export, const char *path);

// tables.c
void emit_tables(Writer *out, const Export *export);
// Of those that scale and encode, with a 64-bit `long`.
long export_table_bytes(const Export *export);
// Whether kernels may read the caller's inputs where they are.
bool export_reads_in_place(const Export *export);
// The first input column that a float cannot hold, or -1.
int column_needing_double(const Export *export);

// weights.c
// The buffer of a parameter that some kernel reads, or that a NAME_state starts from; or null.
const Buffer *held_buffer(const Export *export, const Plan *plan, int parameter);
void emit_strides(Writer *out, const Export *export, const Plan *plan);
void emit_weights(Writer *out, const Export *export);
void emit_state_placements(Writer *out, const Export *export, const Plan *plan);

#endif
