#include "runtime/data/store.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

constexpr int MAPPED_FROM_BYTES = 256 << 20;
constexpr int FIRST_BYTES = 64 << 10;
constexpr int GROWTH_BYTES = 2 << 20;

// Pages that are never touched cost nothing, so room to spare is only address space.
static void *pages_reach(Pages *pages, size_t offset, size_t bytes) {
    size_t needed = offset + bytes;
    if (needed <= pages->capacity)
        return pages->bytes + offset;
    size_t capacity = needed <= FIRST_BYTES
                          ? FIRST_BYTES
                          : (needed + needed / 4 + GROWTH_BYTES) / GROWTH_BYTES * GROWTH_BYTES;
    if (pages->capacity > FIRST_BYTES) {
        pages->bytes = mremap(pages->bytes, pages->capacity, capacity, MREMAP_MAYMOVE);
        if (pages->bytes == MAP_FAILED)
            out_of_memory();
    } else {
        uint8_t *larger = allocate_pages(capacity);
        if (pages->bytes)
            memcpy(larger, pages->bytes, pages->capacity);
        free_pages(pages->bytes, pages->capacity);
        pages->bytes = larger;
    }
    pages->capacity = capacity;
    return pages->bytes + offset;
}

// `unit_ranges` is null if value i is unit i.
static Transform transform_of(Arena *arena, Scaling scaling, const UnitRange *unit_ranges,
                              int count) {
    Transform transform = {ARENA_NEW(arena, double, count), ARENA_NEW(arena, double, count)};
    for (int i = 0; i < count; i++) {
        int unit = unit_ranges ? unit_ranges[i].first_unit : i;
        bool is_number = !unit_ranges || !unit_ranges[i].category_count;
        transform.offsets[i] = is_number ? scaling.offsets[unit] : 0;
        transform.multipliers[i] = is_number ? 1 / scaling.divisors[unit] : 1;
    }
    return transform;
}

static void set_transforms(Arena *arena, const Dataset *dataset, const Schema *schema,
                           Transform *inputs, Transform *targets) {
    *inputs = dataset->keeps_array
                  ? transform_of(arena, schema->input_scaling, nullptr, dataset->input_width)
                  : transform_of(arena, schema->input_scaling, dataset->unit_ranges,
                                 dataset->held_inputs);
    int slots = dataset->target_slots;
    Scaling scaling =
        schema->task == TASK_REGRESSION ? schema->target_scaling : identity_scaling(arena, slots);
    *targets = transform_of(arena, scaling, nullptr, slots);
}

static bool is_worth_mapping(const Decoder *decoder) {
    const Reader *data = decoder->binding.data;
    for (int i = 0; i < decoder->input_count; i++)
        if (decoder->inputs[i].fills_gaps)
            return false;
    return decoder->is_plain_array && !data->array.column_major &&
           source_is_plain_file(&data->source) && data->source.file_bytes > MAPPED_FROM_BYTES;
}

static bool map_file(Dataset *dataset, const Source *source, Error *error) {
    void *mapping = mmap(nullptr, source->file_bytes, PROT_READ, MAP_SHARED, source->descriptor, 0);
    if (mapping == MAP_FAILED)
        return fail_at(error, source->path, 0, "cannot map it: %s", strerror(errno));
    dataset->mapping = mapping;
    dataset->mapping_bytes = source->file_bytes;
    return true;
}

static void place_inputs(Dataset *dataset, const Decoder *decoder) {
    dataset->held_inputs = dataset->keeps_array ? 0 : decoder->input_count;
    dataset->held_stride = (size_t)dataset->held_inputs + dataset->target_slots + 1;
    dataset->unit_ranges = ARENA_NEW(&dataset->arena, UnitRange, dataset->held_inputs);
    for (int i = 0, unit = 0; i < dataset->held_inputs; unit += decoder->inputs[i++].units) {
        const Field *field = &decoder->inputs[i];
        dataset->unit_ranges[i] = (UnitRange){unit, field->categories ? field->units : 0};
        dataset->has_categories |= field->categories != nullptr;
    }
}

Dataset *store_create(const Decoder *decoder, const Schema *schema, bool may_map, Error *error) {
    const Reader *data = decoder->binding.data;
    bool maps = may_map && is_worth_mapping(decoder);
    Dataset *dataset = allocate(1, sizeof *dataset);
    *dataset = (Dataset){.signature = *decoder->signature,
                         .path = data->source.path,
                         .targets_path = decoder->binding.targets.reader->source.path,
                         .target_form = decoder->target_form,
                         .input_width = shape_size(decoder->signature->input),
                         .target_slots = decoder->target_slots,
                         .keeps_array = maps || decoder_leaves_bytes(decoder),
                         .array = data->array};
    place_inputs(dataset, decoder);
    set_transforms(&dataset->arena, dataset, schema, &dataset->input_transform,
                   &dataset->target_transform);
    if (!maps || map_file(dataset, &data->source, error))
        return dataset;
    dataset_free(dataset);
    return nullptr;
}

void dataset_free(Dataset *dataset) {
    if (!dataset)
        return;
    free_pages(dataset->held.bytes, dataset->held.capacity);
    free_pages(dataset->array_rows.bytes, dataset->array_rows.capacity);
    free_pages(dataset->file_rows.bytes, dataset->file_rows.capacity);
    if (dataset->mapping)
        munmap(dataset->mapping, dataset->mapping_bytes);
    arena_free(&dataset->arena);
    free(dataset);
}

void store_centre(Dataset *dataset, const Decoder *decoder) {
    const Signature *signature = &dataset->signature;
    for (int i = 0; i < dataset->held_inputs && signature->input_scale != SCALE_NONE; i++) {
        // A column that starts with gaps is centred on its first number.
        double value = decoder->input_values[i], *offset = &dataset->input_transform.offsets[i];
        if (dataset->rows == 0)
            *offset = dataset->unit_ranges[i].category_count ? 0 : value;
        else if (isnan(*offset))
            *offset = value;
    }
    if (dataset->rows == 0 && signature->output_kind == OUTPUT_VALUES &&
        signature->target_scale == TARGETS_STANDARDISED)
        memcpy(dataset->target_transform.offsets, decoder->target_values,
               dataset->target_slots * sizeof(double));
}

static void hold(Transform transform, const double *values, int count, float *held) {
    elements_scale((ElementType){'f', sizeof *values, false}, values, count, transform.offsets,
                   transform.multipliers, held);
}

void store_append(Dataset *dataset, const Decoder *decoder) {
    const Reader *data = decoder->binding.data;
    size_t row = dataset->rows++, bytes = dataset->held_stride * sizeof(float);
    float *held = pages_reach(&dataset->held, row * bytes, bytes);
    hold(dataset->input_transform, decoder->input_values, dataset->held_inputs, held);
    hold(dataset->target_transform, decoder->target_values, dataset->target_slots,
         held + dataset->held_inputs);
    // Until the classes are settled, the weight's place is free to hold the label.
    held[dataset->held_stride - 1] = decoder->collects_classes ? decoder->collected_class : 1;
    if (dataset->mapping) {
        uint32_t *place = pages_reach(&dataset->file_rows, row * sizeof *place, sizeof *place);
        *place = (uint32_t)(data->rows - 1);
    } else if (dataset->keeps_array) {
        bytes = dataset->array.row_bytes;
        memcpy(pages_reach(&dataset->array_rows, row * bytes, bytes), data->data, bytes);
    }
}

const uint8_t *array_row(const Dataset *dataset, size_t row) {
    const ArrayLayout *array = &dataset->array;
    if (!dataset->mapping)
        return dataset->array_rows.bytes + row * array->row_bytes;
    size_t place = ((const uint32_t *)dataset->file_rows.bytes)[row];
    return (const uint8_t *)dataset->mapping + array->header_bytes + place * array->row_bytes;
}

static double unscaled(Transform transform, int i, float held) {
    return held / transform.multipliers[i] + transform.offsets[i];
}

void store_inputs(const Dataset *dataset, size_t row, double *units) {
    if (dataset->keeps_array) {
        elements_widen(dataset->array.type, array_row(dataset, row), dataset->input_width, units);
        return;
    }
    const float *held = held_row(dataset, row);
    if (dataset->has_categories)
        memset(units, 0, dataset->input_width * sizeof *units);
    for (int i = 0; i < dataset->held_inputs; i++) {
        UnitRange range = dataset->unit_ranges[i];
        if (!range.category_count)
            units[range.first_unit] = unscaled(dataset->input_transform, i, held[i]);
        else if (held[i] >= 0)
            units[range.first_unit + (int)held[i]] = 1;
    }
}

void store_targets(const Dataset *dataset, size_t row, double *units) {
    const float *held = held_row(dataset, row) + dataset->held_inputs;
    if (dataset->target_form == TARGETS_ABSENT) {
        store_inputs(dataset, row, units);
        return;
    }
    for (int i = 0; i < dataset->signature.output_width; i++)
        units[i] = dataset->target_form == TARGETS_CLASS
                       ? held[0] == (float)i
                       : unscaled(dataset->target_transform, i, held[i]);
}

// A held value becomes held * factor + shift, which leaves it alone if nothing has changed.
typedef struct {
    double factor, shift;
    float filling;
} Change;

static Change change_between(Transform from, Transform to, int i, double mean) {
    return (Change){to.multipliers[i] / from.multipliers[i],
                    (from.offsets[i] - to.offsets[i]) * to.multipliers[i],
                    scaled(mean, to.offsets[i], to.multipliers[i])};
}

static void replace_transform(Transform to, Transform from, int count) {
    memcpy(to.offsets, from.offsets, count * sizeof(double));
    memcpy(to.multipliers, from.multipliers, count * sizeof(double));
}

void store_rescale(Dataset *dataset, const Schema *schema) {
    Arena arena = {};
    Transform inputs, targets;
    set_transforms(&arena, dataset, schema, &inputs, &targets);
    int held_inputs = dataset->held_inputs, count = held_inputs + dataset->target_slots;
    Change *changes = ARENA_NEW(&arena, Change, count);
    for (int i = 0; i < held_inputs; i++) {
        UnitRange range = dataset->unit_ranges[i];
        double filling = range.category_count ? -1 : schema->input_means[range.first_unit];
        changes[i] = change_between(dataset->input_transform, inputs, i, filling);
    }
    for (int i = 0; i < dataset->target_slots; i++)
        changes[held_inputs + i] = change_between(dataset->target_transform, targets, i, 0);
    for (size_t row = 0; row < dataset->rows; row++) {
        float *held = held_row(dataset, row);
        for (int i = 0; i < count; i++)
            held[i] = isnan(held[i]) ? changes[i].filling
                                     : (float)(held[i] * changes[i].factor + changes[i].shift);
    }
    replace_transform(dataset->input_transform, inputs,
                      dataset->keeps_array ? dataset->input_width : held_inputs);
    replace_transform(dataset->target_transform, targets, dataset->target_slots);
    arena_free(&arena);
}
