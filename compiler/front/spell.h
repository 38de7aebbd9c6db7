// Any text as a token of the language, and back.
#ifndef COMPILER_FRONT_SPELL_H
#define COMPILER_FRONT_SPELL_H

#include "runtime/support/memory.h"

// Letters, digits and underscores of ASCII, with no digit first.
bool is_identifier(const char *text);

// A column's name: bare if it is an identifier, and else a string.
const char *spell_name(Arena *arena, const char *name);

// In quotes, with C's escapes where they are needed. It holds no line end.
const char *spell_string(Arena *arena, const char *text);

// In one spelling for each value, which reads back as the same float.
const char *spell_number(Arena *arena, double value);

// What a string token stands for; null if an escape is unknown, or gives a NUL or broken UTF-8.
const char *string_value(Arena *arena, const char *token);

#endif
