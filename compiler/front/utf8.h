#ifndef COMPILER_FRONT_UTF8_H
#define COMPILER_FRONT_UTF8_H

constexpr int NOT_UTF8 = -1;
constexpr int LAST_CODE_POINT = 0x10FFFF;

typedef struct {
    int code; // or NOT_UTF8, and then one byte long
    int bytes;
} Character;

// The first character of a text that ends in a NUL.
Character utf8_first(const char *text);

// Whether a terminal would act on it instead of showing it.
bool is_control(int code);

// Writes up to four bytes, and returns how many.
int utf8_write(char *out, int code);

#endif
