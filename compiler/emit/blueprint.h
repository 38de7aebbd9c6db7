#ifndef COMPILER_EMIT_BLUEPRINT_H
#define COMPILER_EMIT_BLUEPRINT_H

#include "compiler/emit/writer.h"
#include "runtime/blueprint.h"

// The arrays that a blueprint points to; then, within an initialiser, its `.blueprint` field.
void emit_blueprint_arrays(Writer *out, const Blueprint *blueprint);
void emit_blueprint_field(Writer *out, const Blueprint *blueprint);

#endif
