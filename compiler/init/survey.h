// One pass over a data file, to see what each column holds.
#ifndef COMPILER_INIT_SURVEY_H
#define COMPILER_INIT_SURVEY_H

#include "runtime/data/reader.h"
#include "runtime/options.h"

typedef enum { KIND_UNDECIDED, KIND_NUMBER, KIND_CATEGORY, KIND_LEFT_OUT } ColumnKind;

typedef struct {
    const char *name;
    const Reader *reader;
    int place;
    bool is_target;
    ColumnKind told; // by an option

    size_t numbers, texts, gaps;
    size_t dressed_numbers; // texts such as "1,200", "$5" or "12 kg"
    size_t dates;           // the count stops once the texts are plainly not dates
    const char *first_unit; // what follows the digits of the first text that starts with one
    const Error *first_text;
    double low, high, last, sum;
    bool has_fractions, has_non_binary;

    // The distinct values and their counts, up to a limit.
    Labels values;
    size_t *counts, counted;
    int most_values;
    bool has_more_values, varies_in_case;

    // What `guess_columns` makes of it.
    ColumnKind kind;
    const char *reason; // or null
} Profile;

typedef struct {
    Reader *data, *labels;
    // Images and libsvm's features are numbers by their nature, and get no profile.
    Profile *columns;
    int column_count, target_count;
    bool has_input_profiles;
    size_t rows;          // with every target
    size_t distributions; // those whose targets are probabilities that sum to 1
} Survey;

// A survey that failed must still be closed.
bool survey_file(Arena *arena, Survey *survey, const Options *options, Error *error);
void survey_close(Survey *survey);

#endif
