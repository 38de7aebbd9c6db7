// The bytes of a file or of standard input, gzipped or not, through a buffer.
#ifndef RUNTIME_DATA_SOURCE_H
#define RUNTIME_DATA_SOURCE_H

#include "runtime/support/error.h"

#include <iconv.h>
#include <stdint.h>
#include <zlib.h>

typedef enum { READ_FAILED, READ_END, READ_OK } ReadStatus;

typedef struct {
    char *bytes; // bytes[start] up to bytes[end] are unread, and a NUL follows them
    size_t start, end, capacity;
    bool ended; // whether the file has no more
} Window;

typedef struct {
    const char *path; // as messages name it
    Window window;
    size_t line; // the number of the line that was read last

    gzFile file;
    int descriptor;
    uint64_t file_bytes; // 0 unless it is a regular file
    uint64_t delivered;  // bytes so far, decompressed

    const char *encoding; // null for UTF-8
    iconv_t converter, validator;
    Window unconverted;
} Source;

// A source that failed to open must still be closed.
bool source_open(Source *source, const char *path, Error *error);
void source_close(Source *source);

// From here on the bytes are converted from this encoding to UTF-8.
bool source_convert(Source *source, const char *encoding, Error *error);

// Buffers `wanted` unread bytes, or all that are left. Earlier pointers into the buffer lapse.
bool source_fill(Source *source, size_t wanted, Error *error);

static inline char *source_bytes(const Source *source) {
    return source->window.bytes + source->window.start;
}

static inline size_t source_available(const Source *source) {
    return source->window.end - source->window.start;
}

// Whether it is an uncompressed regular file, which can be mapped.
bool source_is_plain_file(const Source *source);

// The most bytes that it can yield in all: exact for a plain file.
uint64_t source_size_bound(const Source *source);

#endif
