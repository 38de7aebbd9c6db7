#include "tests/support/training.h"

#include "runtime/train/random.h"

#include <stdio.h>

static double noise(Random *random) {
    return ((int32_t)random_next(random) + (double)(int32_t)random_next(random)) * 0x1p-31;
}

void write_labelled_blobs(const char *description, int rows, const char *const labels[3]) {
    write_text("net.nn", description);
    FILE *file = open_file("data.csv", "w");
    Random random = {7};
    fputs("x,y,kind\n", file);
    for (int row = 0; row < rows; row++) {
        int class = row % 3;
        double x = 3 * (class == 1) + noise(&random), y = 3 * (class == 2) + noise(&random);
        fprintf(file, "%.4f,%.4f,%s\n", x, y, labels[class]);
    }
    cr_assert(fclose(file) == 0);
}

void write_blobs(const char *description, int rows) {
    write_labelled_blobs(description, rows, (const char *[]){"ant", "bee", "cat"});
}

int count_of_text(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

const char *from_line(const char *text, int line) {
    for (; line > 1 && *text; text++)
        line -= *text == '\n';
    return text;
}
