// What the front end knows of each kind of layer. A new kind is a row and a function in kinds.c.
#ifndef COMPILER_FRONT_KINDS_H
#define COMPILER_FRONT_KINDS_H

#include "compiler/front/arguments.h"

// A layer that is being worked out. Its input is known, and its activation has been read.
typedef struct {
    Checker *checker;
    Layer *layer;
    const Node *operand;          // the 16 of `conv 16(kernel = 5)`
    double value;                 // of that operand
    double arguments[MOST_SLOTS]; // in the order of the kind's slots
} Draft;

typedef struct {
    const char *keyword, *example;
    const char *operand;  // what messages call it; null if there is none
    const Domain *values; // of the operand; null for a label
    const Slot *slots;    // the arguments that may follow the operand, or null
    bool has_activation, has_parameters;
    // Sets the layer's output, parameters and text, or reports why its input does not fit.
    bool (*build)(Draft *draft);
} Kind;

extern const Kind layer_kinds[]; // by LayerKind
extern const int layer_kind_count;

#endif
