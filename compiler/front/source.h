#ifndef COMPILER_FRONT_SOURCE_H
#define COMPILER_FRONT_SOURCE_H

#include "compiler/front/diagnostics.h"

// Sets diagnostics->text to the file as a clean one would be: no BOM, and \n for every line end.
// Reports bytes that are not UTF-8, and returns false if it is no text worth parsing.
bool take_source(Diagnostics *diagnostics, const char *bytes, size_t length);

#endif
