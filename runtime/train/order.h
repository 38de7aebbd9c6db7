// Which rows are trained on, and in what order.
#ifndef RUNTIME_TRAIN_ORDER_H
#define RUNTIME_TRAIN_ORDER_H

#include "runtime/train/random.h"

#include <stddef.h>

// Writes the rows to `order`, shuffled. With `block_rows`, runs of that many stay near each other.
void shuffle_rows(Random random, const uint32_t *rows, size_t count, size_t block_rows,
                  uint32_t *order);

// Chooses about `fraction` of each class's rows, but never its last, and returns how many.
// `classes` has each row's class, below `class_count`.
size_t hold_out(Random random, const int *classes, int class_count, size_t count, double fraction,
                bool *held);

#endif
