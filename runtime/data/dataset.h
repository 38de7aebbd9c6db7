// Files of any format as rows that a network can take.
#ifndef RUNTIME_DATA_DATASET_H
#define RUNTIME_DATA_DATASET_H

#include "runtime/data/schema.h"
#include "runtime/step.h"

typedef struct {
    const char *path;   // "-" is standard input
    const char *labels; // or null
    const char *encoding;
    bool header, no_header, fill;
} DataRequest;

typedef struct Dataset Dataset;

// Reads a training file, and learns the schema's task, columns and classes from it.
Dataset *dataset_learn(Arena *arena, const DataRequest *request, const Signature *signature,
                       Schema *schema, Error *error);
// Reads a file with targets by a schema that is already known, scaling and all.
Dataset *dataset_load(const DataRequest *request, const Signature *signature, const Schema *schema,
                      Error *error);
void dataset_free(Dataset *dataset);

// Fits the schema's scaling and means to these rows, in double precision.
void dataset_fit(Arena *arena, const Dataset *dataset, const uint32_t *rows, size_t count,
                 Schema *schema);
// Scales and fills by the schema. Once, before any row is served. For a network that is to learn
// from them, `check_range` refuses targets that its last activation cannot reach.
bool dataset_prepare(Dataset *dataset, const Schema *schema, bool check_range, Error *error);
// Gives each row the weight of its class.
void dataset_weigh(Dataset *dataset, const float *class_weights);

size_t dataset_rows(const Dataset *dataset);
size_t dataset_skipped_rows(const Dataset *dataset); // for lack of a target
int dataset_class(const Dataset *dataset, size_t row);
uint32_t dataset_checksum(const Dataset *dataset);
// How many neighbouring rows a shuffle should keep near each other, so that a disk can serve them;
// 0 if the data is in memory. It depends on the file alone, never on the machine.
size_t dataset_block_rows(const Dataset *dataset);

// A Batch with `stride` and `target_form` set. Its `data` is every row, or null if rows are kept
// in another form, such as bytes or a mapped file, and have to be staged.
Batch dataset_batch(const Dataset *dataset);
// Writes these rows one after another, as a Batch holds them. Safe to call from several threads.
void dataset_stage(const Dataset *dataset, const uint32_t *rows, int count, float *staged);

// A file read a few rows at a time, in constant memory.
typedef struct RowStream RowStream;

// Without `targets`, no target is read and no row is skipped. `keep` lists columns whose text is
// wanted, as --keep does, or is null.
RowStream *row_stream_open(const DataRequest *request, const Signature *signature,
                           const Schema *schema, bool targets, const char *keep, Error *error);
// Sets the batch's data, stride, target_form, order and rows: up to `most`, and 0 at the end.
bool row_stream_next(RowStream *stream, int most, Batch *batch, Error *error);
int row_stream_kept_count(const RowStream *stream);
const char *row_stream_kept_name(const RowStream *stream, int column);
const char *row_stream_kept_text(const RowStream *stream, int row, int column); // in the last batch
size_t row_stream_skipped_rows(const RowStream *stream);
void row_stream_close(RowStream *stream);

#endif
