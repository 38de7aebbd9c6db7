// The command line, for bakeprop and for standalone trainers alike.
#ifndef RUNTIME_OPTIONS_H
#define RUNTIME_OPTIONS_H

#include "runtime/data/dataset.h"
#include "runtime/support/error.h"

#include <stdint.h>

// The groups of options that a command can take.
typedef enum {
    TAKES_OUTPUT = 1 << 0,     // -o, which is then required
    TAKES_ISA = 1 << 1,        // --isa
    TAKES_DUMP = 1 << 2,       // --dump
    TAKES_MPI = 1 << 3,        // --mpi
    TAKES_DATA = 1 << 4,       // --labels --header --no-header --encoding
    TAKES_THREADS = 1 << 5,    // --threads
    TAKES_TRAINING = 1 << 6,   // --valid --epochs --rate ...
    TAKES_FILL = 1 << 7,       // --fill
    TAKES_JSON = 1 << 8,       // --json
    TAKES_PREDICTION = 1 << 9, // --probabilities --keep
    TAKES_GUESSES = 1 << 10,   // --target --ignore --numbers --categories
    TAKES_EXPORT = 1 << 11,    // --double --int8 --gradient --trainable
} OptionGroup;

// What was not given is null, 0 or false.
typedef struct {
    const char *network, *model, *data, *weights; // the operands NET.nn, MODEL, DATA and WEIGHTS
    const char *output, *isa, *dump;
    bool mpi;

    const char *labels, *encoding;
    bool header, no_header, fill;

    const char *valid, *valid_labels, *init, *log, *report;
    int epochs, threads;
    double rate;
    uint64_t seed;
    bool has_seed, no_shuffle, resume, trace;

    bool json, probabilities;
    const char *keep;

    const char *target, *ignore, *numbers, *categories;

    const char *int8;
    bool double_inputs, gradient, trainable;
} Options;

typedef struct {
    const char *name;
    const char *operands; // as the help shows them, such as "NET.nn DATA"
    const char *output;   // what -o names, such as "MODEL"
    const char *summary;
    unsigned takes; // OptionGroups
    bool (*run)(Arena *arena, const Options *options, Error *error);
} Command;

// Parses the line, answers --help and --version, refuses an output that is also an input, runs
// the command, checks that standard output was written, and returns the exit status.
int run_command_line(const Command *commands, int command_count, int argc, char **argv);

// Where a run that writes to -o keeps its state.
const char *checkpoint_path(Arena *arena, const Options *options);

// How the options ask for this file to be read.
DataRequest data_request(const Options *options, const char *path, const char *labels);

#endif
