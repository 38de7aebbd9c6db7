// Whether the first row of a table names its columns.
#include "runtime/data/formats/sample.h"
#include "runtime/data/number.h"

#include <string.h>

constexpr int FEWEST_NUMBERED_NAMES = 3;
constexpr int SURE_NUMBERED_NAMES = 8;

// How the first row's cells compare with the columns below them.
typedef struct {
    int text_over_numbers, numbers_over_numbers, whole_over_fractions;
    int text_over_text, text_that_recurs;
    bool numbers_rise;     // as years or wavelengths do
    bool numbers_count_up; // 0, 1, 2 and so on, as pandas names columns
    double last_number;
} Contrast;

// Files that were joined end to end repeat their header.
static int count_copies_of_first_row(const Sample *sample) {
    const SampleRow *first = sample->rows;
    int copies = 0;
    for (const SampleRow *row = first + 1; row < first + sample->row_count; row++) {
        bool is_same = row->count == first->count;
        for (int i = 0; is_same && i < row->count; i++)
            is_same = strcmp(row->cells[i], first->cells[i]) == 0;
        copies += is_same;
    }
    return copies;
}

static void compare_column(const Sample *sample, int column, int copies, Contrast *contrast) {
    const char *first = sample->rows[0].cells[column];
    int numbers = 0, texts = 0, repeats = 0;
    bool has_fractions = false;
    for (int i = 1; i < sample->row_count; i++) {
        const char *cell = column < sample->rows[i].count ? sample->rows[i].cells[column] : "";
        double value = number_in_any_style(cell);
        numbers += !isnan(value);
        texts += isnan(value) && !is_gap(cell);
        has_fractions |= !isnan(value) && !is_whole(value);
        repeats += strcmp(cell, first) == 0;
    }
    bool recurs = repeats > (numbers > texts ? copies : 0);
    double value = number_in_any_style(first);
    if (!isnan(value)) {
        contrast->numbers_rise &= value > contrast->last_number;
        contrast->numbers_count_up &= value == contrast->numbers_over_numbers++;
        contrast->whole_over_fractions += has_fractions;
        contrast->last_number = value;
    } else if (!is_gap(first)) {
        contrast->text_that_recurs += recurs;
        contrast->text_over_numbers += !recurs && numbers > texts;
        contrast->text_over_text += !recurs && numbers <= texts;
    }
}

static FirstRow judge_by_contrast(const Sample *sample) {
    Contrast seen = {.numbers_rise = true, .numbers_count_up = true, .last_number = -INFINITY};
    int copies = count_copies_of_first_row(sample);
    for (int column = 0; column < sample->rows[0].count; column++)
        compare_column(sample, column, copies, &seen);
    int numbers = seen.numbers_over_numbers;
    if (seen.text_over_numbers > numbers + seen.text_that_recurs)
        return FIRST_ROW_HEADER;
    if (seen.text_over_numbers > 0 && numbers == 0)
        return seen.text_over_text > 0 ? FIRST_ROW_HEADER : FIRST_ROW_UNCLEAR;
    if (seen.text_that_recurs > 0)
        return FIRST_ROW_DATA;
    if (seen.text_over_numbers > 0)
        return numbers >= FEWEST_NUMBERED_NAMES && seen.numbers_rise ? FIRST_ROW_HEADER
                                                                     : FIRST_ROW_UNCLEAR;
    if (numbers == 0)
        return seen.text_over_text > 0 ? FIRST_ROW_HEADER : FIRST_ROW_DATA;
    bool is_numbered = seen.numbers_count_up && numbers >= FEWEST_NUMBERED_NAMES &&
                       sample->row_count > 1 &&
                       (numbers >= SURE_NUMBERED_NAMES || 2 * seen.whole_over_fractions > numbers);
    return is_numbered ? FIRST_ROW_HEADER : FIRST_ROW_DATA;
}

static int count_present(const Labels *cells, const char *const *texts, int count) {
    int present = 0;
    for (int i = 0; i < count; i++)
        present += isnan(label_of(texts[i]).value) && labels_find(cells, name_label(texts[i])) >= 0;
    return present;
}

FirstRow judge_first_row(Arena *arena, const Sample *sample, const Schema *schema) {
    if (!schema)
        return judge_by_contrast(sample);
    Labels cells = {.arena = arena, .any_case = true};
    for (int i = 0; i < sample->rows[0].count; i++)
        labels_add(&cells, name_label(sample->rows[0].cells[i]));
    int names = 0, text_names = 0;
    int labels = count_present(&cells, schema->classes, schema->class_count);
    for (int i = 0; i < schema->input_count; i++) {
        const Column *input = &schema->inputs[i];
        names += labels_find(&cells, name_label(input->name)) >= 0;
        text_names += count_present(&cells, &input->name, 1);
        labels += count_present(&cells, input->categories, input->category_count);
    }
    if (text_names > labels || (names > labels && names == schema->input_count))
        return FIRST_ROW_HEADER;
    return labels > text_names ? FIRST_ROW_DATA : judge_by_contrast(sample);
}
