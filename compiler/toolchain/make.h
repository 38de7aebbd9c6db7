// From a plan to something that runs.
#ifndef COMPILER_TOOLCHAIN_MAKE_H
#define COMPILER_TOOLCHAIN_MAKE_H

#include "compiler/plan/plan.h"
#include "runtime/compiled.h"

typedef enum { TO_TRAIN, TO_INFER } Purpose;

// Compiles as much of the network as the purpose needs, unless the cache has it, and loads it into
// this process.
const CompiledNetwork *make_loaded_network(Arena *arena, const Plan *plan, Purpose purpose,
                                           Error *error);

// Compiles it with the runtime into a standalone trainer.
bool make_trainer(Arena *arena, const Plan *plan, const char *path, Error *error);

// Whether an embedded file is one that a trainer compiles.
bool is_runtime_source(const char *path);

#endif
