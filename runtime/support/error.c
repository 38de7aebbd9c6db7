#include "runtime/support/error.h"

#include "runtime/support/terminal.h"

#include <stdio.h>

#define FORMAT_INTO(field, format)                                                                 \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        vsnprintf(field, sizeof(field), format, arguments);                                        \
        va_end(arguments);                                                                         \
    } while (0)

bool fail(Error *error, const char *format, ...) {
    *error = (Error){};
    FORMAT_INTO(error->message, format);
    return false;
}

bool fail_at(Error *error, const char *path, size_t line, const char *format, ...) {
    *error = (Error){};
    if (line)
        snprintf(error->place, sizeof error->place, "%s:%zu", path, line);
    else
        snprintf(error->place, sizeof error->place, "%s", path);
    FORMAT_INTO(error->message, format);
    return false;
}

bool fail_usage(Error *error, const char *format, ...) {
    *error = (Error){.wrong_usage = true};
    FORMAT_INTO(error->message, format);
    return false;
}

bool with_hint(Error *error, const char *format, ...) {
    FORMAT_INTO(error->hint, format);
    return false;
}

int error_report(const Error *error) {
    Palette palette = palette_for(stderr);
    if (error->place[0])
        fprintf(stderr, "%s%s:%s ", palette.bold, error->place, palette.plain);
    if (error->message[0])
        fprintf(stderr, "%serror:%s %s\n", palette.red, palette.plain, error->message);
    if (error->hint[0])
        fprintf(stderr, "  %shint:%s %s\n", palette.green, palette.plain, error->hint);
    return error->wrong_usage ? 2 : 1;
}
