// SplitMix64. Each use of a run's seed has a stream of its own, so none depends on another.
#ifndef RUNTIME_TRAIN_RANDOM_H
#define RUNTIME_TRAIN_RANDOM_H

#include <stdint.h>

typedef enum { FOR_WEIGHTS, FOR_SPLIT, FOR_SHUFFLE, FOR_DROPOUT } RandomUse;

typedef struct {
    uint64_t state;
} Random;

#define RANDOM_STRIDE UINT64_C(0x9e3779b97f4a7c15)

// The stream's draw at that index, without those before it.
static inline uint64_t random_at(Random random, uint64_t index) {
    uint64_t word = random.state + (index + 1) * RANDOM_STRIDE;
    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

static inline uint64_t random_next(Random *random) {
    uint64_t word = random_at(*random, 0);
    random->state += RANDOM_STRIDE;
    return word;
}

// `index` tells apart the streams of one use, such as each epoch's shuffle.
static inline Random random_stream(uint64_t seed, RandomUse use, uint64_t index) {
    Random random = {seed}; // exports carry this into C++, which has no compound literals
    random.state = random_at(random, use);
    random.state = random_at(random, index);
    return random;
}

#endif
