// The report's pictures. Each writes whole sections, or nothing where it does not apply.
#ifndef RUNTIME_REPORT_FIGURES_H
#define RUNTIME_REPORT_FIGURES_H

#include "runtime/score/score.h"
#include "runtime/train/run.h"

void draw_diagram(FILE *page, Arena *arena, const Blueprint *blueprint);
void draw_curves(FILE *page, const Run *run);
void draw_confusion(FILE *page, const Score *score);
// Predicted against actual, and the decision boundary, from a sample of these rows.
void draw_predictions(FILE *page, Run *run, const Subset *subset);

#endif
