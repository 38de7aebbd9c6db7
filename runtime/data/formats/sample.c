#include "runtime/data/formats/sample.h"

#include "runtime/data/formats/record.h"
#include "runtime/data/number.h"

#include <string.h>

constexpr int ROWS_FOR_SEPARATOR = 64;
constexpr int ROWS_IN_SAMPLE = 4096;

double number_in_any_style(const char *text) {
    double value = NAN;
    if (!parse_number(text, '.', &value))
        parse_number(text, ',', &value);
    return value;
}

static int count_rows_of(const Sample *sample, int cells) {
    int rows = 0;
    for (int i = 0; i < sample->row_count && i < ROWS_FOR_SEPARATOR; i++)
        rows += sample->rows[i].count == cells;
    return rows;
}

static int usual_count(const Sample *sample) {
    int usual = 0;
    for (int i = 0; i < sample->row_count && i < ROWS_FOR_SEPARATOR; i++) {
        int count = sample->rows[i].count;
        int lead = count_rows_of(sample, count) - count_rows_of(sample, usual);
        if (lead > 0 || (lead == 0 && usual == 1))
            usual = count;
    }
    return usual;
}

// A comment or Excel's "sep=;". A header may start with # as well, but then it has every column.
static bool is_preamble(const Sample *sample) {
    const SampleRow *row = sample->rows;
    if (strncmp(row->cells[0], "sep=", 4) == 0 && row->filled_count == 1)
        return true;
    return row->cells[0][0] == '#' && sample->usual_count > 1 &&
           (sample->separator == ' ' || row->filled_count == 1 ||
            row->count != sample->usual_count);
}

static Sample split_sample(Arena *arena, const Source *source, char separator, int most_rows) {
    Sample sample = {.separator = separator};
    Source lines = sample_lines(source);
    Record record = {.separator = separator};
    Error ignored; // it comes again when that row is read in earnest
    while (sample.row_count < most_rows && read_record(&lines, &record, &ignored) == READ_OK) {
        SampleRow row = {ARENA_NEW(arena, char *, record.count), record.count,
                         record_filled_count(&record), record.line};
        for (int i = 0; i < row.count; i++)
            row.cells[i] = arena_text(arena, record.cells[i], strlen(record.cells[i]));
        ARENA_PUSH(arena, sample.rows, sample.row_count, row);
    }
    record_free(&record);
    source_close(&lines);
    Sample body = sample;
    for (; body.row_count > 1 && body.rows->cells[0][0] == '#'; body.row_count--)
        body.rows++;
    sample.usual_count = usual_count(&body);
    for (; sample.row_count > 1 && is_preamble(&sample); sample.row_count--, sample.rows++)
        sample.preamble_rows++;
    return sample;
}

typedef struct {
    int even_rows; // with the usual count of cells, if that is more than one
    size_t numbers;
    bool is_even; // whether that is most rows
} Fit;

static Fit try_separator(const Source *source, char separator) {
    Arena arena = {};
    Sample sample = split_sample(&arena, source, separator, ROWS_FOR_SEPARATOR);
    Fit fit = {.even_rows =
                   sample.usual_count > 1 ? count_rows_of(&sample, sample.usual_count) : 0};
    fit.is_even = 2 * fit.even_rows > sample.row_count;
    fit.even_rows += fit.even_rows ? sample.preamble_rows : 0;
    for (int row = 0; row < sample.row_count; row++)
        for (int i = 0; i < sample.rows[row].count; i++)
            fit.numbers += !isnan(number_in_any_style(sample.rows[row].cells[i]));
    arena_free(&arena);
    return fit;
}

// The earlier separator wins a tie, since commas also stand inside numbers and text. Blanks stand
// inside text most of all, so they must find more numbers, or even out columns lined up by tabs.
static char choose_separator(const Source *source) {
    char separator = ',';
    Fit best = {};
    for (const char *candidate = "\t;,|"; *candidate; candidate++) {
        Fit fit = try_separator(source, *candidate);
        if (fit.even_rows > best.even_rows && (*candidate != '|' || !best.is_even)) {
            best = fit;
            separator = *candidate;
        }
    }
    if (best.is_even && separator != '\t')
        return separator;
    Fit blanks = try_separator(source, ' ');
    bool wins = blanks.even_rows > best.even_rows ||
                (blanks.even_rows == best.even_rows && blanks.numbers > 2 * best.numbers);
    return wins && (blanks.is_even || blanks.numbers > best.numbers) ? ' ' : separator;
}

Sample sample_table(Arena *arena, const Source *source) {
    return split_sample(arena, source, choose_separator(source), ROWS_IN_SAMPLE);
}

char sample_decimal_mark(const Sample *sample) {
    size_t points = 0, commas = 0;
    bool has_point = false;
    for (int row = 0; row < sample->row_count; row++) {
        for (int i = 0; i < sample->rows[row].count; i++) {
            const char *text = sample->rows[row].cells[i], *mark = strpbrk(text, ".,");
            if (!mark || isnan(number_in_any_style(text)))
                continue;
            bool is_sure = !may_group_thousands(text);
            has_point |= *mark == '.' && (is_sure || sample->separator != ';');
            points += *mark == '.' && is_sure;
            commas += *mark == ',' && (is_sure || sample->separator == ';');
        }
    }
    return commas > points ? ',' : has_point ? '.' : 0;
}
