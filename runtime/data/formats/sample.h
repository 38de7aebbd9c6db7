// The first rows of delimited text, and what they show of how it is written.
#ifndef RUNTIME_DATA_FORMATS_SAMPLE_H
#define RUNTIME_DATA_FORMATS_SAMPLE_H

#include "runtime/data/reader.h"

typedef struct {
    char **cells;
    int count, filled_count; // with and without the empty cells at the end
    size_t line;
} SampleRow;

typedef struct {
    char separator;
    SampleRow *rows;
    int row_count;
    int usual_count;   // of cells in a row
    int preamble_rows; // comments above rows[0]
} Sample;

// Splits the buffered lines at the separator that suits them best. It reads nothing.
Sample sample_table(Arena *arena, const Source *source);

// Whether numbers have a decimal point or a decimal comma; 0 if none shows which.
char sample_decimal_mark(const Sample *sample);

// NaN unless it is a number with either mark.
double number_in_any_style(const char *text);

typedef enum { FIRST_ROW_DATA, FIRST_ROW_HEADER, FIRST_ROW_UNCLEAR } FirstRow;

// `schema` may be null.
FirstRow judge_first_row(Arena *arena, const Sample *sample, const Schema *schema);

#endif
