// bakeprop's commands, a file each.
#ifndef COMPILER_COMMANDS_COMMANDS_H
#define COMPILER_COMMANDS_COMMANDS_H

#include "runtime/options.h"

bool command_init(const Options *options, Error *error);
bool command_check(const Options *options, Error *error);
bool command_emit(const Options *options, Error *error);
bool command_build(const Options *options, Error *error);
bool command_train(const Options *options, Error *error);
bool command_eval(const Options *options, Error *error);
bool command_predict(const Options *options, Error *error);
bool command_export(const Options *options, Error *error);
bool command_import(const Options *options, Error *error);
bool command_show(const Options *options, Error *error);

#endif
