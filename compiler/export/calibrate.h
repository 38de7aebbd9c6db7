#ifndef COMPILER_EXPORT_CALIBRATE_H
#define COMPILER_EXPORT_CALIBRATE_H

#include "compiler/export/export.h"
#include "runtime/options.h"

// Quantises the network by its activations on the file that --int8 names, and prints its score on
// that file before and after.
bool calibrate(Arena *arena, Trained *trained, const Schema *schema, const Options *options,
               Error *error);

#endif
