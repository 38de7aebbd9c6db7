// The passes, in order: from a checked network to the plan of its trainer.
#ifndef COMPILER_PIPELINE_H
#define COMPILER_PIPELINE_H

#include "compiler/plan/plan.h"
#include "runtime/options.h"

// Heeds --isa and --mpi, and prints the stage that --dump names.
Plan *plan_trainer(Arena *arena, const Network *network, const Options *options, Error *error);

bool wants_dump(const Options *options, const char *stage);

#endif
