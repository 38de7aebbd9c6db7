#include "runtime/data/formats/array.h"

#include <string.h>

static bool cut_short(const Reader *reader, uint64_t bytes, Error *error) {
    return fail_at(error, reader->source.path, 0,
                   "it is cut short: its header promises %zu rows, but it holds only %ju",
                   reader->array.rows, (uintmax_t)(bytes / reader->array.row_bytes));
}

static bool check_promise(const Reader *reader, Error *error) {
    const ArrayLayout *array = &reader->array;
    uint64_t most = source_size_bound(&reader->source) - array->header_bytes;
    if (array->rows <= most / array->row_bytes)
        return true;
    if (source_is_plain_file(&reader->source))
        return cut_short(reader, most, error);
    return fail_at(error, reader->source.path, 0,
                   "its header promises %zu rows of %zu bytes, more than it can hold", array->rows,
                   array->row_bytes);
}

bool array_start(Reader *reader, const uint64_t *sizes, int size_count, Error *error) {
    ArrayLayout *array = &reader->array;
    uint64_t columns = 1;
    for (int i = 1; i < size_count; i++) {
        if (sizes[i] == 0)
            return fail_at(error, reader->source.path, 0, "its rows are empty");
        if (sizes[i] > COLUMNS_LIMIT / columns)
            return fail_at(error, reader->source.path, 0,
                           "its rows have more than the limit of %d values", COLUMNS_LIMIT);
        columns *= sizes[i];
        array->shape[array->rank++] = sizes[i];
    }
    array->rows = sizes[0];
    array->row_bytes = columns * array->type.size;
    reader->columns = (int)columns;
    reader->source.window.start += array->header_bytes;
    return check_promise(reader, error);
}

// Reading to the very end is also what makes zlib compare its checksum.
static ReadStatus finish(Reader *reader, Error *error) {
    if (!source_fill(&reader->source, 1, error))
        return READ_FAILED;
    if (source_available(&reader->source) == 0)
        return READ_END;
    fail_at(error, reader->source.path, 0, "it goes on after the %zu rows that its header promises",
            reader->array.rows);
    return READ_FAILED;
}

// In a column-major array the first index runs fastest, and that is the row's.
static const uint8_t *gather_row(Reader *reader, const char *all) {
    const ArrayLayout *array = &reader->array;
    if (!reader->state)
        reader->state = arena_allocate(&reader->arena, array->row_bytes, 1);
    uint8_t *row = reader->state;
    for (size_t column = 0; column < (size_t)reader->columns; column++) {
        size_t place = 0, rest = column;
        for (int axis = array->rank - 1; axis >= 0; axis--) {
            place = place * array->shape[axis] + rest % array->shape[axis];
            rest /= array->shape[axis];
        }
        size_t size = array->type.size;
        memcpy(row + column * size, all + (place * array->rows + reader->rows) * size, size);
    }
    return row;
}

ReadStatus array_next(Reader *reader, Error *error) {
    const ArrayLayout *array = &reader->array;
    Source *source = &reader->source;
    if (reader->rows == array->rows)
        return finish(reader, error);
    size_t needed = array->row_bytes * (array->column_major ? array->rows : 1);
    if (!source_fill(source, needed, error))
        return READ_FAILED;
    if (source_available(source) < needed) {
        cut_short(reader, source->delivered - array->header_bytes, error);
        return READ_FAILED;
    }
    reader->data = array->column_major ? gather_row(reader, source_bytes(source))
                                       : (const uint8_t *)source_bytes(source);
    if (!array->column_major || reader->rows + 1 == array->rows)
        source->window.start += needed;
    return READ_OK;
}
