// The records that a user can ask a run for: --log and --trace.
#ifndef RUNTIME_TRAIN_JOURNAL_H
#define RUNTIME_TRAIN_JOURNAL_H

#include "runtime/train/run.h"

typedef struct {
    Run *run;
    FILE *log;
    int log_fault;         // the errno of a write that failed
    float *before, *after; // the parameters around a traced step
} Journal;

// A resumed run's log is cut back to where the checkpoint was saved.
bool journal_open(Journal *journal, Run *run, Error *error);
void journal_step(Journal *journal, double loss);
void journal_epoch(Journal *journal, double rate, double seconds);
void journal_flush(Journal *journal);
bool journal_close(Journal *journal, Error *error);

#endif
