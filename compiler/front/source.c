#include "compiler/front/source.h"

#include "compiler/front/utf8.h"

#include <string.h>

static bool starts_with(const char *bytes, size_t length, const char *mark) {
    return length >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

static char *with_plain_line_ends(Arena *arena, const char *bytes, size_t length) {
    char *text = arena_allocate(arena, length + 1, 1), *out = text;
    for (size_t i = 0; i < length; i++)
        if (bytes[i] != '\r')
            *out++ = bytes[i];
        else if (i + 1 == length || bytes[i + 1] != '\n')
            *out++ = '\n';
    return text;
}

// Reports the first bad byte of each line.
static void check_encoding(Diagnostics *diagnostics) {
    for (const char *at = diagnostics->text; *at;) {
        Character character = utf8_first(at);
        int offset = (int)(at - diagnostics->text);
        if (character.code == NOT_UTF8) {
            report(diagnostics, (Span){offset, offset + 1}, "byte 0x%02X is not UTF-8",
                   (unsigned char)*at);
            hint(diagnostics, "save the file as UTF-8");
        }
        at = character.code == NOT_UTF8 ? strchrnul(at, '\n') : at + character.bytes;
    }
}

bool take_source(Diagnostics *diagnostics, const char *bytes, size_t length) {
    static const char utf8_mark[] = "\xEF\xBB\xBF";
    diagnostics->text = "";
    if (length > DESCRIPTION_BYTES_LIMIT)
        return report(diagnostics, (Span){}, "a description may hold at most %d MiB",
                      DESCRIPTION_BYTES_LIMIT >> 20);
    if (starts_with(bytes, length, "\xFF\xFE") || starts_with(bytes, length, "\xFE\xFF")) {
        report(diagnostics, (Span){}, "this file is UTF-16");
        return hint(diagnostics, "save it as UTF-8");
    }
    size_t skipped = starts_with(bytes, length, utf8_mark) ? strlen(utf8_mark) : 0;
    diagnostics->text = with_plain_line_ends(diagnostics->arena, bytes + skipped, length - skipped);
    if (memchr(bytes, 0, length)) {
        int offset = (int)strlen(diagnostics->text);
        report(diagnostics, (Span){offset, offset}, "found a NUL byte, so this is not text");
        return hint(diagnostics, "a description is a text file in UTF-8");
    }
    check_encoding(diagnostics);
    return true;
}
