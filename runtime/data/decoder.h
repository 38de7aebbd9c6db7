// A file's rows as checked numbers, in the network's order and the user's units.
#ifndef RUNTIME_DATA_DECODER_H
#define RUNTIME_DATA_DECODER_H

#include "runtime/data/binding.h"

typedef struct {
    const char *name;
    int place;
    Labels *categories, *in_any_case; // null for a number
    int units;
    bool fills_gaps, accepts_unknown;
} Field;

typedef enum { PURPOSE_LEARN, PURPOSE_SCORE, PURPOSE_PREDICT } Purpose;

typedef struct {
    Arena arena;
    Binding binding;
    const Signature *signature;
    Field *inputs, *targets;
    int input_count, target_count;
    TargetForm target_form;
    int target_slots;
    bool is_plain_array, needs_binary_targets;

    // While learning: what the targets have turned out to be. See classes.h.
    bool collects_classes, has_only_binary_targets, has_fractions;
    Labels classes;

    // The current row. An input is a number or a category's index; a gap or an accepted unknown
    // category is NaN. The inputs of a plain array of bytes are left in the reader.
    double *input_values, *target_values;
    int collected_class;
    size_t skipped_rows;
} Decoder;

// A decoder that failed to open must still be closed.
bool decoder_open(Decoder *decoder, const DataRequest *request, const Signature *signature,
                  const Schema *schema, Purpose purpose, Error *error);
void decoder_close(Decoder *decoder);

// Passes over rows that lack a target.
ReadStatus decoder_next(Decoder *decoder, Error *error);

static inline bool decoder_leaves_bytes(const Decoder *decoder) {
    return decoder->is_plain_array && is_byte_type(decoder->binding.data->array.type);
}

#endif
