// The processes of an MPI job. Unless BAKEPROP_MPI is defined there is one, and these do nothing.
// Every process must make the same calls in the same order, from its main thread.
#ifndef RUNTIME_RUN_MACHINES_H
#define RUNTIME_RUN_MACHINES_H

#include <stddef.h>

typedef struct {
    int rank, count;
    int on_this_host;
} Machines;

constexpr Machines ONE_MACHINE = {.rank = 0, .count = 1, .on_this_host = 1};

Machines machines_join(void);
void machines_leave(void);

// Each replaces the values with their sums over all processes.
void machines_sum(double *values, size_t count);
void machines_sum_floats(float *values, size_t count);

// Replaces the bytes with those of rank 0.
void machines_share(void *bytes, size_t length);

#endif
