// A score as `eval` prints it.
#ifndef RUNTIME_SCORE_SUMMARY_H
#define RUNTIME_SCORE_SUMMARY_H

#include "runtime/score/score.h"

// `guess_loss` is the constant guess's total, or null if it is not known.
void print_score(const Score *score, const double *guess_loss);
void print_score_as_json(const Score *score);

// Says on standard error how many rows were left out, if any were.
void note_skipped_rows(const char *path, size_t count);

#endif
