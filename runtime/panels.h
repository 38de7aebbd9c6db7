// Threads may write different columns of the same rows. Such a buffer is cut into panels of
// columns, which lie one after another, so that each thread has memory of its own.
#ifndef RUNTIME_PANELS_H
#define RUNTIME_PANELS_H

#include <stddef.h>

typedef struct {
    size_t width, stride; // both 0 where there are none
} Panels;

// How far a column lies from the start of its row.
static inline size_t in_panels(size_t column, size_t width, size_t stride) {
    return column / width * stride + column % width;
}

#endif
