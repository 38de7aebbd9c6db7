// --report: one self-contained page of pictures of a finished run.
#ifndef RUNTIME_REPORT_REPORT_H
#define RUNTIME_REPORT_REPORT_H

#include "runtime/train/run.h"

// The run's memory must hold the weights that were saved.
bool write_report(Run *run, const char *path, Error *error);

#endif
