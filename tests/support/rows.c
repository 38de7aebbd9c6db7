#include "tests/support/rows.h"

#include "compiler/front/front.h"

#include <zlib.h>

Signature signature_of(const char *description) {
    Description text = {"test.nn", description, strlen(description), true, nullptr};
    Network *network = read_network(&test_arena, &text, stderr);
    cr_assert(network != nullptr);
    return network->blueprint.signature;
}

static const char *fault_text(const Error *error) {
    return arena_format(&test_arena, "%s: %s; %s", error->place, error->message, error->hint);
}

static const char *append_row(const char *text, const float *row, size_t stride) {
    for (size_t i = 0; i + 1 < stride; i++)
        text = arena_format(&test_arena, "%s%s%.5g", text,
                            i       ? " "
                            : *text ? "; "
                                    : "",
                            row[i] + 0.0);
    return text;
}

static const char *serve(Dataset *dataset, const Schema *schema, Error *error) {
    bool ready = dataset && dataset_prepare(dataset, schema, true, error);
    const char *text = ready ? "" : fault_text(error);
    for (uint32_t row = 0; ready && row < dataset_rows(dataset); row++) {
        Batch batch = dataset_batch(dataset);
        float *staged = ARENA_NEW(&test_arena, float, batch.stride);
        dataset_stage(dataset, &row, 1, staged);
        text =
            append_row(text, batch.data ? batch.data + row * batch.stride : staged, batch.stride);
    }
    dataset_free(dataset);
    return text;
}

const char *learnt_rows(DataRequest request, const Signature *signature, Schema *schema) {
    Error error;
    Dataset *dataset = dataset_learn(&test_arena, &request, signature, schema, &error);
    if (dataset) {
        uint32_t *rows = ARENA_NEW(&test_arena, uint32_t, dataset_rows(dataset));
        for (uint32_t i = 0; i < dataset_rows(dataset); i++)
            rows[i] = i;
        dataset_fit(&test_arena, dataset, rows, dataset_rows(dataset), schema);
    }
    return serve(dataset, schema, &error);
}

const char *loaded_rows(DataRequest request, const Signature *signature, const Schema *schema) {
    Error error;
    return serve(dataset_load(&request, signature, schema, &error), schema, &error);
}

const char *predicted_rows(DataRequest request, const Signature *signature, const Schema *schema) {
    Error error;
    RowStream *stream = row_stream_open(&request, signature, schema, false, nullptr, &error);
    const char *text = "";
    Batch batch = {};
    bool read = stream;
    while (read && (read = row_stream_next(stream, 2, &batch, &error)) && batch.rows > 0)
        for (int i = 0; i < batch.rows; i++)
            text = append_row(text, batch.data + batch.order[i] * batch.stride, batch.stride);
    row_stream_close(stream);
    return read ? text : fault_text(&error);
}

DataRequest file_of(const char *text) {
    write_text("data", text);
    return (DataRequest){.path = "data"};
}

void write_npy(const char *path, const char *type, bool column_major, const char *shape,
               const void *elements, size_t bytes) {
    constexpr int HEADER_LENGTH = 118;
    FILE *file = open_file(path, "wb");
    const char *header =
        arena_format(&test_arena, "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }", type,
                     column_major ? "True" : "False", shape);
    fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, HEADER_LENGTH, 0, HEADER_LENGTH - 1, header);
    fwrite(elements, 1, bytes, file);
    fclose(file);
}

void gzip_file(const char *path) {
    size_t length = 0;
    const char *bytes = read_bytes(path, &length);
    gzFile file = gzopen(path, "wb");
    gzwrite(file, bytes, (unsigned)length);
    cr_assert(eq(int, gzclose(file), Z_OK));
}
