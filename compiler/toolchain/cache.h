// What the C compiler has made, kept under $XDG_CACHE_HOME/bakeprop. An entry is a folder that
// holds its whole key, and appears by renaming: runs may share the cache, or be killed.
#ifndef COMPILER_TOOLCHAIN_CACHE_H
#define COMPILER_TOOLCHAIN_CACHE_H

#include "runtime/support/error.h"

typedef struct {
    const char *folder;
    bool is_temporary; // it could not be kept, as where there is no private cache
} CacheEntry;

bool cache_find(Arena *arena, const char *key, CacheEntry *entry);
// Finds the entry for a key, or has `make` fill a new one.
bool cache_obtain(Arena *arena, const char *key,
                  bool (*make)(const char *folder, void *context, Error *error), void *context,
                  CacheEntry *entry, Error *error);
void cache_release(const CacheEntry *entry);

#endif
