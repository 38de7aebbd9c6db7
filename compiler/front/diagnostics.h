// Errors in a description: gathered by every pass, then printed in the order of the text.
#ifndef COMPILER_FRONT_DIAGNOSTICS_H
#define COMPILER_FRONT_DIAGNOSTICS_H

#include "compiler/front/limits.h"
#include "runtime/support/memory.h"

#include <stdio.h>

typedef struct {
    int start, end; // byte offsets
} Span;

static inline Span span_over(Span first, Span last) { return (Span){first.start, last.end}; }

typedef struct {
    Span span;
    const char *message, *hint;
} Diagnostic;

typedef struct {
    Arena *arena;
    const char *path;
    const char *text; // with \n for every line end
    Diagnostic items[ERROR_LIMIT];
    int count; // may pass ERROR_LIMIT
} Diagnostics;

// Each returns false, so that `return report(...)` reads as one thought.
[[gnu::format(printf, 3, 4)]] bool report(Diagnostics *diagnostics, Span span, const char *format,
                                          ...);
// Says what to do about the last error, unless that has been said.
[[gnu::format(printf, 2, 3)]] bool hint(Diagnostics *diagnostics, const char *format, ...);

typedef struct {
    const char **items;
    int count;
} Words;

// The choice that `word` looks like a slip for, or null.
const char *likely_meaning(const char *word, Words choices);
// Hints "did you mean" for the last error, or else lists the choices if they are few.
bool suggest(Diagnostics *diagnostics, const char *word, Words choices);

void diagnostics_print(Diagnostics *diagnostics, FILE *stream);

#endif
