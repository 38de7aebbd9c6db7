#include "compiler/front/diagnostics.h"

#include "compiler/front/utf8.h"
#include "runtime/support/spelling.h"
#include "runtime/support/terminal.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

constexpr int MOST_CHOICES_LISTED = 16;
constexpr int TAB_WIDTH = 4;

// A long line is shown from this many bytes before the error to this many after its start.
constexpr int BYTES_SHOWN_BEFORE = 100;
constexpr int BYTES_SHOWN_AFTER = 120;
constexpr int MESSAGE_BYTES_SHOWN = 400;

bool report(Diagnostics *diagnostics, Span span, const char *format, ...) {
    if (diagnostics->count++ >= ERROR_LIMIT)
        return false;
    va_list arguments;
    va_start(arguments, format);
    diagnostics->items[diagnostics->count - 1] =
        (Diagnostic){span, arena_vformat(diagnostics->arena, format, arguments), nullptr};
    va_end(arguments);
    return false;
}

static bool wants_hint(const Diagnostics *diagnostics) {
    return diagnostics->count <= ERROR_LIMIT && !diagnostics->items[diagnostics->count - 1].hint;
}

bool hint(Diagnostics *diagnostics, const char *format, ...) {
    if (!wants_hint(diagnostics))
        return false;
    va_list arguments;
    va_start(arguments, format);
    diagnostics->items[diagnostics->count - 1].hint =
        arena_vformat(diagnostics->arena, format, arguments);
    va_end(arguments);
    return false;
}

const char *likely_meaning(const char *word, Words choices) {
    const char *nearest = nearest_word(word, choices.items, choices.count);
    return nearest && strlen(word) > 1 && is_misspelling_of(word, nearest) ? nearest : nullptr;
}

bool suggest(Diagnostics *diagnostics, const char *word, Words choices) {
    if (!wants_hint(diagnostics))
        return false;
    const char *meant = likely_meaning(word, choices);
    if (meant)
        return hint(diagnostics, "did you mean `%s`?", meant);
    if (choices.count == 0 || choices.count > MOST_CHOICES_LISTED)
        return false;
    const char *list = "";
    for (int i = 0; i < choices.count; i++) {
        const char *joint = i == 0 ? "" : i + 1 < choices.count ? ", " : " or ";
        list = arena_format(diagnostics->arena, "%s%s`%s`", list, joint, choices.items[i]);
    }
    return hint(diagnostics, "use %s", list);
}

// Prints text so that no byte of it can steer the terminal. Returns the cells that it takes.
static int print_visibly(FILE *stream, const char *text, const char *end) {
    int cells = 0;
    while (text < end) {
        Character character = utf8_first(text);
        if (character.code == '\t') {
            cells += fprintf(stream, "%*s", TAB_WIDTH, "");
        } else if (is_control(character.code)) {
            fputs("\uFFFD", stream);
            cells++;
        } else {
            fwrite(text, 1, character.bytes, stream);
            cells += abs(wcwidth(character.code)); // -1 for a character that it does not know
        }
        text += character.bytes;
    }
    return cells;
}

// Moves forward to the start of a character.
static const char *whole_character(const char *at) {
    for (int i = 0; i < 3 && (*at & 0xC0) == 0x80; i++)
        at++;
    return at;
}

static void print_message(FILE *stream, const char *message) {
    const char *end = whole_character(message + strnlen(message, MESSAGE_BYTES_SHOWN));
    print_visibly(stream, message, end);
    fputs(*end ? "..." : "", stream);
}

typedef struct {
    const char *at, *line_start;
    int line, column; // from 1; a column is a character
} Position;

static void advance(Position *position, const char *to) {
    while (position->at < to) {
        bool ends_line = *position->at == '\n';
        position->at += utf8_first(position->at).bytes;
        position->column++;
        if (ends_line)
            *position = (Position){position->at, position->at, position->line + 1, 1};
    }
}

static void print_excerpt(FILE *stream, Position position, int bytes, Palette palette) {
    const char *start = position.at, *first = position.line_start, *last = strchrnul(start, '\n');
    if (start - first > BYTES_SHOWN_BEFORE)
        first = whole_character(start - BYTES_SHOWN_BEFORE);
    if (last - start > BYTES_SHOWN_AFTER)
        last = whole_character(start + BYTES_SHOWN_AFTER);
    const char *end = bytes < last - start ? start + bytes : last;

    fprintf(stream, "%5d | ", position.line);
    int indent = first > position.line_start ? fprintf(stream, "...") : 0;
    indent += print_visibly(stream, first, start);
    int cells = print_visibly(stream, start, end);
    print_visibly(stream, end, last);
    fprintf(stream, "%s\n%*s | %*s%s^", *last && *last != '\n' ? "..." : "",
            snprintf(nullptr, 0, "%5d", position.line), "", indent, "", palette.green);
    for (int i = 1; i < cells; i++)
        fputc('~', stream);
    fprintf(stream, "%s\n", palette.plain);
}

static void print_one(FILE *stream, const char *path, Position position, Diagnostic diagnostic) {
    Palette palette = palette_for(stream);
    fputs(palette.bold, stream);
    print_visibly(stream, path, path + strlen(path));
    fprintf(stream, ":%d:%d: %serror:%s ", position.line, position.column, palette.red,
            palette.plain);
    print_message(stream, diagnostic.message);
    fputc('\n', stream);
    print_excerpt(stream, position, diagnostic.span.end - diagnostic.span.start, palette);
    if (diagnostic.hint) {
        fprintf(stream, "%shint:%s ", palette.green, palette.plain);
        print_message(stream, diagnostic.hint);
        fputc('\n', stream);
    }
}

static int compare_places(const void *a, const void *b) {
    const Diagnostic *first = a, *second = b;
    int order = first->span.start - second->span.start;
    return order ? order : strcmp(first->message, second->message);
}

void diagnostics_print(Diagnostics *diagnostics, FILE *stream) {
    int shown = diagnostics->count < ERROR_LIMIT ? diagnostics->count : ERROR_LIMIT;
    qsort(diagnostics->items, shown, sizeof *diagnostics->items, compare_places);

    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr); // for wcwidth
    locale_t previous = uselocale(unicode);
    Position position = {diagnostics->text, diagnostics->text, 1, 1};
    for (int i = 0; i < shown; i++) {
        advance(&position, diagnostics->text + diagnostics->items[i].span.start);
        print_one(stream, diagnostics->path, position, diagnostics->items[i]);
    }
    if (diagnostics->count > shown)
        fprintf(stream, "more errors follow; only %d are shown\n", shown);
    uselocale(previous);
    if (unicode)
        freelocale(unicode);
}
