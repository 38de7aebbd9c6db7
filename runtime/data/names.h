// Finding a file's columns by their names.
#ifndef RUNTIME_DATA_NAMES_H
#define RUNTIME_DATA_NAMES_H

#include "runtime/support/error.h"

typedef struct {
    const char *path; // for messages
    const char *const *names;
    int count;
} ColumnNames;

// Sets places[i] to the column called wanted[i], or to -1. Letter case, and a blank for an
// underscore, are ignored where that leaves no doubt, and no column is given out twice.
void find_columns(ColumnNames file, const char *const *wanted, int count, int *places);

// Says that the file has no such column, and which is nearest.
bool fail_no_column(Error *error, ColumnNames file, const char *name, const char *purpose);

// Reads an option's list of names and 1-based numbers, such as "id,3". Null is an empty list.
bool pick_columns(Arena *arena, ColumnNames file, const char *option, const char *list,
                  int **places, int *count, Error *error);

#endif
