// What a data file may hold. Past any of these it is refused at once.
#ifndef RUNTIME_DATA_LIMITS_H
#define RUNTIME_DATA_LIMITS_H

#include <stdint.h>

constexpr int LINE_BYTES_LIMIT = 64 << 20; // also for a quoted record that spans lines
constexpr int COLUMNS_LIMIT = 1 << 22;     // also for the values in one row of an array
constexpr int CATEGORIES_LIMIT = 1 << 16;  // in one column
constexpr int ROWS_LIMIT = INT32_MAX;      // in a file that is loaded whole
constexpr int ARRAY_RANK_LIMIT = 8;

// A gzip file may expand to GZIP_FREE_BYTES, and further by GZIP_RATIO_LIMIT times its size.
constexpr int GZIP_FREE_BYTES = 256 << 20;
constexpr int GZIP_RATIO_LIMIT = 200;
constexpr uint64_t GZIP_BYTES_LIMIT = UINT64_C(64) << 30;

// The difference of any two numbers must fit a float.
constexpr double MAGNITUDE_LIMIT = 1e38;

// How far from 1 a row's probabilities may sum: they are often written with two digits.
constexpr double PROBABILITY_SUM_TOLERANCE = 0.03;

#endif
