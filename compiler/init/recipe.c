#include "compiler/init/recipe.h"

#include <math.h>

enum { ROWS_FOR_VALIDATION = 1000 };

static double clamp(double value, double low, double high) { return fmin(fmax(value, low), high); }

static int power_of_two_near(double value) { return 1 << (int)lround(log2(value)); }

Recipe choose_recipe(Problem problem) {
    double rows = (double)problem.rows;
    int width = power_of_two_near(clamp(sqrt(rows), 64, 256));
    int batch = power_of_two_near(clamp(sqrt(rows), 16, 256));
    return (Recipe){.widths = {width, width / 2},
                    .activation = "relu",
                    .dropout = 0,
                    .rate = 0.01,
                    .decay = 0.1,
                    .batch = batch,
                    .epochs = (int)clamp(10 * round(4000.0 * batch / rows / 10), 10, 200),
                    .validate = problem.rows >= ROWS_FOR_VALIDATION ? 0.1 : 0};
}
