// From a checked network to programs of steps.
#ifndef COMPILER_LOWER_LOWER_H
#define COMPILER_LOWER_LOWER_H

#include "compiler/lower/graph.h"

typedef struct {
    bool learn;         // PROGRAM_LEARN, and PROGRAM_UPDATE if a step takes several calls
    bool distributed;   // a step is spread over machines
    bool bf16;          // the instruction set has bf16 products, and the description wants them
    bool fills;         // PROGRAM_LEARN may fill a short batch, by its order; an export has none
    bool losses;        // PROGRAM_INFER gives each row's loss too
    bool one_row;       // PROGRAM_INFER_ONE
    bool differentiate; // PROGRAM_DIFFERENTIATE: a weighted sum of outputs, by the inputs
    int infer_rows;     // 0: as many as suit the cache
    Quantisation quantisation;
} Needs;

// There is always a PROGRAM_INFER.
Graph *lower_network(Arena *arena, const Network *network, Needs needs);

#endif
