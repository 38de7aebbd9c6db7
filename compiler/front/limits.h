// The most that a description may ask for. Within these, every size fits an int.
#ifndef COMPILER_FRONT_LIMITS_H
#define COMPILER_FRONT_LIMITS_H

constexpr int DESCRIPTION_BYTES_LIMIT = 16 << 20;
constexpr int TOKEN_LIMIT = 2'000'000;
constexpr int TOKEN_BYTES_LIMIT = 1 << 16; // of one word, number or string
constexpr int NAME_BYTES_LIMIT = 100;      // of a network, a label, a definition or its parameter
constexpr int ERROR_LIMIT = 100;           // printed in one run

constexpr int LAYER_LIMIT = 1000;
constexpr int UNIT_LIMIT = 1 << 24;        // in the input, or in one layer's output
constexpr int PADDED_UNIT_LIMIT = 1 << 26; // in a convolution's input, with its padding
constexpr int PARAMETER_LIMIT = 1'000'000'000;
constexpr int KERNEL_LIMIT = 1 << 16; // also of a stride or a padding
constexpr int BATCH_LIMIT = 1 << 20;
constexpr int BATCH_UNIT_LIMIT = 1 << 30; // the batch times the widest layer
constexpr int EPOCH_LIMIT = 1'000'000'000;

constexpr int COLUMN_LIMIT = 100'000;   // in one block
constexpr int CATEGORY_LIMIT = 100'000; // in one column

constexpr int DEFINITION_LIMIT = 200;
constexpr int DEFINITION_BYTES_LIMIT = 1 << 16; // of all definitions together
constexpr int DEFINITION_PARAMETER_LIMIT = 32;
constexpr int FORMULA_DEPTH_LIMIT = 200;    // as written, and with its calls inlined
constexpr int FORMULA_NODE_LIMIT = 1000;    // with its calls inlined
constexpr int INLINED_NODE_LIMIT = 500'000; // over all calls of a description

#endif
