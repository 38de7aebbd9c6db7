// A file of any format as rows of cells. The format is found from the content.
#ifndef RUNTIME_DATA_READER_H
#define RUNTIME_DATA_READER_H

#include "runtime/data/dataset.h"
#include "runtime/data/elements.h"
#include "runtime/data/labels.h"
#include "runtime/data/limits.h"
#include "runtime/data/source.h"

// What is known of a file before it is opened.
typedef struct {
    const DataRequest *request;
    const Schema *schema; // its names and labels help to tell a header from a row; or null
    int sparse_width;     // the features in a libsvm row; with 0, only its label is read
    bool is_labels;       // whether to open the request's labels instead of its data
} Expectation;

typedef struct {
    ElementType type;
    size_t rows;
    int rank; // of one row
    size_t shape[ARRAY_RANK_LIMIT];
    bool column_major;
    size_t header_bytes, row_bytes;
} ArrayLayout;

typedef struct Reader {
    const struct Format *format;
    void *state; // the format's own
    Arena arena;
    Source source;

    int columns;
    int spare_columns;  // empty ones after those: trailing separators, or gaps
    const char **names; // null if there is no header
    int own_targets;    // how many of the last columns the format itself marks as targets
    int widest_row;     // libsvm: the features that the rows so far have needed
    bool counts_from_zero;
    char decimal_mark;
    bool takes_points_too; // where they cannot group thousands: the file has not shown its mark
    ArrayLayout array;

    size_t rows, line;   // how many have been read, and where the last one starts
    char **cells;        // a text format's row
    const uint8_t *data; // an array's row
} Reader;

typedef struct Format {
    const char *name;
    bool is_array;
    bool (*recognises)(const Source *source);
    bool (*open)(Reader *reader, const Expectation *expected, Error *error);
    ReadStatus (*next)(Reader *reader, Error *error);
    void (*close)(Reader *reader); // or null
} Format;

extern const Format IDX_FORMAT, NPY_FORMAT, FANN_FORMAT, LIBSVM_FORMAT, DELIMITED_FORMAT;

// What the first input is called in a model that learnt from libsvm indices that start at 0.
#define FEATURE_ZERO "feature0"

Reader *reader_open(const Expectation *expected, Error *error);
void reader_close(Reader *reader);

// Moves to the next row, and to the one in `labels`, which may be null and must be as long.
ReadStatus reader_next(Reader *reader, Reader *labels, Error *error);

// NaN unless the cell holds a number.
double reader_number(const Reader *reader, int column);

typedef struct {
    char text[64];
} CellSpelling;

// The cell as it is written. An array's number is spelled into `spelling`.
const char *reader_text(const Reader *reader, int column, CellSpelling *spelling);
// The same with its value, and with a point for a decimal comma.
Label reader_label(const Reader *reader, int column, CellSpelling *spelling);

// "column1" for column 0.
const char *numbered_column(Arena *arena, int column);
const char **numbered_columns(Arena *arena, int count);
// From the header, or else numbered.
const char **reader_column_names(Reader *reader);

// A fault in a cell of the current row: the format goes on from "column 3 (`age`) ". The name may
// be null.
[[gnu::format(printf, 5, 6)]] bool fail_in_cell(Error *error, const Reader *reader, int column,
                                                const char *name, const char *format, ...);
// The cell holds text, or a number past MAGNITUDE_LIMIT.
bool fail_not_number(Error *error, const Reader *reader, int column, const char *name);
// The last row sums up the others.
bool fail_summary_row(Error *error, const Reader *reader);

#endif
