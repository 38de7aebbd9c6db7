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
    uint64_t bits = random.state + (index + 1) * RANDOM_STRIDE;
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline uint64_t random_next(Random *random) {
    uint64_t bits = random_at(*random, 0);
    random->state += RANDOM_STRIDE;
    return bits;
}

// `index` tells apart the streams of one use, such as each epoch's shuffle.
static inline Random random_stream(uint64_t seed, RandomUse use, uint64_t index) {
    return (Random){random_at((Random){random_at((Random){seed}, use)}, index)};
}

#endif
