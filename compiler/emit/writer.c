#include "compiler/emit/writer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int LINE_WIDTH = 100;
constexpr int INDENT = 4;

static char *extend(Writer *writer, size_t length) {
    if (writer->length + length >= writer->capacity) {
        writer->capacity = 2 * (writer->length + length) + 256;
        char *larger = arena_allocate(writer->arena, writer->capacity, 1);
        writer->text = writer->length ? memcpy(larger, writer->text, writer->length) : larger;
    }
    writer->length += length;
    return writer->text + writer->length - length;
}

static void put_line(Writer *writer, size_t indent, const char *lead, const char *text,
                     size_t length) {
    size_t lead_length = strlen(lead);
    char *place = memset(extend(writer, indent + lead_length + length + 1), ' ', indent);
    place = mempcpy(mempcpy(place + indent, lead, lead_length), text, length);
    *place = '\n';
}

// The length up to the last blank that fits and may become a line break, or else all of it.
static size_t fold_point(const char *text, size_t room, bool is_code) {
    size_t length = strnlen(text, room + 1), fold = 0;
    if (length <= room)
        return length;
    bool quoted = false;
    for (size_t i = 1; text[i] && (i <= room || !fold); i++) {
        if (quoted && text[i - 1] == '\\' && text[i + 1])
            i++;
        else if (is_code && text[i - 1] == '"')
            quoted = !quoted;
        if (text[i] == ' ' && !quoted && (!is_code || text[i - 1] == ','))
            fold = i;
    }
    return fold ? fold : strlen(text);
}

static void put_folded(Writer *writer, const char *lead, const char *text) {
    bool is_code = lead[0] == '\0';
    size_t indent = text[0] == '#' && is_code ? 0 : (size_t)writer->depth * INDENT;
    for (size_t hang = 0; *text; hang = is_code ? 2 * INDENT : 0) {
        size_t taken = indent + hang + strlen(lead);
        size_t room = taken < LINE_WIDTH / 2 ? LINE_WIDTH - taken : LINE_WIDTH / 2;
        size_t length = is_code && text[0] == '#' ? strlen(text) : fold_point(text, room, is_code);
        put_line(writer, indent + hang, lead, text, length);
        text += length + (text[length] == ' ');
    }
}

#define FORMAT_ARGUMENTS(text, format)                                                             \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        if (vasprintf(&(text), format, arguments) < 0)                                             \
            out_of_memory();                                                                       \
        va_end(arguments);                                                                         \
    } while (0)

void line(Writer *writer, const char *format, ...) {
    char *text;
    FORMAT_ARGUMENTS(text, format);
    writer->depth -= text[0] == '}';
    put_folded(writer, "", text);
    writer->depth += text[0] && text[strlen(text) - 1] == '{';
    free(text);
}

void blank_line(Writer *writer) { put_line(writer, 0, "", "", 0); }

// A backslash, or its trigraph, would splice the next line into the comment.
void comment(Writer *writer, const char *format, ...) {
    char *text;
    FORMAT_ARGUMENTS(text, format);
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\\' || (c[0] == '?' && c[1] == '?'))
            *c = '_';
    if (text[0])
        put_folded(writer, "// ", text);
    else
        line(writer, "//");
    free(text);
}

void verbatim(Writer *writer, const char *text) {
    size_t length = text ? strlen(text) : 0;
    if (length)
        memmove(extend(writer, length), text, length);
}

const char *c_string(Writer *writer, const char *text) {
    if (!text)
        return "NULL";
    char *literal = arena_allocate(writer->arena, 4 * strlen(text) + 3, 1), *end = literal;
    *end++ = '"';
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c == '\n')
            end += sprintf(end, "\\n");
        else if (*c < ' ' || *c > '~' || *c == '\\' || *c == '"' || *c == '?')
            end += sprintf(end, "\\%03o", *c);
        else
            *end++ = (char)*c;
    }
    *end = '"';
    return literal;
}

static const char *c_number(Writer *writer, double value, bool single) {
    if (!isfinite(value))
        return isnan(value) ? "NAN" : value > 0 ? "INFINITY" : "-INFINITY";
    char digits[32];
    for (int precision = single ? 6 : 15;; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if ((single ? strtof(digits, nullptr) : strtod(digits, nullptr)) == value)
            break;
    }
    return FORMAT(writer, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", single ? "f" : "");
}

const char *c_float(Writer *writer, double value) { return c_number(writer, (float)value, true); }

const char *c_double(Writer *writer, double value) { return c_number(writer, value, false); }

const char *listed(Writer *writer, const char *list, const char *item) {
    return list[0] ? FORMAT(writer, "%s, %s", list, item) : item;
}
