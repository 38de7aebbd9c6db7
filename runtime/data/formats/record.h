// One row of delimited text, split into cells with no quotes or blanks around them.
#ifndef RUNTIME_DATA_FORMATS_RECORD_H
#define RUNTIME_DATA_FORMATS_RECORD_H

#include "runtime/data/lines.h"

#include <csv.h>

// `(Record){.separator = ','}` is ready for use. Its cells last until the next read.
typedef struct {
    bool is_one_column; // then "" is a row with a gap, as CSV writers put it, and not an empty row
    char separator;     // ' ' stands for runs of blanks
    char **cells;
    int count, capacity;
    size_t line; // where it starts

    // For a record with quotes: its cells one after another, each with its NUL.
    struct csv_parser parser;
    char *text;
    size_t text_length, text_capacity;
    bool has_parser, is_complete;
} Record;

// Passes over rows in which every cell is empty, but see `is_one_column`.
ReadStatus read_record(Source *source, Record *record, Error *error);
void record_free(Record *record);

// The count, less the empty cells at the end.
int record_filled_count(const Record *record);

#endif
