#include "compiler/init/recipe.h"

#include "runtime/support/clamp.h"

#include <math.h>

constexpr int FEW_ROWS = 1000;
// On fewer rows the best epoch is chosen by noise, and more so with a regression's outliers.
constexpr int ROWS_TO_VALIDATE_CLASSES = 1000;
constexpr int ROWS_TO_VALIDATE_VALUES = 5000;
constexpr int NARROWEST = 64;
constexpr int WIDEST = 256;
constexpr int USUAL_EPOCHS = 50;
constexpr int FEWEST_STEPS = 600;
constexpr int MOST_STEPS = 5000;
// Weight decay is set to forget over this many epochs, so it is firm only on little data.
constexpr int MEMORY_EPOCHS = 10;

static int power_of_two_near(double value) { return 1 << (int)lround(log2(value)); }

static double to_one_digit(double value) {
    double unit = pow(10, floor(log10(value)));
    return round(value / unit) * unit;
}

static void choose_layers(Problem problem, Recipe *recipe) {
    double rows = (double)problem.rows;
    int width = power_of_two_near(clamp(sqrt(rows), NARROWEST, WIDEST));
    bool is_small = problem.rows < FEW_ROWS;
    if (is_small && !problem.is_regression) {
        recipe->widths[0] = 2 * NARROWEST;
    } else {
        recipe->widths[0] = width;
        recipe->widths[1] = width > NARROWEST ? width / 2 : width;
    }
    // A smooth activation follows the noise in a few values less readily.
    recipe->activation = is_small && problem.is_regression ? "silu" : "relu";
    double weights = (double)recipe->widths[0] * (problem.inputs + recipe->widths[1]);
    bool is_wide = problem.inputs > NARROWEST && weights > 4 * rows;
    recipe->dropout = is_wide ? 0.2 : !is_small && weights > rows ? 0.1 : 0;
}

Recipe choose_recipe(Problem problem) {
    Recipe recipe = {};
    choose_layers(problem, &recipe);
    recipe.batch = power_of_two_near(clamp(sqrt((double)problem.rows), 16, 256));
    double steps = ceil((double)problem.rows / recipe.batch); // in an epoch
    recipe.epochs =
        (int)to_one_digit(fmax(10, clamp(USUAL_EPOCHS, FEWEST_STEPS / steps, MOST_STEPS / steps)));
    recipe.rate = to_one_digit(clamp(0.05 / sqrt(problem.inputs), 0.001, 0.01));
    recipe.decay = to_one_digit(fmin(0.5, 1 / (recipe.rate * steps * MEMORY_EPOCHS)));
    if (problem.rows >=
        (problem.is_regression ? ROWS_TO_VALIDATE_VALUES : ROWS_TO_VALIDATE_CLASSES))
        recipe.validate = 0.1;
    return recipe;
}
