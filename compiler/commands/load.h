// The ways in which commands come by a network.
#ifndef COMPILER_COMMANDS_LOAD_H
#define COMPILER_COMMANDS_LOAD_H

#include "compiler/front/network.h"
#include "compiler/toolchain/make.h"
#include "runtime/model/model.h"
#include "runtime/options.h"

// Reads and checks the description NET.nn.
Network *load_description(Arena *arena, const Options *options, bool for_training, Error *error);

// Reads MODEL, and the network that it describes.
Network *load_model(Arena *arena, const Options *options, Model *model, Error *error);

// Compiles the network for an --isa (null: native), or finds it in the cache, and loads it.
const CompiledNetwork *load_compiled(Arena *arena, const Network *network, const char *isa,
                                     Purpose purpose, Error *error);

#endif
