// Only the network's own code knows its loss. So to score the constant guess by that loss, the
// network is given weights with which it always answers that guess.
#ifndef RUNTIME_SCORE_GUESS_H
#define RUNTIME_SCORE_GUESS_H

#include "runtime/run/runner.h"

// The runner's memory must be zeroed. False if no last bias makes the network give that answer.
bool become_constant_guess(Runner *runner, const Schema *schema);

#endif
