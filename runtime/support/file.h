// Whole files, read at once or replaced at once.
#ifndef RUNTIME_SUPPORT_FILE_H
#define RUNTIME_SUPPORT_FILE_H

#include "runtime/support/error.h"

#include <stdio.h>

typedef struct {
    char *bytes; // followed by a NUL
    size_t length;
} Contents;

// "-" is standard input. A file of more than `limit` bytes is refused.
bool file_read(Arena *arena, const char *path, size_t limit, Contents *contents, Error *error);

// Checks ahead of long work that `path` can be written: its folder exists, and it is no folder.
bool file_check_writable(const char *path, Error *error);

// A file that takes the place of `path` only once it is whole and on the disk.
typedef struct {
    FILE *stream;
    const char *path;
    char *destination, *temporary;
} NewFile;

bool new_file_open(NewFile *file, const char *path, bool executable, Error *error);
// Reports any earlier write that failed, and then leaves `path` as it was.
bool new_file_commit(NewFile *file, Error *error);
void new_file_discard(NewFile *file);

bool file_write(const char *path, const void *bytes, size_t length, Error *error);

#endif
