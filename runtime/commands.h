// The commands that bakeprop and a standalone trainer share.
#ifndef RUNTIME_COMMANDS_H
#define RUNTIME_COMMANDS_H

#include "runtime/compiled.h"
#include "runtime/model/model.h"
#include "runtime/options.h"

enum {
    TRAIN_TAKES = TAKES_OUTPUT | TAKES_DATA | TAKES_THREADS | TAKES_TRAINING,
    EVAL_TAKES = TAKES_DATA | TAKES_THREADS | TAKES_FILL | TAKES_JSON,
    PREDICT_TAKES = TAKES_DATA | TAKES_THREADS | TAKES_FILL | TAKES_PREDICTION,
};

bool run_train(const CompiledNetwork *network, const Options *options, Error *error);
bool run_eval(const CompiledNetwork *network, const Model *model, const Options *options,
              Error *error);
bool run_predict(const CompiledNetwork *network, const Model *model, const Options *options,
                 Error *error);

#endif
