// A source as lines of UTF-8 text, with any line ending.
#ifndef RUNTIME_DATA_LINES_H
#define RUNTIME_DATA_LINES_H

#include "runtime/data/source.h"

// The text may be changed in place, and lasts until the source is read again.
typedef struct {
    char *text;
    size_t length;
    const char *ending;
} Line;

// Skips a BOM, and buffers enough of the text for a sample.
bool lines_start(Source *source, const char *encoding, Error *error);
ReadStatus read_line(Source *source, Line *line, Error *error);

// A source of its own over a copy of the whole lines that are buffered, for looking ahead.
Source sample_lines(const Source *source);

static inline bool is_blank(char c) { return c == ' ' || c == '\t'; }

// Cuts the next run of non-blanks out of a line, or returns null.
char *next_word(char **rest);
size_t count_words(const char *text);

#endif
