// What the runtime hands to generated code for each call.
#ifndef RUNTIME_STEP_H
#define RUNTIME_STEP_H

#include "runtime/pace.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    TARGETS_ABSENT, // predicting, or an autoencoder
    TARGETS_CLASS,  // one float: the index of the unit that is 1
    TARGETS_FULL,   // a float for each output
} TargetForm;

// Row i of the batch starts at data + order[i] * stride. It holds the scaled inputs, then the
// targets, and its last float is its weight if the network balances classes.
typedef struct {
    const float *data;
    size_t stride;
    TargetForm target_form;
    const uint32_t *order;
    int rows;
    int upcoming; // how many entries after order[rows - 1] later calls will use, or else 0

    // For training. One step's rows may be spread over several calls, or over several machines.
    int first_row;        // the place of order[0] in the step
    float row_share;      // 1 / the rows in the step
    uint32_t dropout_key; // new for each step
    bool follows;         // the last call had this row as upcoming, and the memory is as it left it
} Batch;

// Every thread of a team makes the same call with its own Team, and returns when all are done.
typedef struct Team {
    int member, size;
    void (*wait)(const struct Team *team); // a barrier; not called if size is 1
    // Replaces the values with their sums over all machines; NULL on one. Member 0 calls it.
    void (*sum_over_machines)(float *values, size_t count);
    void *shared; // the runtime's own
    // How far the member's part of any work starts and ends from where an even part would, in
    // EVEN_PARTs of one. Each member's `end_shift` is the next one's `first_shift`.
    int first_shift, end_shift;
} Team;

enum { EVEN_PART = 256 };

static inline long part_first(const Team *team, long work) {
    return work * (team->member * EVEN_PART + team->first_shift) / (team->size * EVEN_PART);
}

static inline long part_end(const Team *team, long work) {
    return work * ((team->member + 1) * EVEN_PART + team->end_shift) / (team->size * EVEN_PART);
}

#endif
