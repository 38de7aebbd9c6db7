// A RowStream is a small Dataset that is filled again for each batch.
#include "runtime/data/store.h"

#include <stdlib.h>
#include <string.h>

struct RowStream {
    Decoder decoder;
    const Schema *schema;
    Dataset *dataset;
    int capacity;
    uint32_t *order;
    float *staged;

    ColumnNames names;
    int *kept_places, kept_count;
    Arena batch_arena;
    const char **kept_texts; // by row, and then by kept column
};

static bool find_kept_columns(RowStream *stream, const char *keep, Error *error) {
    if (!keep)
        return true;
    Reader *data = stream->decoder.binding.data;
    stream->names = binding_column_names(&stream->decoder.binding);
    if (data->names)
        stream->names.names = data->names;
    return pick_columns(&stream->decoder.arena, stream->names, "--keep", keep, &stream->kept_places,
                        &stream->kept_count, error);
}

RowStream *row_stream_open(const DataRequest *request, const Signature *signature,
                           const Schema *schema, bool targets, const char *keep, Error *error) {
    RowStream *stream = allocate(1, sizeof *stream);
    stream->schema = schema;
    Purpose purpose = targets ? PURPOSE_SCORE : PURPOSE_PREDICT;
    if (decoder_open(&stream->decoder, request, signature, schema, purpose, error) &&
        find_kept_columns(stream, keep, error))
        stream->dataset = store_create(&stream->decoder, schema, false, error);
    if (stream->dataset)
        return stream;
    row_stream_close(stream);
    return nullptr;
}

static void make_room(RowStream *stream, int rows) {
    if (rows <= stream->capacity)
        return;
    stream->capacity = rows;
    stream->order = reallocate(stream->order, rows, sizeof *stream->order);
    for (int i = 0; i < rows; i++)
        stream->order[i] = (uint32_t)i;
    stream->staged = reallocate(stream->staged, rows * dataset_batch(stream->dataset).stride,
                                sizeof *stream->staged);
}

static void keep_texts(RowStream *stream, size_t row) {
    for (int i = 0; i < stream->kept_count; i++) {
        CellSpelling spelling;
        const char *text =
            reader_text(stream->decoder.binding.data, stream->kept_places[i], &spelling);
        stream->kept_texts[row * stream->kept_count + i] =
            arena_text(&stream->batch_arena, text, strlen(text));
    }
}

bool row_stream_next(RowStream *stream, int most, Batch *batch, Error *error) {
    Dataset *dataset = stream->dataset;
    make_room(stream, most);
    arena_free(&stream->batch_arena);
    stream->kept_texts =
        ARENA_NEW(&stream->batch_arena, const char *, (size_t)most * stream->kept_count);
    ReadStatus status = READ_OK;
    for (dataset->rows = 0; dataset->rows < (size_t)most &&
                            (status = decoder_next(&stream->decoder, error)) == READ_OK;) {
        keep_texts(stream, dataset->rows);
        store_append(dataset, &stream->decoder);
    }
    if (status == READ_FAILED)
        return false;
    store_rescale(dataset, stream->schema);
    Batch rows = dataset_batch(dataset);
    if (!rows.data)
        dataset_stage(dataset, stream->order, (int)dataset->rows, stream->staged);
    *batch = (Batch){.data = rows.data ? rows.data : stream->staged,
                     .stride = rows.stride,
                     .target_form = rows.target_form,
                     .order = stream->order,
                     .rows = (int)dataset->rows};
    return true;
}

int row_stream_kept_count(const RowStream *stream) { return stream->kept_count; }

const char *row_stream_kept_name(const RowStream *stream, int column) {
    return stream->names.names[stream->kept_places[column]];
}

const char *row_stream_kept_text(const RowStream *stream, int row, int column) {
    return stream->kept_texts[(size_t)row * stream->kept_count + column];
}

size_t row_stream_skipped_rows(const RowStream *stream) { return stream->decoder.skipped_rows; }

void row_stream_close(RowStream *stream) {
    if (!stream)
        return;
    dataset_free(stream->dataset);
    decoder_close(&stream->decoder);
    arena_free(&stream->batch_arena);
    free(stream->order);
    free(stream->staged);
    free(stream);
}
