// C text, a line at a time. The writer indents by the braces that it sees, and folds long lines.
#ifndef COMPILER_EMIT_WRITER_H
#define COMPILER_EMIT_WRITER_H

#include "runtime/support/memory.h"

typedef struct {
    Arena *arena;
    char *text; // null until something is written
    size_t length, capacity;
    int depth;
} Writer;

[[gnu::format(printf, 2, 3)]] void line(Writer *writer, const char *format, ...);
void blank_line(Writer *writer);
// Anything may be in the text: nothing in it can end the comment.
[[gnu::format(printf, 2, 3)]] void comment(Writer *writer, const char *format, ...);
void verbatim(Writer *writer, const char *text);

#define FORMAT(writer, ...) arena_format((writer)->arena, __VA_ARGS__)

// Literals that give back exactly the value. They live in the writer's arena.
const char *c_string(Writer *writer, const char *text);
const char *c_float(Writer *writer, double value);
const char *c_double(Writer *writer, double value);
static inline const char *c_bool(bool value) { return value ? "true" : "false"; }

// The comma-separated list with one more item.
const char *listed(Writer *writer, const char *list, const char *item);

#endif
