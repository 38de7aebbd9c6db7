#include "runtime/data/source.h"

#include "runtime/data/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int READ_BYTES = 256 << 10;
constexpr int ZLIB_BUFFER_BYTES = 64 << 10;
constexpr int LONGEST_CHARACTER = 16;

bool source_open(Source *source, const char *path, Error *error) {
    bool piped = strcmp(path, "-") == 0;
    *source = (Source){.path = piped ? "<stdin>" : path};
    source->descriptor = piped ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (source->descriptor < 0)
        return fail_at(error, source->path, 0, "cannot open it: %s", strerror(errno));
    struct stat status;
    if (fstat(source->descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        lseek(source->descriptor, 0, SEEK_CUR) == 0)
        source->file_bytes = (uint64_t)status.st_size;
    source->file = gzdopen(source->descriptor, "rb");
    if (!source->file)
        out_of_memory();
    gzbuffer(source->file, ZLIB_BUFFER_BYTES);
    return source_fill(source, READ_BYTES / 2, error);
}

void source_close(Source *source) {
    if (source->file)
        gzclose(source->file);
    if (source->encoding)
        iconv_close(source->converter);
    if (source->validator)
        iconv_close(source->validator);
    free(source->window.bytes);
    free(source->unconverted.bytes);
    *source = (Source){};
}

bool source_is_plain_file(const Source *source) {
    return source->file_bytes > 0 && gzdirect(source->file);
}

uint64_t source_size_bound(const Source *source) {
    if (gzdirect(source->file))
        return source->file_bytes ? source->file_bytes : UINT64_MAX;
    uint64_t by_ratio = GZIP_FREE_BYTES + GZIP_RATIO_LIMIT * source->file_bytes;
    return source->file_bytes && by_ratio < GZIP_BYTES_LIMIT ? by_ratio : GZIP_BYTES_LIMIT;
}

// Moves the unread bytes to the front, with room for `more` after them.
static void make_room(Window *window, size_t more) {
    size_t unread = window->end - window->start;
    if (window->start)
        memmove(window->bytes, window->bytes + window->start, unread);
    window->start = 0;
    window->end = unread;
    if (window->capacity <= unread + more) {
        window->capacity = unread + unread / 2 + more + 1;
        window->bytes = reallocate(window->bytes, window->capacity, 1);
    }
}

static bool read_more(Source *source, Window *window, Error *error) {
    make_room(window, READ_BYTES);
    int count = gzread(source->file, window->bytes + window->end, READ_BYTES);
    int cause = errno, status = Z_OK;
    gzerror(source->file, &status);
    if (status == Z_ERRNO)
        return fail_at(error, source->path, 0, "cannot read it: %s", strerror(cause));
    if (status == Z_BUF_ERROR)
        return fail_at(error, source->path, 0, "its gzip stream is cut short");
    if (status != Z_OK || count < 0)
        return fail_at(error, source->path, 0, "its gzip stream is damaged");
    window->end += (size_t)count;
    window->ended = count < READ_BYTES;
    source->delivered += (size_t)count;
    if (gzdirect(source->file) || source->delivered <= source_size_bound(source))
        return true;
    fail_at(error, source->path, 0, "it expands to more than the limit of %ju bytes",
            (uintmax_t)source_size_bound(source));
    return with_hint(error, "decompress it first");
}

// Bytes that do not convert end the text with 0xFF, which is refused later with its line.
static bool convert_more(Source *source, Error *error) {
    Window *from = &source->unconverted, *to = &source->window;
    if (from->end - from->start < LONGEST_CHARACTER && !from->ended &&
        !read_more(source, from, error))
        return false;
    make_room(to, READ_BYTES + 1);
    char *in = from->bytes + from->start, *out = to->bytes + to->end;
    size_t in_left = from->end - from->start, out_left = READ_BYTES;
    bool stopped = iconv(source->converter, &in, &in_left, &out, &out_left) == (size_t)-1;
    bool invalid = stopped && (errno == EILSEQ || (errno == EINVAL && from->ended));
    if (invalid)
        *out++ = (char)0xFF;
    from->start = from->end - in_left;
    to->end = (size_t)(out - to->bytes);
    to->ended = invalid || (from->ended && in_left == 0);
    return true;
}

bool source_fill(Source *source, size_t wanted, Error *error) {
    Window *window = &source->window;
    while (source_available(source) < wanted && !window->ended) {
        if (!(source->encoding ? convert_more(source, error) : read_more(source, window, error)))
            return false;
        window->bytes[window->end] = '\0';
    }
    return true;
}

bool source_convert(Source *source, const char *encoding, Error *error) {
    source->converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)source->converter == -1) {
        fail_usage(error, "`%s` is not a known encoding", encoding);
        return with_hint(error, "`iconv --list` names them");
    }
    source->encoding = encoding;
    source->unconverted = source->window;
    source->window = (Window){};
    return source_fill(source, 1, error);
}
