// Which axis of each step runs in the vector lanes. That choice settles every layout: a tensor is
// contiguous along its writer's lanes, and a reader that wants the other way needs a transposition.
#ifndef COMPILER_PLAN_LANES_H
#define COMPILER_PLAN_LANES_H

#include "compiler/plan/nest.h"

// Returns a nest for each step that computes. `inner` holds, by tensor id, the layouts that earlier
// programs have settled, and gains this program's.
Nest *choose_nests(Arena *arena, const Isa *isa, const Graph *graph, const Program *program,
                   const Tensor *inputs, signed char *inner);

// Whether `next` could finish the results of `head` while they are in registers, if both had the
// same dimension in the lanes.
bool could_follow(const Step *head, const Step *next);

#endif
