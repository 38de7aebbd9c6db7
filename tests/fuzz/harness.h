// What the fuzzers share. Each NAME_fuzzer.c is a libFuzzer program.
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "compiler/front/front.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

// A file that lives in memory until it is closed.
typedef struct {
    int descriptor;
    const char *path;
} MemoryFile;

MemoryFile memory_file(Arena *arena, const void *bytes, size_t length);

// Null if the text has errors.
Network *fuzzed_network(Arena *arena, const void *text, size_t length);
// The text must be sound.
Network *sound_network(Arena *arena, const char *text);

typedef struct {
    const char *text;
    Arena arena;
    const Network *network;
} KeptNetwork;

#define XOR_NETWORK "input 2\ndense 4 tanh\ndense 1 sigmoid"
const Network *kept_network(KeptNetwork *kept);

// Whether it is cheap enough to take further, thousands of times a minute.
bool is_small(const Network *network);

#endif
