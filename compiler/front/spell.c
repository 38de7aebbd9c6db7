#include "compiler/front/spell.h"

#include "compiler/front/utf8.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// In step: \n stands for a line feed. The last two are read but never written.
static const char escape_letters[] = "abfnrtv\"\\'?";
static const char escaped_characters[] = "\a\b\f\n\r\t\v\"\\'?";

bool is_identifier(const char *text) {
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789");
    return length > 0 && !text[length] && !isdigit((unsigned char)text[0]);
}

const char *spell_name(Arena *arena, const char *name) {
    return is_identifier(name) ? name : spell_string(arena, name);
}

const char *spell_string(Arena *arena, const char *text) {
    char *token = arena_allocate(arena, 4 * strlen(text) + 3, 1), *out = token;
    *out++ = '"';
    while (*text) {
        Character character = utf8_first(text);
        const char *special = strchr(escaped_characters, *text);
        for (int i = 0; i < character.bytes; i++, text++) {
            if (special && !strchr("'?", *text))
                out += sprintf(out, "\\%c", escape_letters[special - escaped_characters]);
            else if (is_control(character.code))
                out += sprintf(out, "\\%03o", (unsigned char)*text);
            else
                *out++ = *text;
        }
    }
    *out = '"';
    return token;
}

const char *spell_number(Arena *arena, double value) {
    return arena_format(arena, "%.15g", value == 0 ? 0 : value);
}

// Consumes the digits, and returns their value; 0 if there are too few.
static long take_digits(const char **text, int base, size_t fewest, size_t most) {
    char digits[9] = "";
    size_t count = 0;
    const char *alphabet = base == 8 ? "01234567" : "0123456789abcdefABCDEF";
    for (; count < most && **text && strchr(alphabet, **text); count++)
        digits[count] = *(*text)++;
    return count < fewest ? 0 : strtol(digits, nullptr, base);
}

// Consumes what follows a backslash. Returns the number of bytes written, or 0 for a bad escape.
static int take_escape(const char **text, char *out) {
    char letter = **text;
    const char *simple = strchr(escape_letters, letter);
    *text += !isdigit((unsigned char)letter);
    if (simple) {
        *out = escaped_characters[simple - escape_letters];
        return 1;
    }
    if (letter == 'u' || letter == 'U') {
        size_t digits = letter == 'u' ? 4 : 8;
        long code = take_digits(text, 16, digits, digits);
        return code > 0 && code <= LAST_CODE_POINT ? utf8_write(out, (int)code) : 0;
    }
    long byte = letter == 'x'                    ? take_digits(text, 16, 1, 2)
                : isdigit((unsigned char)letter) ? take_digits(text, 8, 1, 3)
                                                 : 0;
    *out = (char)byte;
    return byte > 0 && byte <= 0xFF;
}

const char *string_value(Arena *arena, const char *token) {
    char *value = arena_allocate(arena, strlen(token), 1), *out = value;
    for (const char *text = token + 1; *text != '"';) {
        *out = *text++;
        int bytes = *out == '\\' ? take_escape(&text, out) : 1;
        if (bytes == 0)
            return nullptr;
        out += bytes;
    }
    for (const char *at = value; *at; at += utf8_first(at).bytes)
        if (utf8_first(at).code == NOT_UTF8)
            return nullptr;
    return value;
}
