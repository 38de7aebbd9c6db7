// A surveyed file as the text of a description.
#ifndef COMPILER_INIT_DESCRIBE_H
#define COMPILER_INIT_DESCRIBE_H

#include "compiler/init/survey.h"

#include <stdio.h>

// The columns must have been guessed. It fails, with nothing printed, if the language has no room
// for them.
bool describe_survey(Arena *arena, const Survey *survey, FILE *out, Error *error);

#endif
