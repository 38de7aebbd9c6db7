#ifndef RUNTIME_SUPPORT_TERMINAL_H
#define RUNTIME_SUPPORT_TERMINAL_H

#include <stdio.h>

// Escape sequences; all are empty unless the stream is a terminal and NO_COLOR is unset.
typedef struct {
    const char *bold, *red, *green, *plain;
} Palette;

Palette palette_for(FILE *stream);

#endif
