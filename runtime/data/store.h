// How a Dataset keeps its rows. For runtime/data alone.
#ifndef RUNTIME_DATA_STORE_H
#define RUNTIME_DATA_STORE_H

#include "runtime/data/decoder.h"

// Memory that grows without being copied.
typedef struct {
    uint8_t *bytes;
    size_t capacity;
} Pages;

// What is taken from each value before it is held as a float, or served.
typedef struct {
    double *offsets, *multipliers;
} Transform;

typedef struct {
    int first_unit, category_count; // 0 for a number
} UnitRange;

// A held row is a float for each input column (a category is its index, and a gap NaN), then the
// targets, then the weight. Without categories that is just what a Batch wants. Bytes and large
// arrays stay as the file has them, and then only targets and weight are held.
struct Dataset {
    Arena arena;
    Signature signature;
    const char *path, *targets_path;
    size_t rows, skipped_rows;
    TargetForm target_form;
    int input_width, held_inputs, target_slots;
    size_t held_stride;
    UnitRange *unit_ranges; // for each held input
    bool has_categories;
    Pages held;
    Transform input_transform, target_transform; // by held input or array value, and by slot

    bool keeps_array;
    ArrayLayout array;
    Pages array_rows;
    void *mapping; // of the whole file, in place of array_rows
    size_t mapping_bytes;
    Pages file_rows; // with a mapping: each row's uint32_t place in the file
};

// With `may_map`, a large array is mapped.
Dataset *store_create(const Decoder *decoder, const Schema *schema, bool may_map, Error *error);
// Holds numbers as their differences from the decoder's current row, which keeps the variation of
// large ones until their scaling is known.
void store_centre(Dataset *dataset, const Decoder *decoder);
void store_append(Dataset *dataset, const Decoder *decoder);

static inline float *held_row(const Dataset *dataset, size_t row) {
    return (float *)dataset->held.bytes + row * dataset->held_stride;
}

const uint8_t *array_row(const Dataset *dataset, size_t row);

// A row in the user's units, with a value for each input unit or output unit, and NaN for a gap.
void store_inputs(const Dataset *dataset, size_t row, double *units);
void store_targets(const Dataset *dataset, size_t row, double *units);

// Changes every row to the schema's scaling, and fills the gaps.
void store_rescale(Dataset *dataset, const Schema *schema);

#endif
