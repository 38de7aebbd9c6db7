#include "runtime/data/lines.h"

#include "runtime/data/limits.h"

#include <errno.h>
#include <string.h>

constexpr int SAMPLE_BYTES = 128 << 10;
constexpr int SAMPLE_LINES = 16;

static const char BOM[] = "\xEF\xBB\xBF";

static bool has_lines(const char *text, int wanted) {
    for (; wanted > 0; wanted--) {
        text += strcspn(text, "\r\n");
        if (!*text)
            return false;
        text += strspn(text, "\r\n");
    }
    return true;
}

bool lines_start(Source *source, const char *encoding, Error *error) {
    if (encoding && !source_convert(source, encoding, error))
        return false;
    for (size_t wanted = SAMPLE_BYTES; wanted <= LINE_BYTES_LIMIT; wanted *= 2) {
        if (!source_fill(source, wanted, error))
            return false;
        if (source->window.ended || has_lines(source_bytes(source), SAMPLE_LINES) ||
            strlen(source_bytes(source)) < source_available(source))
            break;
    }
    while (strncmp(source_bytes(source), BOM, strlen(BOM)) == 0)
        source->window.start += strlen(BOM);
    return true;
}

Source sample_lines(const Source *source) {
    const char *text = source_bytes(source);
    size_t length = source_available(source);
    while (!source->window.ended && length > 0 && !strchr("\r\n", text[length - 1]))
        length--;
    char *copy = memcpy(allocate(length + 1, 1), text, length);
    return (Source){.path = source->path,
                    .line = source->line,
                    .window = {.bytes = copy, .end = length, .ended = true}};
}

static bool is_ascii(const char *text, size_t length) {
    unsigned char bits = 0;
#pragma omp simd reduction(| : bits)
    for (size_t i = 0; i < length; i++)
        bits |= (unsigned char)text[i];
    return bits < 0x80;
}

static bool is_utf8(Source *source, char *text, size_t length) {
    if (is_ascii(text, length))
        return true;
    if (!source->validator)
        source->validator = iconv_open("UTF-16LE", "UTF-8");
    while (length > 0) {
        char scratch[4096], *out = scratch;
        size_t room = sizeof scratch;
        if (iconv(source->validator, &text, &length, &out, &room) == (size_t)-1 && errno != E2BIG)
            return false;
    }
    return true;
}

static ReadStatus not_text(const Source *source, const char *why, Error *error) {
    fail_at(error, source->path, source->line, "this line is not %s text%s",
            source->encoding ? source->encoding : "UTF-8", why);
    with_hint(error, "name the file's encoding, as in --encoding UTF-16 or --encoding CP1252; save "
                     "a spreadsheet as CSV, and unzip an .npz to its .npy files");
    return READ_FAILED;
}

// Buffers a whole line, and the byte after its first CR or LF.
static bool buffer_line(Source *source, size_t *length, Error *error) {
    for (*length = 0;;) {
        *length += strcspn(source_bytes(source) + *length, "\r\n");
        if (*length > LINE_BYTES_LIMIT)
            return fail_at(error, source->path, source->line + 1,
                           "this line is longer than the limit of %d bytes", LINE_BYTES_LIMIT);
        if (*length + 2 <= source_available(source) || source->window.ended)
            return true;
        if (!source_fill(source, *length + 2, error))
            return false;
    }
}

ReadStatus read_line(Source *source, Line *line, Error *error) {
    size_t length = 0;
    if (!buffer_line(source, &length, error))
        return READ_FAILED;
    if (source_available(source) == 0)
        return READ_END;
    source->line++;
    char *text = source_bytes(source), *end = text + length;
    if (!*end && length < source_available(source))
        return not_text(source, ": it holds a NUL byte", error);
    if (!is_utf8(source, text, length))
        return not_text(source, "", error);
    *line = (Line){text, length, !*end ? "" : *end == '\n' ? "\n" : end[1] == '\n' ? "\r\n" : "\r"};
    source->window.start += length + strlen(line->ending);
    *end = '\0';
    return READ_OK;
}

char *next_word(char **rest) {
    char *word = *rest;
    while (is_blank(*word))
        word++;
    char *end = word;
    while (*end && !is_blank(*end))
        end++;
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return *word ? word : nullptr;
}

size_t count_words(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += !is_blank(text[0]) && (!text[1] || is_blank(text[1]));
    return count;
}
