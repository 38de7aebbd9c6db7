// The layers and settings that suit a data set's size and task.
#ifndef COMPILER_INIT_RECIPE_H
#define COMPILER_INIT_RECIPE_H

#include <stddef.h>

typedef struct {
    size_t rows;
    int inputs, outputs; // in units
    bool is_regression;
} Problem;

typedef struct {
    int widths[2]; // of the hidden layers; the second may be 0, for none
    const char *activation;
    double dropout;
    double rate, decay;
    int batch, epochs;
    double validate; // 0 if there are too few rows
} Recipe;

Recipe choose_recipe(Problem problem);

#endif
