#include "runtime/data/decoder.h"

#include "runtime/data/classes.h"
#include "runtime/data/number.h"
#include "runtime/support/spelling.h"

#include <string.h>

static void set_categories(Arena *arena, Field *field, const char *const *texts, int count) {
    field->categories = labels_from(arena, texts, count, false);
    field->in_any_case = labels_from(arena, texts, count, true);
}

// `columns` is null if they are undeclared.
static Field *make_fields(Arena *arena, const Selection *selection, const Column *columns,
                          bool fill) {
    Field *fields = ARENA_NEW(arena, Field, selection->count);
    for (int i = 0; i < selection->count; i++) {
        int place = selection->places[i];
        Column column = columns ? columns[i] : (Column){};
        fields[i] = (Field){.name = selection->names ? selection->names[place] : column.name,
                            .place = place,
                            .units = column.category_count ? column.category_count : 1,
                            .fills_gaps = fill || column.fill_missing,
                            .accepts_unknown = column.accept_unknown};
        if (column.category_count)
            set_categories(arena, &fields[i], column.categories, column.category_count);
    }
    return fields;
}

static void plan_targets(Decoder *decoder, const Schema *schema, Purpose purpose) {
    int count = decoder->target_count, width = decoder->signature->output_width, units = 0;
    const Column *columns = count == schema->target_count ? schema->targets : nullptr;
    Field *targets = make_fields(&decoder->arena, &decoder->binding.targets, columns, false);
    decoder->targets = targets;
    if (count == 0)
        return;
    bool is_class_column = schema->task == TASK_CLASSES && count == 1;
    decoder->target_form = is_class_column && width > 1 ? TARGETS_CLASS : TARGETS_FULL;
    decoder->target_slots = is_class_column ? 1 : width;
    decoder->collects_classes = is_class_column && purpose == PURPOSE_LEARN && !targets->categories;
    decoder->needs_binary_targets = schema->task == TASK_MULTILABEL && purpose != PURPOSE_LEARN;
    if (is_class_column && !decoder->collects_classes)
        set_categories(&decoder->arena, targets, schema->classes, schema->class_count);
    for (int i = 0; i < count; i++)
        units += targets[i].units;
    for (int i = 0; i < count; i++) {
        targets[i].fills_gaps = targets[i].accepts_unknown = false;
        if (is_class_column || (units > width && targets[i].units == 2))
            targets[i].units = 1;
    }
}

bool decoder_open(Decoder *decoder, const DataRequest *request, const Signature *signature,
                  const Schema *schema, Purpose purpose, Error *error) {
    *decoder = (Decoder){.signature = signature, .has_only_binary_targets = true};
    Arena *arena = &decoder->arena;
    Binding *binding = &decoder->binding;
    decoder->classes.arena = arena;
    if (!binding_open(arena, binding, request, signature, schema, purpose != PURPOSE_PREDICT,
                      error))
        return false;
    decoder->input_count = binding->inputs.count;
    decoder->target_count = binding->targets.count;
    decoder->is_plain_array = binding_is_plain_array(binding, schema);
    decoder->inputs = make_fields(arena, &binding->inputs,
                                  schema->input_count ? schema->inputs : nullptr, request->fill);
    plan_targets(decoder, schema, purpose);
    decoder->input_values = ARENA_NEW(arena, double, decoder->input_count);
    decoder->target_values = ARENA_NEW(arena, double, decoder->target_slots);
    return true;
}

void decoder_close(Decoder *decoder) {
    binding_close(&decoder->binding);
    arena_free(&decoder->arena);
}

static bool fail_unknown(const Reader *reader, const Field *field, const char *text, bool is_target,
                         Error *error) {
    const Labels *known = field->categories;
    fail_in_cell(error, reader, field->place, field->name, "holds `%.80s`, which is not a known %s",
                 text, is_target ? "class" : "category");
    const char **texts = labels_texts(known);
    return with_hint(error, "the nearest is `%.80s`%s", nearest_word(text, texts, known->count),
                     is_target ? ""
                               : "; correct it, add it to the description's list, or declare "
                                 "`unknown = zeros` there");
}

static bool fail_gap(const Reader *reader, const Field *field, const char *text, Error *error) {
    if (*text)
        fail_in_cell(error, reader, field->place, field->name,
                     "holds `%s`, which is a missing value", text);
    else
        fail_in_cell(error, reader, field->place, field->name, "is empty: its value is missing");
    return with_hint(error,
                     "fill it in, or declare the column with `missing = %s`; `eval` and `predict` "
                     "also take --fill",
                     field->categories ? "zeros" : "mean");
}

// Gives NaN for a gap, which in a target is no fault.
static bool decode_slowly(const Reader *reader, const Field *field, bool is_target, double *value,
                          Error *error) {
    CellSpelling spelling;
    Label label = reader_label(reader, field->place, &spelling);
    if (isnan(label.value)) // a category such as 1.5 is text in a file of decimal commas
        label = label_of(label.text);
    int index = field->categories ? labels_find(field->categories, label) : -1;
    if (index < 0 && field->categories && !is_gap(label.text))
        index = labels_find(field->in_any_case, label);
    *value = index < 0 ? NAN : (double)index;
    if (index >= 0)
        return true;
    if (is_gap(label.text))
        return is_target || field->fills_gaps || fail_gap(reader, field, label.text, error);
    if (!field->categories)
        return fail_not_number(error, reader, field->place, field->name);
    return field->accepts_unknown || fail_unknown(reader, field, label.text, is_target, error);
}

static inline bool decode(const Reader *reader, const Field *field, bool is_target, double *value,
                          Error *error) {
    *value = field->categories ? NAN : reader_number(reader, field->place);
    return fabs(*value) <= MAGNITUDE_LIMIT || decode_slowly(reader, field, is_target, value, error);
}

WIDE_LOOPS static bool are_within_limit(const double *values, int count) {
    int64_t within = 0;
#pragma omp simd reduction(+ : within)
    for (int i = 0; i < count; i++)
        within += fabs(values[i]) <= MAGNITUDE_LIMIT;
    return within == count;
}

static bool decode_inputs(Decoder *decoder, Error *error) {
    const Reader *reader = decoder->binding.data;
    double *values = decoder->input_values;
    if (decoder_leaves_bytes(decoder))
        return true;
    if (decoder->is_plain_array) {
        elements_widen(reader->array.type, reader->data, decoder->input_count, values);
        if (are_within_limit(values, decoder->input_count))
            return true;
    }
    for (int i = 0; i < decoder->input_count; i++)
        if (!decode(reader, &decoder->inputs[i], false, &values[i], error))
            return false;
    return true;
}

static bool check_probabilities(const Decoder *decoder, Error *error) {
    double sum = 0;
    bool has_negative = false;
    for (int i = 0; i < decoder->target_slots; i++) {
        sum += decoder->target_values[i];
        has_negative |= decoder->target_values[i] < 0;
    }
    if (!has_negative && fabs(sum - 1) <= PROBABILITY_SUM_TOLERANCE)
        return true;
    fail_in_cell(error, decoder->binding.targets.reader, decoder->targets->place,
                 decoder->targets->name, "and the other targets %s %g",
                 has_negative ? "must not be negative, and sum to" : "must sum to 1, but sum to",
                 sum);
    return with_hint(error, "`softmax` takes one column of classes, or a probability for each "
                            "class; several 0/1 labels take `sigmoid`");
}

static bool decode_targets(Decoder *decoder, bool *has_gap, Error *error) {
    const Reader *reader = decoder->binding.targets.reader;
    double *slot = decoder->target_values;
    for (int i = 0; i < decoder->target_count; i++) {
        const Field *field = &decoder->targets[i];
        double value = 0;
        if (!decode(reader, field, true, &value, error))
            return false;
        *has_gap |= isnan(value);
        bool is_binary = field->categories || value == 0 || value == 1 || isnan(value);
        decoder->has_only_binary_targets &= is_binary;
        if (!is_binary && decoder->needs_binary_targets)
            return fail_in_cell(error, reader, field->place, field->name,
                                "holds %g, but the model's labels are 0 or 1", value);
        for (int unit = 0; unit < field->units; unit++)
            *slot++ = field->units == 1 ? value : value == unit;
    }
    bool is_distribution =
        decoder->signature->output_kind == OUTPUT_SOFTMAX && decoder->target_form == TARGETS_FULL;
    return *has_gap || !is_distribution || check_probabilities(decoder, error);
}

ReadStatus decoder_next(Decoder *decoder, Error *error) {
    for (;; decoder->skipped_rows++) {
        ReadStatus status = reader_next(decoder->binding.data, decoder->binding.labels, error);
        if (status != READ_OK)
            return status;
        bool has_gap = false;
        if (!(decoder->collects_classes ? collect_class(decoder, &has_gap, error)
                                        : decode_targets(decoder, &has_gap, error)))
            return READ_FAILED;
        if (!has_gap)
            return decode_inputs(decoder, error) ? READ_OK : READ_FAILED;
    }
}
