// How much of each kernel's work each member of a team takes. Cores differ: some are of a slower
// kind, and some share their arithmetic units with a neighbour. Even parts would go at the pace of
// the slowest, so those who are kept waiting take more.
#ifndef RUNTIME_RUN_PORTIONS_H
#define RUNTIME_RUN_PORTIONS_H

#include <math.h>

typedef struct {
    double all, spare; // in seconds
} Waits;

// A member that had next to nothing to do would wait as long with a larger portion, so no more of a
// wait is spare than the work before it.
static inline void count_wait(Waits *waits, double worked, double waited) {
    waits->all += waited;
    waits->spare += fmin(waited, worked);
}

typedef struct {
    int shift, former_shift; // of its start, as Team counts it
    Waits waits;
} Portion;

typedef struct {
    Portion *members; // with one more, where the work ends
    int count;
    double seconds;      // in which those waits were counted
    double former_waste; // the share of time spent waiting, before the last change
    enum { PORTIONS_SETTLED, PORTIONS_ON_TRIAL, PORTIONS_STUCK } state;
} Portions;

// Starts over with even parts.
void portions_start(Portions *portions, int count);
// Call it after each job, once every member has counted its waits.
void portions_observe(Portions *portions, double job_seconds);

#endif
