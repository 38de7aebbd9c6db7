#include "runtime/data/classes.h"

#include "runtime/data/number.h"

#include <string.h>

constexpr int CLASSES_SHOWN = 12;

static const char *list_classes(Decoder *decoder) {
    const Labels *classes = &decoder->classes;
    const int *order = labels_order(classes);
    const char *list = "";
    for (int i = 0; i < classes->count && i < CLASSES_SHOWN; i++)
        list = arena_format(&decoder->arena, "%s%s`%.40s`", list, i ? ", " : "",
                            classes->items[order[i]].text);
    return arena_format(&decoder->arena, "%s%s", list,
                        classes->count > CLASSES_SHOWN ? " and more" : "");
}

static bool has_text_class(const Labels *classes) {
    for (int i = 0; i < classes->count; i++)
        if (isnan(classes->items[i].value))
            return true;
    return false;
}

// Once one unit has met a fraction and a third number, there is nothing more to collect.
static bool fits_values(const Decoder *decoder) {
    return decoder->signature->output_width == 1 && decoder->has_fractions &&
           decoder->classes.count > 2;
}

bool collect_class(Decoder *decoder, bool *has_gap, Error *error) {
    const Reader *reader = decoder->binding.targets.reader;
    const Field *field = decoder->targets;
    CellSpelling spelling;
    Label label = reader_label(reader, field->place, &spelling);
    decoder->target_values[0] = label.value;
    *has_gap = is_gap(label.text);
    if (*has_gap)
        return true;
    if (isinf(label.value) || (fits_values(decoder) && !(fabs(label.value) <= MAGNITUDE_LIMIT)))
        return has_text_class(&decoder->classes) ||
               fail_not_number(error, reader, field->place, field->name);
    decoder->collected_class = labels_find(&decoder->classes, label);
    if (decoder->collected_class >= 0 || fits_values(decoder))
        return true;
    if (decoder->classes.count == CATEGORIES_LIMIT)
        return fail_in_cell(error, reader, field->place, field->name,
                            "has more than the limit of %d classes", CATEGORIES_LIMIT);
    decoder->has_fractions |= !isnan(label.value) && !is_whole(label.value);
    decoder->collected_class = labels_add(&decoder->classes, label);
    return true;
}

static bool are_all_within(const Labels *classes, double low, double high) {
    for (int i = 0; i < classes->count; i++)
        if (!(classes->items[i].value >= low && classes->items[i].value <= high))
            return false;
    return true;
}

static bool wrong_class_count(Decoder *decoder, Error *error) {
    int count = decoder->classes.count, width = decoder->signature->output_width;
    const char *path = decoder->binding.targets.reader->source.path;
    fail_at(error, path, 0, "its target has %d class%s (%s), but the last layer takes %d", count,
            count == 1 ? "" : "es", list_classes(decoder), width == 1 ? 2 : width);
    if (count == 1)
        return with_hint(error, "there is nothing to learn from one class");
    return with_hint(error, "end with `dense %d softmax`, or with `dense 1` if these are values",
                     count);
}

static bool settle_classes(Arena *arena, Decoder *decoder, Schema *schema, const int **units,
                           Error *error) {
    const Labels *found = &decoder->classes;
    int count = schema->class_count, *places = ARENA_NEW(&decoder->arena, int, found->count);
    if (!decoder->has_fractions && are_all_within(found, 0, count - 1)) {
        for (int i = 0; i < found->count; i++)
            places[i] = (int)found->items[i].value;
    } else if (found->count == count) {
        const int *order = labels_order(found);
        for (int i = 0; i < count; i++)
            places[order[i]] = i;
    } else {
        return wrong_class_count(decoder, error);
    }
    const char **classes = numbered_classes(arena, count);
    for (int i = 0; i < found->count; i++)
        classes[places[i]] = arena_text(arena, found->items[i].text, strlen(found->items[i].text));
    schema->classes = classes;
    *units = places;
    return true;
}

static bool are_values(const Decoder *decoder, const Schema *schema) {
    if (schema->task == TASK_MULTILABEL)
        return !decoder->has_only_binary_targets;
    const Labels *found = &decoder->classes;
    return decoder->signature->output_width == 1 && decoder->has_fractions &&
           !has_text_class(found) && (found->count > 2 || are_all_within(found, 0, 1));
}

bool settle_task(Arena *arena, Decoder *decoder, Schema *schema, const int **units, Error *error) {
    *units = nullptr;
    if (are_values(decoder, schema)) {
        schema->task = TASK_REGRESSION;
        schema->classes = nullptr;
        schema->class_count = 0;
    } else if (decoder->collects_classes) {
        return settle_classes(arena, decoder, schema, units, error);
    } else if (schema->task == TASK_CLASSES && schema->target_count > 1 &&
               decoder->binding.targets.reader->names) {
        schema->classes = column_names(arena, schema->targets, schema->target_count);
    }
    return true;
}
