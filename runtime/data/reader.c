#include "runtime/data/reader.h"

#include "runtime/data/lines.h"
#include "runtime/data/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Arrays come before text, and delimited text takes whatever is left.
static const Format *const FORMATS[] = {&IDX_FORMAT, &NPY_FORMAT, &LIBSVM_FORMAT, &FANN_FORMAT,
                                        &DELIMITED_FORMAT};

static bool find_format(Reader *reader, const char *encoding, Error *error) {
    bool is_text = false;
    for (int i = 0; i < COUNT_OF(FORMATS) && !reader->format; i++) {
        if (!FORMATS[i]->is_array && !is_text && !lines_start(&reader->source, encoding, error))
            return false;
        is_text = !FORMATS[i]->is_array;
        if (FORMATS[i]->recognises(&reader->source))
            reader->format = FORMATS[i];
    }
    return reader->format;
}

Reader *reader_open(const Expectation *expected, Error *error) {
    const DataRequest *request = expected->request;
    if (request->labels && strcmp(request->labels, "-") == 0 && strcmp(request->path, "-") == 0) {
        fail_usage(error, "the data and the labels cannot both come from standard input");
        return nullptr;
    }
    Reader *reader = allocate(1, sizeof *reader);
    reader->decimal_mark = '.';
    if (source_open(&reader->source, expected->is_labels ? request->labels : request->path,
                    error) &&
        find_format(reader, request->encoding, error) &&
        reader->format->open(reader, expected, error))
        return reader;
    reader_close(reader);
    return nullptr;
}

void reader_close(Reader *reader) {
    if (!reader)
        return;
    if (reader->state && reader->format->close)
        reader->format->close(reader);
    source_close(&reader->source);
    arena_free(&reader->arena);
    free(reader);
}

static ReadStatus advance(Reader *reader, Error *error) {
    ReadStatus status = reader->format->next(reader, error);
    reader->rows += status == READ_OK;
    return status;
}

ReadStatus reader_next(Reader *reader, Reader *labels, Error *error) {
    ReadStatus status = advance(reader, error);
    if (!labels || status == READ_FAILED)
        return status;
    ReadStatus labels_status = advance(labels, error);
    if (labels_status == status || labels_status == READ_FAILED)
        return labels_status;
    Reader *longer = status == READ_OK ? reader : labels;
    do
        status = advance(longer, error);
    while (status == READ_OK);
    if (status == READ_END)
        fail_at(error, reader->source.path, 0, "it has %zu rows, but %s has %zu labels",
                reader->rows, labels->source.path, labels->rows);
    return READ_FAILED;
}

double reader_number(const Reader *reader, int column) {
    double value = NAN;
    if (reader->format->is_array) {
        ElementType type = reader->array.type;
        elements_widen(type, reader->data + (size_t)column * type.size, 1, &value);
    } else if (!parse_number(reader->cells[column], reader->decimal_mark, &value) &&
               reader->takes_points_too && !may_group_thousands(reader->cells[column])) {
        parse_number(reader->cells[column], '.', &value);
    }
    return value;
}

const char *reader_text(const Reader *reader, int column, CellSpelling *spelling) {
    if (!reader->format->is_array)
        return reader->cells[column];
    double value = reader_number(reader, column);
    if (fabs(value) <= INT32_MAX && is_whole(value))
        snprintf(spelling->text, sizeof spelling->text, "%d", (int)value);
    else
        snprintf(spelling->text, sizeof spelling->text, "%.17g", value);
    return spelling->text;
}

Label reader_label(const Reader *reader, int column, CellSpelling *spelling) {
    Label label = {reader_text(reader, column, spelling), reader_number(reader, column)};
    const char *comma = isnan(label.value) ? nullptr : strchr(label.text, ',');
    if (comma) {
        snprintf(spelling->text, sizeof spelling->text, "%.*s.%s", (int)(comma - label.text),
                 label.text, comma + 1);
        label.text = spelling->text;
    }
    return label;
}

const char *numbered_column(Arena *arena, int column) {
    return arena_format(arena, "column%d", column + 1);
}

const char **numbered_columns(Arena *arena, int count) {
    const char **names = ARENA_NEW(arena, const char *, count);
    for (int i = 0; i < count; i++)
        names[i] = numbered_column(arena, i);
    return names;
}

const char **reader_column_names(Reader *reader) {
    return reader->names ? reader->names : numbered_columns(&reader->arena, reader->columns);
}

bool fail_not_number(Error *error, const Reader *reader, int column, const char *name) {
    CellSpelling spelling;
    const char *text = reader_text(reader, column, &spelling);
    double value = reader_number(reader, column);
    if (!isnan(value)) {
        fail_in_cell(error, reader, column, name, "holds `%.80s`, which is too large", text);
        return with_hint(error, "a number's size must stay within %g", MAGNITUDE_LIMIT);
    }
    if (reader->takes_points_too && may_group_thousands(text)) {
        fail_in_cell(error, reader, column, name,
                     "holds `%s`, whose point may mark thousands or decimals", text);
        return with_hint(error, "delete the points if they mark thousands, and else write decimal "
                                "commas, or commas between the columns");
    }
    fail_in_cell(error, reader, column, name, "holds `%.80s`, which is not a number", text);
    bool has_commas = reader->decimal_mark == ',' && !reader->takes_points_too;
    if (strpbrk(text, "0123456789") && *text != '#')
        return with_hint(error,
                         "write numbers with a decimal %s, and no thousands separator or unit",
                         has_commas ? "comma, as the rest of this file does" : "point");
    if (reader->names && strcmp(text, reader->names[column]) == 0)
        return with_hint(error, "delete this row if it repeats the header");
    if (reader->rows == 1 && reader->names)
        return with_hint(error, "correct it, or delete this row if it gives units; a column of "
                                "text must be declared as a category");
    return with_hint(error, "correct it, or write NA if it is missing; a column of text must be "
                            "declared as a category");
}

bool fail_summary_row(Error *error, const Reader *reader) {
    fail_at(error, reader->source.path, reader->line,
            "the last row looks like a total or an average, not data");
    return with_hint(error, "delete it; if it is data, move it up");
}

bool fail_in_cell(Error *error, const Reader *reader, int column, const char *name,
                  const char *format, ...) {
    Arena arena = {};
    va_list arguments;
    va_start(arguments, format);
    const char *fault = arena_vformat(&arena, format, arguments);
    va_end(arguments);
    const char *place = arena_format(&arena, "column %d", column + 1);
    if (name && strcmp(name, numbered_column(&arena, column)) != 0)
        place = arena_format(&arena, "%s (`%.200s`)", place, name);
    if (reader->format->is_array)
        place = arena_format(&arena, "row %zu, %s", reader->rows, place);
    // FANN's targets are on the last line of their row.
    bool is_last = column >= reader->columns - reader->own_targets;
    fail_at(error, reader->source.path, is_last ? reader->source.line : reader->line, "%s %s",
            place, fault);
    arena_free(&arena);
    return false;
}
