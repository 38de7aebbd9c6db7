// The generated half of a trainer: NAME.c and NAME.h.
#ifndef COMPILER_EMIT_MODULE_H
#define COMPILER_EMIT_MODULE_H

#include "compiler/emit/writer.h"
#include "compiler/plan/plan.h"

// Without its blueprint, the code holds none of the user's text and none of the settings that only
// the runtime reads, so descriptions that differ in those share a compilation.
const char *emit_module(Arena *arena, const Plan *plan, bool with_blueprint);
// The same in `count` files, which are to be linked together.
const Writer *emit_module_files(Arena *arena, const Plan *plan, bool with_blueprint, int count);
const char *emit_module_header(Arena *arena, const Network *network);

// A buffer's offset, extents and strides, as part of an initialiser.
const char *placement_text(Writer *out, const Buffer *buffer);

#endif
