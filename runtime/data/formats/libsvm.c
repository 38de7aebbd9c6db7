// libsvm's sparse format, as in "+1 3:0.5 10:1". It is served as a table with the label last.
#include "runtime/data/lines.h"
#include "runtime/data/reader.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    char zero[2], no_label[1];
} Libsvm;

// The next line that is more than a comment, as its label (or null) and the rest.
static ReadStatus read_row(Source *source, char **label, char **rest, Error *error) {
    Line line;
    do {
        ReadStatus status = read_line(source, &line, error);
        if (status != READ_OK)
            return status;
        *strchrnul(line.text, '#') = '\0';
        *rest = line.text + strspn(line.text, " \t");
    } while (!**rest);
    *label = (*rest)[strcspn(*rest, ": \t")] == ':' ? nullptr : next_word(rest);
    return READ_OK;
}

static char *next_feature(char **rest) {
    char *word = next_word(rest);
    return word && strncmp(word, "qid:", 4) == 0 ? next_word(rest) : word;
}

// The value of "INDEX:VALUE", or null.
static char *split_feature(char *word, size_t *index) {
    size_t digits = strspn(word, "0123456789");
    *index = strtoull(word, nullptr, 10);
    return digits && word[digits] == ':' ? word + digits + 1 : nullptr;
}

typedef struct {
    size_t features, others;
    bool has_index_zero;
} Survey;

static Survey survey_sample(const Source *source) {
    Source sample = sample_lines(source);
    Survey survey = {};
    Error ignored;
    char *label = nullptr, *rest = nullptr;
    while (survey.others <= survey.features &&
           read_row(&sample, &label, &rest, &ignored) == READ_OK) {
        survey.others += label && isnan(label_of(label).value);
        for (char *word = next_feature(&rest); word; word = next_feature(&rest)) {
            size_t index = 0;
            const char *value = split_feature(word, &index);
            bool is_feature = value && !isnan(label_of(value).value);
            survey.features += is_feature;
            survey.others += !is_feature;
            survey.has_index_zero |= is_feature && index == 0;
        }
    }
    source_close(&sample);
    return survey;
}

static bool recognises(const Source *source) {
    Survey survey = survey_sample(source);
    return survey.features > survey.others;
}

static bool open_libsvm(Reader *reader, const Expectation *expected, Error *error) {
    if (expected->sparse_width >= COLUMNS_LIMIT)
        return fail_at(error, reader->source.path, 0,
                       "its rows would have more than the limit of %d values", COLUMNS_LIMIT);
    const Schema *schema = expected->schema;
    reader->state = arena_copy(&reader->arena, &(Libsvm){"0", ""}, 1, sizeof(Libsvm));
    reader->counts_from_zero =
        survey_sample(&reader->source).has_index_zero ||
        (schema && schema->input_count && strcmp(schema->inputs[0].name, FEATURE_ZERO) == 0);
    reader->columns = expected->sparse_width + 1;
    reader->own_targets = 1;
    reader->cells = ARENA_NEW(&reader->arena, char *, reader->columns);
    return true;
}

static bool place_feature(Reader *reader, char *word, Error *error) {
    const char *path = reader->source.path;
    size_t index = 0, width = (size_t)reader->columns - 1, first = !reader->counts_from_zero;
    size_t last = (width ? width : COLUMNS_LIMIT - 1) - 1 + first;
    char *value = split_feature(word, &index);
    if (!value)
        return fail_at(error, path, reader->line, "`%.80s` is not of the form INDEX:VALUE", word);
    if (index < first || index > last)
        return fail_at(error, path, reader->line,
                       "`%.80s` names feature %zu, but the features run from %zu to %zu", word,
                       index, first, last);
    int column = (int)(index - first);
    reader->widest_row = column < reader->widest_row ? reader->widest_row : column + 1;
    if (width == 0)
        return true;
    if (reader->cells[column] != ((Libsvm *)reader->state)->zero)
        return fail_at(error, path, reader->line, "feature %zu is given twice", index);
    reader->cells[column] = value;
    return true;
}

static ReadStatus next_row(Reader *reader, Error *error) {
    Libsvm *libsvm = reader->state;
    char *label = nullptr, *rest = nullptr;
    ReadStatus status = read_row(&reader->source, &label, &rest, error);
    if (status != READ_OK)
        return status;
    reader->line = reader->source.line;
    for (int i = 0; i < reader->columns; i++)
        reader->cells[i] = libsvm->zero;
    reader->cells[reader->columns - 1] = label ? label : libsvm->no_label;
    for (char *word = next_feature(&rest); word; word = next_feature(&rest))
        if (!place_feature(reader, word, error))
            return READ_FAILED;
    return READ_OK;
}

const Format LIBSVM_FORMAT = {"libsvm", false, recognises, open_libsvm, next_row, nullptr};
