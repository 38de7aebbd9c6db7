#include "runtime/data/dataset.h"

#include "runtime/data/classes.h"
#include "runtime/data/store.h"

#include <string.h>

constexpr int DISK_BLOCK_BYTES = 1 << 20;
constexpr int CACHE_LINE_BYTES = 64;
constexpr int PREFETCH_ROWS = 4;
constexpr int PREFETCH_BYTES = 1024; // of a row; the processor follows a longer one by itself

static bool read_rows(Dataset *dataset, Decoder *decoder, bool learning, Error *error) {
    ReadStatus status = READ_OK;
    while ((status = decoder_next(decoder, error)) == READ_OK) {
        if (decoder->binding.data->rows > ROWS_LIMIT)
            return fail_at(error, dataset->path, 0, "it has more than the limit of %d rows",
                           ROWS_LIMIT);
        if (learning)
            store_centre(dataset, decoder);
        store_append(dataset, decoder);
    }
    dataset->skipped_rows = decoder->skipped_rows;
    if (status == READ_END && dataset->rows == 0)
        return fail_at(error, dataset->path, 0, "it has no rows%s",
                       dataset->skipped_rows ? " with a target" : "");
    return status == READ_END;
}

static bool learn_from(Arena *arena, Dataset *dataset, Decoder *decoder, Schema *schema,
                       Error *error) {
    binding_record(arena, &decoder->binding, schema);
    const int *units = nullptr;
    if (!settle_task(arena, decoder, schema, &units, error))
        return false;
    for (size_t row = 0; decoder->collects_classes && row < dataset->rows; row++) {
        float *target = held_row(dataset, row) + dataset->held_inputs, *weight = target + 1;
        *target = units ? (float)units[(int)*weight] : *target;
        *weight = 1;
    }
    return true;
}

// `learnt` is the schema again if it is to be learnt, and else null.
static Dataset *read_dataset(Arena *arena, const DataRequest *request, const Signature *signature,
                             const Schema *schema, Schema *learnt, Error *error) {
    Decoder decoder;
    Dataset *dataset = nullptr;
    Purpose purpose = learnt ? PURPOSE_LEARN : PURPOSE_SCORE;
    if (decoder_open(&decoder, request, signature, schema, purpose, error))
        dataset = store_create(&decoder, schema, true, error);
    if (!dataset || !read_rows(dataset, &decoder, learnt, error) ||
        (learnt && !learn_from(arena, dataset, &decoder, learnt, error))) {
        dataset_free(dataset);
        dataset = nullptr;
    }
    decoder_close(&decoder);
    return dataset;
}

Dataset *dataset_learn(Arena *arena, const DataRequest *request, const Signature *signature,
                       Schema *schema, Error *error) {
    *schema = schema_from_signature(arena, signature);
    return read_dataset(arena, request, signature, schema, schema, error);
}

Dataset *dataset_load(const DataRequest *request, const Signature *signature, const Schema *schema,
                      Error *error) {
    return read_dataset(nullptr, request, signature, schema, nullptr, error);
}

size_t dataset_rows(const Dataset *dataset) { return dataset->rows; }

size_t dataset_skipped_rows(const Dataset *dataset) { return dataset->skipped_rows; }

int dataset_class(const Dataset *dataset, size_t row) {
    const float *targets = held_row(dataset, row) + dataset->held_inputs;
    if (dataset->target_slots == 1)
        return (int)targets[0];
    int likeliest = 0;
    for (int i = 1; i < dataset->target_slots; i++)
        likeliest = targets[i] > targets[likeliest] ? i : likeliest;
    return likeliest;
}

void dataset_weigh(Dataset *dataset, const float *class_weights) {
    for (size_t row = 0; row < dataset->rows; row++)
        held_row(dataset, row)[dataset->held_stride - 1] =
            class_weights[dataset_class(dataset, row)];
}

static uLong add_to_checksum(uLong checksum, const void *bytes, size_t length) {
    return length ? crc32_z(checksum, bytes, length) : checksum;
}

uint32_t dataset_checksum(const Dataset *dataset) {
    uLong checksum = add_to_checksum(0, dataset->held.bytes,
                                     dataset->rows * dataset->held_stride * sizeof(float));
    const Transform *targets = &dataset->target_transform;
    checksum = add_to_checksum(checksum, targets->offsets, dataset->target_slots * sizeof(double));
    checksum =
        add_to_checksum(checksum, targets->multipliers, dataset->target_slots * sizeof(double));
    if (dataset->mapping)
        return (uint32_t)add_to_checksum(checksum, dataset->mapping, dataset->mapping_bytes);
    size_t array_bytes = dataset->keeps_array ? dataset->rows * dataset->array.row_bytes : 0;
    return (uint32_t)add_to_checksum(checksum, dataset->array_rows.bytes, array_bytes);
}

size_t dataset_block_rows(const Dataset *dataset) {
    return dataset->mapping ? DISK_BLOCK_BYTES / dataset->array.row_bytes + 1 : 0;
}

Batch dataset_batch(const Dataset *dataset) {
    bool is_staged = dataset->keeps_array || dataset->has_categories;
    return (Batch){.data = is_staged ? nullptr : (const float *)dataset->held.bytes,
                   .stride = (size_t)dataset->input_width + dataset->target_slots + 1,
                   .target_form = dataset->target_form};
}

static void prefetch(const void *start, size_t bytes) {
    for (size_t i = 0; i < bytes + CACHE_LINE_BYTES - 1 && i < PREFETCH_BYTES;
         i += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + i);
}

static void prefetch_row(const Dataset *dataset, size_t row) {
    prefetch(held_row(dataset, row), dataset->held_stride * sizeof(float));
    if (dataset->keeps_array)
        prefetch(array_row(dataset, row), dataset->array.row_bytes);
}

static void expand_categories(const Dataset *dataset, const float *held, float *units) {
    memset(units, 0, dataset->input_width * sizeof *units);
    for (int i = 0; i < dataset->held_inputs; i++) {
        UnitRange range = dataset->unit_ranges[i];
        if (!range.category_count)
            units[range.first_unit] = held[i];
        else if (held[i] >= 0)
            units[range.first_unit + (int)held[i]] = 1;
    }
}

void dataset_stage(const Dataset *dataset, const uint32_t *rows, int count, float *staged) {
    const Transform *transform = &dataset->input_transform;
    for (int i = 0; i < count && i < PREFETCH_ROWS; i++)
        prefetch_row(dataset, rows[i]);
    for (int i = 0; i < count; i++) {
        if (i + PREFETCH_ROWS < count)
            prefetch_row(dataset, rows[i + PREFETCH_ROWS]);
        const float *held = held_row(dataset, rows[i]);
        if (dataset->keeps_array)
            elements_scale(dataset->array.type, array_row(dataset, rows[i]), dataset->input_width,
                           transform->offsets, transform->multipliers, staged);
        else
            expand_categories(dataset, held, staged);
        staged += dataset->input_width;
        for (int slot = 0; slot <= dataset->target_slots; slot++)
            *staged++ = held[dataset->held_inputs + slot];
    }
}
