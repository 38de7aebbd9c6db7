// A run's full state, in MODEL.checkpoint. Only the reporting machine touches the file.
#ifndef RUNTIME_TRAIN_CHECKPOINT_H
#define RUNTIME_TRAIN_CHECKPOINT_H

#include "runtime/train/run.h"

typedef struct {
    Run *run;
    const char *path; // null if none is kept, as when the model goes to a device
    double due;       // when the next should be saved
    bool is_ours;     // whether the file was saved or resumed by this run
    bool has_failed;
    const char *data_checksums[2]; // found when first needed, since that reads every row
} Checkpoint;

// With --resume, replaces the run's state, its memory and its best weights with the saved ones.
bool checkpoint_start(Checkpoint *checkpoint, Run *run, Error *error);
bool checkpoint_save(Checkpoint *checkpoint, Error *error);
// A failure here is only a note: the model may yet fit on the disk.
void checkpoint_save_on_time(Checkpoint *checkpoint);

#endif
