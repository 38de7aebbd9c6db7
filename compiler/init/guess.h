// What each column is: a number, a category, or something to leave out.
#ifndef COMPILER_INIT_GUESS_H
#define COMPILER_INIT_GUESS_H

#include "compiler/init/survey.h"

// Sets each profile's kind and reason. It fails where a guess could hide a fault in the file.
bool guess_columns(Arena *arena, Survey *survey, Error *error);

// The index of a category's rarest value.
int rarest_value(const Profile *column);

#endif
