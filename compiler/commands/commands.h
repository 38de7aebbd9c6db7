// bakeprop's commands, a file each.
#ifndef COMPILER_COMMANDS_COMMANDS_H
#define COMPILER_COMMANDS_COMMANDS_H

#include "runtime/options.h"

bool command_init(Arena *arena, const Options *options, Error *error);
bool command_check(Arena *arena, const Options *options, Error *error);
bool command_emit(Arena *arena, const Options *options, Error *error);
bool command_build(Arena *arena, const Options *options, Error *error);
bool command_train(Arena *arena, const Options *options, Error *error);
bool command_eval(Arena *arena, const Options *options, Error *error);
bool command_predict(Arena *arena, const Options *options, Error *error);
bool command_export(Arena *arena, const Options *options, Error *error);
bool command_import(Arena *arena, const Options *options, Error *error);
bool command_show(Arena *arena, const Options *options, Error *error);

#endif
