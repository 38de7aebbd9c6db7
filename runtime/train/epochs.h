// The one training loop: epochs, validation and every reason to stop.
#ifndef RUNTIME_TRAIN_EPOCHS_H
#define RUNTIME_TRAIN_EPOCHS_H

#include "runtime/train/checkpoint.h"
#include "runtime/train/journal.h"

#include <signal.h>

typedef enum { RUN_GOES_ON, RUN_FINISHED, RUN_INTERRUPTED, RUN_DIVERGED } RunEnd;

// Goes on from the run's state until it ends, or `stop` is set on any machine. A run that finishes
// leaves the parameters to save in its `values` and in its memory; one that diverges sets `error`.
RunEnd train_epochs(Run *run, Checkpoint *checkpoint, Journal *journal,
                    const volatile sig_atomic_t *stop, Error *error);

#endif
