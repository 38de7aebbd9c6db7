// int8: each input channel is spread over 128 levels by its range on sample rows, and each
// output's weights over 255.
#ifndef COMPILER_EXPORT_QUANTISE_H
#define COMPILER_EXPORT_QUANTISE_H

#include "compiler/export/export.h"

// Gives the layers that are worth it the parameters in which to measure their inputs' ranges.
void prepare_to_measure(Arena *arena, Trained *trained);
// Turns the measured ranges and the float weights into scales and packed bytes.
void quantise_weights(Arena *arena, Trained *trained);

#endif
