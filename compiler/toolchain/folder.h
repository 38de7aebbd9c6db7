// Folders, and the sources that bakeprop writes into them.
#ifndef COMPILER_TOOLCHAIN_FOLDER_H
#define COMPILER_TOOLCHAIN_FOLDER_H

#include "runtime/support/error.h"

#include <sys/types.h>

// With any parents that are missing.
bool make_folders(Arena *arena, const char *path, mode_t mode, Error *error);
// A private one inside `parent`, or inside TMPDIR if that is null.
const char *make_temporary_folder(Arena *arena, const char *parent, Error *error);
void remove_folder(const char *path);

// These two heed only the files directly inside.
size_t folder_bytes(const char *path);
bool sync_folder(const char *path);

// Writes a file that can be made again, so without waiting for the disk.
bool write_source(const char *path, const char *text, Error *error);
// Writes the embedded files whose paths start with `prefix` under a folder.
bool write_embedded(Arena *arena, const char *folder, const char *prefix, Error *error);

typedef struct {
    const char *name, *text; // the text's first line says "by bakeprop"
} GeneratedFile;

// Makes the folder and writes the files. Refuses to replace a file that bakeprop did not write.
bool write_generated(Arena *arena, const char *folder, const GeneratedFile *files, int count,
                     Error *error);

#endif
