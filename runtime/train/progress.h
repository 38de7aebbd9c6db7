// What a run says on standard error: a bar on a terminal, and elsewhere a line now and then.
#ifndef RUNTIME_TRAIN_PROGRESS_H
#define RUNTIME_TRAIN_PROGRESS_H

#include "runtime/train/run.h"

typedef struct {
    const Run *run;
    bool as_bar;
    double due;
} Progress;

// Put before a message, this clears any bar away.
const char *erase_line(void);

Progress progress_start(const Run *run);
void progress_update(Progress *progress, double now);
void progress_end(const Progress *progress);

// How the run went, once it is over.
void print_outcome(const Run *run);

#endif
