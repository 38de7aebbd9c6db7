// Running totals of how well outputs match their targets, in double precision and user's units.
#ifndef RUNTIME_SCORE_SCORE_H
#define RUNTIME_SCORE_SCORE_H

#include "runtime/run/runner.h"

constexpr int CONFUSION_CLASS_LIMIT = 40; // a larger matrix would be of no use to a reader

typedef struct {
    size_t actual, predicted, correct;
} ClassTally;

typedef struct {
    double squared, absolute;
} Errors;

typedef struct {
    Errors model, guess;
    double origin, sum, squares; // of the targets less the first, which keeps their variance exact
} OutputTally;

typedef struct {
    const Signature *signature;
    const Schema *schema;
    size_t rows;
    double loss;
    size_t correct, guess_correct; // rows; under several labels, those with every label right

    int tally_count;
    ClassTally *classes;  // for each class or label
    size_t *confusion;    // actual x predicted, or null
    OutputTally *outputs; // for regression
} Score;

Score score_start(Arena *arena, const Signature *signature, const Schema *schema);
void score_clear(Score *score);
// Adds the batch that the runner has just inferred.
void score_add(Score *score, const Runner *runner, const Batch *batch);
void score_rows(Score *score, Runner *runner, const Dataset *dataset, const uint32_t *rows,
                size_t count);

// The constant guess is the training rows' commonest class, or their mean.
int guessed_class(const Signature *signature, const Schema *schema);

typedef struct {
    double rmse, mae, r2;
} Fit;

constexpr int ALL_OUTPUTS = -1;

// Outputs are averaged as scikit-learn does, except that RMSE is the root of the overall mean.
Fit score_fit(const Score *score, int output, bool of_guess);

static inline double share_of(size_t part, size_t whole) {
    return whole ? (double)part / (double)whole : 0;
}

#endif
