// The most that a description may ask for. Within these, every size fits an int.
#ifndef COMPILER_FRONT_LIMITS_H
#define COMPILER_FRONT_LIMITS_H

enum {
    DESCRIPTION_BYTES_LIMIT = 16 << 20,
    TOKEN_LIMIT = 2000000,
    TOKEN_BYTES_LIMIT = 1 << 16, // of one word, number or string
    NAME_BYTES_LIMIT = 100,      // of a network, a label, a definition or its parameter
    ERROR_LIMIT = 100,           // printed in one run

    LAYER_LIMIT = 1000,
    UNIT_LIMIT = 1 << 24,        // in the input, or in one layer's output
    PADDED_UNIT_LIMIT = 1 << 26, // in a convolution's input, with its padding
    PARAMETER_LIMIT = 1000000000,
    KERNEL_LIMIT = 1 << 16, // also of a stride or a padding
    BATCH_LIMIT = 1 << 20,
    BATCH_UNIT_LIMIT = 1 << 30, // the batch times the widest layer
    EPOCH_LIMIT = 1000000000,

    COLUMN_LIMIT = 100000,   // in one block
    CATEGORY_LIMIT = 100000, // in one column

    DEFINITION_LIMIT = 200,
    DEFINITION_BYTES_LIMIT = 1 << 16, // of all definitions together
    DEFINITION_PARAMETER_LIMIT = 32,
    FORMULA_DEPTH_LIMIT = 200,   // as written, and with its calls inlined
    FORMULA_NODE_LIMIT = 1000,   // with its calls inlined
    INLINED_NODE_LIMIT = 500000, // over all calls of a description
};

#endif
