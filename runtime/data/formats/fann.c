// FANN's training format: a line with the counts of rows, inputs and outputs, and then for each
// row a line of inputs and a line of outputs.
#include "runtime/data/lines.h"
#include "runtime/data/reader.h"

#include <stdlib.h>
#include <string.h>

constexpr int COUNTS = 3;

typedef struct {
    size_t rows, inputs, outputs;
    char *row; // its lines, joined
    size_t capacity;
} Fann;

static ReadStatus read_filled_line(Source *source, Line *line, size_t *words, Error *error) {
    ReadStatus status = READ_OK;
    for (*words = 0; *words == 0 && (status = read_line(source, line, error)) == READ_OK;)
        *words = count_words(line->text);
    return status;
}

static bool read_counts(Source *source, Fann *fann, Error *error) {
    Line line;
    size_t words = 0, *counts[COUNTS] = {&fann->rows, &fann->inputs, &fann->outputs};
    if (read_filled_line(source, &line, &words, error) != READ_OK || words != COUNTS ||
        strspn(line.text, "0123456789 \t") < line.length)
        return false;
    for (int i = 0; i < COUNTS; i++)
        *counts[i] = strtoull(next_word(&line.text), nullptr, 10);
    return fann->rows && fann->inputs && fann->outputs && fann->inputs < COLUMNS_LIMIT &&
           fann->outputs < COLUMNS_LIMIT - fann->inputs;
}

// A table of three whole numbers a row starts in the same way, so what follows has to fit.
static bool rows_fit(Source *sample, const Fann *fann, bool is_whole_file) {
    Error ignored;
    Line line;
    size_t words = 0, lines = 0, total = 0, row_words = fann->inputs + fann->outputs;
    for (; read_filled_line(sample, &line, &words, &ignored) == READ_OK; lines++) {
        if (lines == 0 && words != fann->inputs && words != row_words)
            return false;
        if (words != COUNTS)
            return lines == 0 || (lines == 1 && words == fann->outputs);
        total += words;
    }
    if (row_words % COUNTS != 0)
        return false;
    return is_whole_file ? total == fann->rows * row_words : total / row_words <= fann->rows;
}

static bool recognises(const Source *source) {
    Source sample = sample_lines(source);
    Error ignored;
    Fann fann;
    bool fits =
        read_counts(&sample, &fann, &ignored) && rows_fit(&sample, &fann, source->window.ended);
    source_close(&sample);
    return fits;
}

static bool open_fann(Reader *reader, const Expectation *, Error *error) {
    Fann *fann = reader->state = ARENA_NEW(&reader->arena, Fann, 1);
    if (!read_counts(&reader->source, fann, error))
        return false;
    reader->columns = (int)(fann->inputs + fann->outputs);
    reader->own_targets = (int)fann->outputs;
    reader->cells = ARENA_NEW(&reader->arena, char *, reader->columns);
    return true;
}

static size_t join_line(Fann *fann, size_t length, Line line) {
    if (length + line.length + 2 > fann->capacity) {
        fann->capacity = 2 * (length + line.length + 2);
        fann->row = reallocate(fann->row, fann->capacity, 1);
    }
    fann->row[length] = ' ';
    memcpy(fann->row + length + 1, line.text, line.length + 1);
    return length + 1 + line.length;
}

static bool check_line(const Reader *reader, size_t earlier, size_t words, Error *error) {
    const Fann *fann = reader->state;
    const Source *source = &reader->source;
    size_t wanted = earlier ? fann->outputs : fann->inputs;
    if (reader->rows == fann->rows)
        return fail_at(error, source->path, source->line,
                       "the file goes on after the %zu rows that its first line promises",
                       fann->rows);
    if (words != wanted && (earlier || words != (size_t)reader->columns))
        return fail_at(error, source->path, source->line,
                       "this line has %zu values, but the first line promises %zu %s", words,
                       wanted, earlier ? "outputs" : "inputs");
    return true;
}

static ReadStatus next_row(Reader *reader, Error *error) {
    Fann *fann = reader->state;
    for (size_t count = 0, length = 0, words = 0; count < (size_t)reader->columns; count += words) {
        Line line;
        ReadStatus status = read_filled_line(&reader->source, &line, &words, error);
        if (status == READ_END && reader->rows < fann->rows) {
            fail_at(error, reader->source.path, 0,
                    "it is cut short: its first line promises %zu rows, but it holds only %zu",
                    fann->rows, reader->rows);
            return READ_FAILED;
        }
        if (status != READ_OK)
            return status;
        if (!check_line(reader, count, words, error))
            return READ_FAILED;
        reader->line = count ? reader->line : reader->source.line;
        length = join_line(fann, length, line);
    }
    char *rest = fann->row;
    for (int i = 0; i < reader->columns; i++)
        reader->cells[i] = next_word(&rest);
    return READ_OK;
}

static void close_fann(Reader *reader) { free(((Fann *)reader->state)->row); }

const Format FANN_FORMAT = {"FANN", false, recognises, open_fann, next_row, close_fann};
