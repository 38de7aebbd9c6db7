// Tables as text: CSV and its relatives, as people and spreadsheets save them.
#include "runtime/data/formats/record.h"
#include "runtime/data/formats/sample.h"

#include <string.h>
#include <strings.h>

// What a spreadsheet's closing rows start with.
static const char *const SUMMARIES[] = {"total", "totals",  "grand total", "subtotal",
                                        "sum",   "average", "mean"};

typedef struct {
    Record record;
    size_t first_line; // of the row that set the number of columns
    size_t summary_counts[COUNT_OF(SUMMARIES)];
    size_t *last_summary; // the count that the last row added to, or null
} Delimited;

static bool recognises(const Source *) { return true; }

// A title has too few cells, or empty ones that a spreadsheet added, and a header follows it.
static bool starts_with_title(Arena *arena, const Sample *sample) {
    const SampleRow *first = sample->rows;
    if (sample->row_count < 2 || !isnan(number_in_any_style(first->cells[0])))
        return false;
    if (first->count == 1 && sample->usual_count > 1)
        return true;
    Sample rest = *sample;
    for (; rest.row_count > 1 && rest.rows->filled_count < sample->usual_count - 1; rest.rows++)
        rest.row_count--;
    return rest.rows != first && rest.row_count > 1 &&
           judge_first_row(arena, &rest, nullptr) == FIRST_ROW_HEADER;
}

// An empty name becomes the column's number, and a repeated one gets .1, .2 and so on.
static const char **name_columns(Arena *arena, const Record *header, int columns) {
    Labels names = {.arena = arena};
    int *repeats = ARENA_NEW(arena, int, columns);
    for (int i = 0; i < columns; i++) {
        const char *given = i < header->count ? header->cells[i] : "";
        const char *stem = *given ? given : numbered_column(arena, i), *name = stem;
        int first = labels_find(&names, name_label(stem));
        while (labels_find(&names, name_label(name)) >= 0)
            name = arena_format(arena, "%s.%d", stem, ++repeats[first]);
        labels_add(&names, name_label(name));
    }
    return labels_texts(&names);
}

static bool find_header(Arena *arena, const Reader *reader, const Sample *sample,
                        const Expectation *expected, bool *has_header, Error *error) {
    const char *path = reader->source.path;
    const DataRequest *request = expected->request;
    if (!request->no_header && starts_with_title(arena, sample)) {
        fail_at(error, path, sample->rows->line, "`%.80s` looks like a title above the table",
                sample->rows->cells[0]);
        return with_hint(error, "delete the lines above the column names");
    }
    FirstRow first = judge_first_row(arena, sample, expected->schema);
    // --header may be meant for the inputs alone.
    if (request->header && !(expected->is_labels && first == FIRST_ROW_DATA))
        first = FIRST_ROW_HEADER;
    if (request->no_header)
        first = FIRST_ROW_DATA;
    *has_header = first == FIRST_ROW_HEADER;
    if (first != FIRST_ROW_UNCLEAR)
        return true;
    fail_at(error, path, sample->rows->line,
            "this row may be a header or data: it has text above a column of numbers");
    return with_hint(error, "say which with --header or --no-header");
}

static void count_columns(Reader *reader, const Sample *sample) {
    int first_count = sample->rows->count;
    for (int i = 0; i < sample->row_count; i++)
        if (sample->rows[i].filled_count > reader->columns)
            reader->columns = sample->rows[i].filled_count;
    reader->columns = reader->columns < first_count ? reader->columns : first_count;
    reader->spare_columns = first_count - reader->columns;
}

static bool start_table(Arena *arena, Reader *reader, const Expectation *expected, Error *error) {
    Delimited *table = reader->state;
    Sample sample = sample_table(arena, &reader->source);
    table->record.separator = sample.separator;
    if (sample.row_count == 0)
        return read_record(&reader->source, &table->record, error) != READ_FAILED &&
               fail_at(error, reader->source.path, 0,
                       reader->source.window.ended ? "it has no rows"
                                                   : "it starts with too many empty rows");
    bool has_header = false;
    if (!find_header(arena, reader, &sample, expected, &has_header, error))
        return false;
    count_columns(reader, &sample);
    table->first_line = sample.rows->line;
    char mark = sample_decimal_mark(&sample);
    reader->takes_points_too = !mark && sample.separator == ';';
    reader->decimal_mark = reader->takes_points_too || mark == ',' ? ',' : '.';
    for (int i = 0; i < sample.preamble_rows + has_header; i++)
        if (read_record(&reader->source, &table->record, error) == READ_FAILED)
            return false;
    if (has_header)
        reader->names =
            name_columns(&reader->arena, &table->record, reader->columns + reader->spare_columns);
    table->record.is_one_column = sample.rows->count == 1;
    return true;
}

static bool starts_like_json(const char *text) {
    size_t opening = strspn(text, "[{ \t\r\n");
    return memchr(text, '{', opening) && text[opening] == '"';
}

static bool open_delimited(Reader *reader, const Expectation *expected, Error *error) {
    if (starts_like_json(source_bytes(&reader->source))) {
        fail_at(error, reader->source.path, 0, "it holds JSON, not a table");
        return with_hint(error, "convert it to CSV");
    }
    reader->state = ARENA_NEW(&reader->arena, Delimited, 1);
    Arena scratch = {};
    bool opened = start_table(&scratch, reader, expected, error);
    arena_free(&scratch);
    return opened;
}

static void count_summary(Delimited *table, const char *cell) {
    table->last_summary = nullptr;
    for (int i = 0; i < COUNT_OF(SUMMARIES); i++) {
        if ((*cell | 0x20) != *SUMMARIES[i])
            continue;
        size_t length = strlen(SUMMARIES[i]);
        if (!strncasecmp(cell, SUMMARIES[i], length) && !cell[length + (cell[length] == ':')]) {
            table->last_summary = &table->summary_counts[i];
            ++*table->last_summary;
        }
    }
}

// A word that starts other rows as well is a category.
static ReadStatus finish(const Reader *reader, Error *error) {
    const Delimited *table = reader->state;
    if (!table->last_summary || *table->last_summary > 1 || reader->rows < 3)
        return READ_END;
    fail_summary_row(error, reader);
    return READ_FAILED;
}

static ReadStatus next_row(Reader *reader, Error *error) {
    Delimited *table = reader->state;
    Record *record = &table->record;
    ReadStatus status = read_record(&reader->source, record, error);
    if (status != READ_OK)
        return status == READ_END ? finish(reader, error) : status;
    reader->line = record->line;
    reader->cells = record->cells;
    count_summary(table, record->cells[0]);
    if (record->count >= reader->columns && record_filled_count(record) <= reader->columns)
        return READ_OK;
    fail_at(error, reader->source.path, record->line,
            "this row has %d column%s, but line %zu has %d", record->count,
            record->count == 1 ? "" : "s", table->first_line, reader->columns);
    with_hint(error,
              record->count < reader->columns
                  ? "every row needs a cell for each column; write NA for a missing value"
                  : "every column needs a cell in each row; quote text that holds a separator");
    return READ_FAILED;
}

static void close_delimited(Reader *reader) { record_free(&((Delimited *)reader->state)->record); }

const Format DELIMITED_FORMAT = {"delimited text", false,    recognises,
                                 open_delimited,   next_row, close_delimited};
