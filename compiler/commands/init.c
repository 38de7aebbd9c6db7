#include "compiler/commands/commands.h"
#include "compiler/init/describe.h"
#include "compiler/init/guess.h"

bool command_init(Arena *arena, const Options *options, Error *error) {
    Survey survey;
    bool done = survey_file(arena, &survey, options, error) &&
                guess_columns(arena, &survey, error) &&
                describe_survey(arena, &survey, stdout, error);
    survey_close(&survey);
    return done;
}
