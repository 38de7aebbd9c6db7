// One training run: what its parts in this folder share.
#ifndef RUNTIME_TRAIN_RUN_H
#define RUNTIME_TRAIN_RUN_H

#include "runtime/options.h"
#include "runtime/run/runner.h"
#include "runtime/train/schedule.h"

typedef struct {
    int epoch; // from 1; 0 if there has been none
    double loss, valid_loss, valid_accuracy;
} EpochFigures;

constexpr int CURVE_POINTS = 512;

// Every 2^thinning-th epoch, so that a run of any length fits.
typedef struct {
    int count, thinning;
    EpochFigures points[CURVE_POINTS];
} Curve;

// How far the current epoch has come. Each thread steps a copy of its own.
typedef struct {
    size_t row;
    uint64_t step; // over the whole run, like the powers of Adam's betas
    double beta1_power, beta2_power;
    double loss_sum; // over rows
} Cursor;

// All that changes as a run goes on, but for the network's memory and the best weights.
typedef struct {
    int epochs_done;
    Cursor cursor;
    double epoch_seconds, seconds;
    Plateau plateau;
    EpochFigures last, best;
    int64_t log_bytes;
    Curve curve;
} RunState;

// Some of a dataset's rows, in file order.
typedef struct {
    Dataset *dataset;
    uint32_t *rows;
    size_t count;
} Subset;

typedef struct {
    Arena arena;
    const CompiledNetwork *network;
    const Options *options;
    Machines machines;

    Settings settings;   // after the options, and with `batch` and `epochs` as real counts
    Signature signature; // with no scaling, if bare weights were given
    Schema schema;
    Subset training, validation; // the second may be empty, or share the first's dataset
    size_t epoch_rows;
    uint32_t start_checksum; // of the initial parameters

    Runner *runner;
    RunState state;
    // Every parameter, one after another: the initial ones, then the best, and those to save.
    float *values;
    size_t value_count;
} Run;

static inline bool is_reporter(const Run *run) { return run->machines.rank == 0; }

static inline bool has_accuracy(const Run *run) {
    return run->validation.count && run->schema.task != TASK_REGRESSION;
}

// Reads the data and --init, and fills in everything above `runner`, and the initial values.
bool prepare_run(Run *run, Error *error);

// Takes up to `steps` more steps of the epoch, over the rows in `order`.
void take_steps(Run *run, const uint32_t *order, double rate, size_t steps);

// Whether every machine succeeded. The first that failed keeps its error, and the others are mute.
bool all_machines_succeed(const Run *run, bool succeeded, Error *error);

#endif
