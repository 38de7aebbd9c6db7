// Allocation that never returns null: when memory runs out, the process says so and exits with
// status 1. Files are replaced by renaming, so that exit damages nothing.
#ifndef RUNTIME_SUPPORT_MEMORY_H
#define RUNTIME_SUPPORT_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

[[noreturn]] void out_of_memory(void);

// Zeroed, and released with free().
[[gnu::returns_nonnull]] void *allocate(size_t count, size_t size);
[[gnu::returns_nonnull]] void *reallocate(void *block, size_t count, size_t size);

// Zeroed, page-aligned, and on huge pages where the system has them. For weights and data sets.
[[gnu::returns_nonnull]] void *allocate_pages(size_t bytes);
void free_pages(void *pages, size_t bytes);

// Blocks that are released together. `Arena arena = {}` is an empty one.
typedef struct {
    struct ArenaChunk *chunk;
} Arena;

[[gnu::returns_nonnull]] void *arena_allocate(Arena *arena, size_t count, size_t size);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size);
char *arena_text(Arena *arena, const char *text, size_t length);
[[gnu::format(printf, 2, 3)]] char *arena_format(Arena *arena, const char *format, ...);
[[gnu::format(printf, 2, 0)]] char *arena_vformat(Arena *arena, const char *format,
                                                  va_list arguments);
void arena_free(Arena *arena);

#define ARENA_NEW(arena, Type, count) ((Type *)arena_allocate(arena, count, sizeof(Type)))

// Appends to an array that started as null with a count of 0, and has only grown this way.
#define ARENA_PUSH(arena, items, count, ...)                                                       \
    do {                                                                                           \
        (items) = arena_make_room(arena, items, count, sizeof *(items));                           \
        (items)[count] = (__VA_ARGS__);                                                            \
        (count)++;                                                                                 \
    } while (0)
[[gnu::returns_nonnull]] void *arena_make_room(Arena *arena, void *items, size_t count,
                                               size_t size);

#endif
