#include "runtime/support/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

constexpr int FIRST_CHUNK_BYTES = 1 << 10;
constexpr int CHUNK_BYTES = 64 << 10;
constexpr int HUGE_PAGE_BYTES = 2 << 20;
constexpr int HUGE_PAGE_WORTH_BYTES = 256 << 10;

struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t used, capacity;
    max_align_t bytes[];
};

void out_of_memory(void) {
    fputs("error: out of memory\n", stderr);
    exit(1);
}

static size_t bytes_for(size_t count, size_t size) {
    if (size != 0 && count > (size_t)PTRDIFF_MAX / 2 / size)
        out_of_memory();
    return count * size == 0 ? 1 : count * size;
}

static size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) / unit * unit; }

void *allocate(size_t count, size_t size) {
    void *block = calloc(1, bytes_for(count, size));
    if (!block)
        out_of_memory();
    return block;
}

void *reallocate(void *block, size_t count, size_t size) {
    void *moved = realloc(block, bytes_for(count, size));
    if (!moved)
        out_of_memory();
    return moved;
}

// Linux aligns a mapping to a huge page only if its length is a whole number of them.
static size_t mapped_bytes(size_t bytes) {
    return bytes < HUGE_PAGE_WORTH_BYTES ? bytes + 1 : round_up(bytes, HUGE_PAGE_BYTES);
}

void *allocate_pages(size_t bytes) {
    size_t length = mapped_bytes(bytes_for(bytes, 1));
    void *pages = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        out_of_memory();
    madvise(pages, length, MADV_HUGEPAGE);
    return pages;
}

void free_pages(void *pages, size_t bytes) {
    if (pages)
        munmap(pages, mapped_bytes(bytes_for(bytes, 1)));
}

void *arena_allocate(Arena *arena, size_t count, size_t size) {
    size_t bytes = round_up(bytes_for(count, size), alignof(max_align_t));
    struct ArenaChunk *chunk = arena->chunk;
    if (!chunk || chunk->capacity - chunk->used < bytes) {
        size_t least = chunk ? CHUNK_BYTES : FIRST_CHUNK_BYTES; // many arenas hold next to nothing
        size_t capacity = bytes > least ? bytes : least;
        chunk = allocate(1, sizeof *chunk + capacity);
        chunk->previous = arena->chunk;
        chunk->capacity = capacity;
        arena->chunk = chunk;
    }
    void *block = (char *)chunk->bytes + chunk->used;
    chunk->used += bytes;
    return block;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_allocate(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *arena_text(Arena *arena, const char *text, size_t length) {
    char *copy = arena_allocate(arena, length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments) {
    char *formatted = nullptr;
    int length = vasprintf(&formatted, format, arguments);
    if (length < 0)
        out_of_memory();
    char *text = arena_text(arena, formatted, (size_t)length);
    free(formatted);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

// The capacity is implied: it is the count rounded up to a power of two.
void *arena_make_room(Arena *arena, void *items, size_t count, size_t size) {
    if (count & (count - 1))
        return items;
    void *larger = arena_allocate(arena, count ? 2 * count : 1, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void arena_free(Arena *arena) {
    while (arena->chunk) {
        struct ArenaChunk *previous = arena->chunk->previous;
        free(arena->chunk);
        arena->chunk = previous;
    }
}
