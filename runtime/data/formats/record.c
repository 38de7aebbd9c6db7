#include "runtime/data/formats/record.h"

#include "runtime/data/limits.h"

#include <string.h>

constexpr int PARSER_GROWTH_BYTES = 64 << 10;

// How many bytes of blank start here: a space, a tab or a no-break space.
static int blank_bytes(const char *text) {
    return is_blank(*text) ? 1 : text[0] == '\xC2' && text[1] == '\xA0' ? 2 : 0;
}

static bool may_be_blank(char c) { return (signed char)c <= ' '; }

static char *trimmed(char *start, char *end) {
    *end = '\0';
    while (may_be_blank(*start) && blank_bytes(start))
        start += blank_bytes(start);
    while (end > start && may_be_blank(end[-1])) {
        int bytes = is_blank(end[-1]) ? 1 : end - start >= 2 && blank_bytes(end - 2) == 2 ? 2 : 0;
        if (bytes == 0)
            break;
        *(end -= bytes) = '\0';
    }
    return start;
}

// Past the limit, cells are dropped; read_record refuses the row.
static inline void add_cell(Record *record, char *start, char *end) {
    if (record->count == record->capacity) {
        if (record->count > COLUMNS_LIMIT)
            return;
        record->capacity = 2 * record->capacity + 16;
        record->cells = reallocate(record->cells, record->capacity, sizeof *record->cells);
    }
    record->cells[record->count++] = trimmed(start, end);
}

static void split_plain(Record *record, Line line) {
    char *rest = line.text, *end = line.text + line.length;
    if (record->separator == ' ') {
        for (char *word = next_word(&rest); word; word = next_word(&rest))
            add_cell(record, word, word + strlen(word));
        return;
    }
    for (char *stop; (stop = memchr(rest, record->separator, end - rest)); rest = stop + 1)
        add_cell(record, rest, stop);
    add_cell(record, rest, end);
}

// A quote inside a cell, as in 5'10", is only a character.
static bool has_quoted_cell(Line line, char separator) {
    for (const char *quote = line.text; (quote = strchr(quote, '"')); quote++) {
        const char *before = quote;
        while (before > line.text && is_blank(before[-1]) && before[-1] != separator)
            before--;
        if (before == line.text || before[-1] == separator || (separator == ' ' && before < quote))
            return true;
    }
    return false;
}

static void keep_cell(void *text, size_t length, void *context) {
    Record *record = context;
    if (!text && record->separator == ' ')
        return;
    if (record->text_length + length >= record->text_capacity) {
        record->text_capacity = 2 * (record->text_length + length + 1);
        record->text = reallocate(record->text, record->text_capacity, 1);
    }
    if (text)
        memcpy(record->text + record->text_length, text, length);
    record->text_length += length;
    record->text[record->text_length++] = '\0';
}

static void end_record([[maybe_unused]] int terminator, void *context) {
    ((Record *)context)->is_complete = true;
}

static bool feed(Record *record, const char *text, size_t length) {
    return record->is_complete ||
           csv_parse(&record->parser, text, length, keep_cell, end_record, record) == length;
}

static bool feed_line(Record *record, Line line) {
    if (record->separator == ' ')
        for (char *tab = line.text; (tab = strchr(tab, '\t'));)
            *tab = ' ';
    const char *ending = *line.ending ? line.ending : "\n";
    return feed(record, line.text, line.length) && feed(record, ending, strlen(ending));
}

static bool bad_quotes(const Source *source, const Record *record, const char *fault,
                       Error *error) {
    fail_at(error, source->path, record->line, "%s", fault);
    return with_hint(error, "put quotes around the whole cell, and write a quote inside it twice");
}

static bool split_quoted(Source *source, Record *record, Line line, Error *error) {
    if (!record->has_parser) {
        csv_init(&record->parser, CSV_STRICT | CSV_EMPTY_IS_NULL);
        csv_set_delim(&record->parser, (unsigned char)record->separator);
        csv_set_blk_size(&record->parser, PARSER_GROWTH_BYTES);
        record->has_parser = true;
    }
    record->text_length = 0;
    record->is_complete = false;
    for (size_t bytes = line.length;; bytes += line.length + 1) {
        if (!feed_line(record, line))
            return bad_quotes(source, record, "a quote in this row is out of place", error);
        if (record->is_complete)
            break;
        ReadStatus status = bytes > LINE_BYTES_LIMIT ? READ_END : read_line(source, &line, error);
        if (status != READ_OK)
            return status == READ_END &&
                   bad_quotes(source, record, "a quote in this row is never closed", error);
    }
    for (char *cell = record->text, *end; cell < record->text + record->text_length; cell = end + 1)
        add_cell(record, cell, end = strchr(cell, '\0'));
    return true;
}

ReadStatus read_record(Source *source, Record *record, Error *error) {
    bool is_quoted = false;
    do {
        Line line;
        ReadStatus status = read_line(source, &line, error);
        if (status != READ_OK)
            return status;
        record->count = 0;
        record->line = source->line;
        is_quoted = has_quoted_cell(line, record->separator);
        if (!is_quoted)
            split_plain(record, line);
        else if (!split_quoted(source, record, line, error))
            return READ_FAILED;
        if (record->count > COLUMNS_LIMIT) {
            fail_at(error, source->path, record->line,
                    "this row has more than the limit of %d columns", COLUMNS_LIMIT);
            return READ_FAILED;
        }
    } while (record_filled_count(record) == 0 && !(is_quoted && record->is_one_column));
    return READ_OK;
}

void record_free(Record *record) {
    if (record->has_parser)
        csv_free(&record->parser);
    free(record->cells);
    free(record->text);
}

int record_filled_count(const Record *record) {
    int count = record->count;
    while (count > 0 && !*record->cells[count - 1])
        count--;
    return count;
}
