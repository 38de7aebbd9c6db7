#include "runtime/train/order.h"

#include "runtime/support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// How many blocks, from anywhere in the file, are mixed together.
constexpr int BLOCKS_PER_WINDOW = 32;

static uint32_t below(uint32_t bits, size_t bound) {
    return (uint32_t)(bits * (uint64_t)bound >> 32);
}

// Fisher and Yates, inside out: the row takes a random place, whose holder moves to the end.
static void insert(uint32_t *order, size_t length, uint32_t row, uint32_t bits) {
    uint32_t place = below(bits, length + 1);
    order[length] = order[place];
    order[place] = row;
}

// Mixes `count` more rows into the `length` that `order` holds.
static void mix_in(Random *stream, const uint32_t *rows, size_t count, uint32_t *order,
                   size_t length) {
    Random random = *stream;
    for (size_t i = 0; i + 1 < count; i += 2) {
        uint64_t bits = random_next(&random);
        insert(order, length + i, rows[i], (uint32_t)bits);
        insert(order, length + i + 1, rows[i + 1], (uint32_t)(bits >> 32));
    }
    if (count % 2)
        insert(order, length + count - 1, rows[count - 1], (uint32_t)random_next(&random));
    *stream = random;
}

void shuffle_rows(Random random, const uint32_t *rows, size_t count, size_t block_rows,
                  uint32_t *order) {
    if (block_rows == 0) {
        mix_in(&random, rows, count, order, 0);
        return;
    }
    size_t block_count = (count + block_rows - 1) / block_rows, length = 0;
    uint32_t *blocks = allocate(block_count, sizeof *blocks);
    for (size_t i = 0; i < block_count; i++)
        insert(blocks, i, (uint32_t)i, (uint32_t)random_next(&random));
    // Windows of near-equal size, so that an epoch never ends on one block alone.
    size_t windows = (block_count + BLOCKS_PER_WINDOW - 1) / BLOCKS_PER_WINDOW;
    for (size_t i = 0; i < block_count; i++) {
        size_t first = blocks[i] * block_rows;
        size_t taken = count - first < block_rows ? count - first : block_rows;
        mix_in(&random, rows + first, taken, order, length);
        length += taken;
        if ((i + 1) * windows / block_count != i * windows / block_count) {
            order += length;
            length = 0;
        }
    }
    free(blocks);
}

size_t hold_out(Random random, const int *classes, int class_count, size_t count, double fraction,
                bool *held) {
    size_t *left = allocate(class_count, sizeof *left);
    size_t *wanted = allocate(class_count, sizeof *wanted);
    for (size_t row = 0; row < count; row++)
        left[classes[row]]++;
    // Rounding the running total keeps the sum right however many classes there are.
    size_t total = 0, seen = 0;
    for (int i = 0; i < class_count; i++) {
        size_t due = (size_t)llround((double)seen * fraction);
        seen += left[i];
        wanted[i] = (size_t)llround((double)seen * fraction) - due;
        if (wanted[i] && wanted[i] >= left[i])
            wanted[i] = left[i] - 1;
        total += wanted[i];
    }
    for (size_t row = 0; row < count; row++) {
        int class = classes[row];
        held[row] = below((uint32_t)random_next(&random), left[class]--) < wanted[class];
        wanted[class] -= held[row];
    }
    free(left);
    free(wanted);
    return total;
}
