// From a description's text to a checked network.
#ifndef COMPILER_FRONT_FRONT_H
#define COMPILER_FRONT_FRONT_H

#include "compiler/front/limits.h"
#include "compiler/front/network.h"

#include <stdio.h>

typedef struct {
    const char *path; // for diagnostics; its stem is the network's default name
    const char *text;
    size_t length;
    bool for_training; // whether a network that can run but not learn is an error
    FILE *tree_dump;   // where to print the syntax tree, or null
} Description;

// Returns null if the description has errors, having printed them all on `diagnostics`.
Network *read_network(Arena *arena, const Description *description, FILE *diagnostics);

#endif
