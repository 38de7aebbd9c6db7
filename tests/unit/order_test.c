#include "runtime/train/order.h"

#include "tests/support/sandbox.h"

#include <stdlib.h>

constexpr int ROWS = 10007;

static void shuffle_and_check(uint64_t epoch, size_t count, size_t block_rows, uint32_t *order) {
    uint32_t rows[ROWS] = {};
    bool seen[ROWS] = {};
    for (size_t i = 0; i < count; i++)
        rows[i] = (uint32_t)i;
    shuffle_rows(random_stream(1, FOR_SHUFFLE, epoch), rows, count, block_rows, order);
    for (size_t i = 0; i < count; i++) {
        if (order[i] >= count || seen[order[i]])
            cr_fatal("row %u is out of range or comes twice", order[i]);
        seen[order[i]] = true;
    }
}

Test(shuffle, makes_every_order_equally_likely) {
    int counts[27] = {}, orders = 0;
    uint32_t order[3] = {};
    for (int epoch = 0; epoch < 12000; epoch++) {
        shuffle_and_check(epoch, 3, 0, order);
        counts[order[0] * 9 + order[1] * 3 + order[2]]++;
    }
    for (int i = 0; i < 27; i++)
        orders += abs(counts[i] - 2000) < 160;
    cr_assert(eq(int, orders, 6));
}

Test(shuffle, in_blocks_mixes_rows_but_keeps_few_blocks_in_use) {
    constexpr int BLOCK = 50;
    uint32_t order[ROWS] = {};
    shuffle_and_check(0, ROWS, BLOCK, order);
    int taken[ROWS / BLOCK + 1] = {}, open = 0, most_open = 0, neighbours = 0;
    for (int i = 0; i < ROWS; i++) {
        int block = (int)order[i] / BLOCK, size = block == ROWS / BLOCK ? ROWS % BLOCK : BLOCK;
        open += taken[block]++ == 0;
        most_open = open > most_open ? open : most_open;
        open -= taken[block] == size;
        neighbours += i > 0 && (int)order[i - 1] / BLOCK == block;
    }
    cr_assert(most_open > 16 && most_open <= 32, "%d", most_open);
    cr_assert(neighbours < ROWS / 16, "%d", neighbours);
}

Test(hold_out, is_stratified_and_leaves_each_class_a_row) {
    int classes[151], held_of[3] = {};
    bool held[151];
    for (int row = 0; row < 151; row++)
        classes[row] = (row >= 100) + (row >= 150);
    for (uint64_t seed = 0; seed < 10; seed++) {
        cr_assert(eq(sz, hold_out((Random){seed}, classes, 3, 151, 0.2, held), 30));
        for (int row = 0; row < 151; row++)
            held_of[classes[row]] += held[row];
    }
    cr_assert(held_of[0] == 200 && held_of[1] == 100 && held_of[2] == 0);
    cr_assert(eq(sz, hold_out((Random){1}, classes + 149, 3, 2, 0.9, held), 0));
}
