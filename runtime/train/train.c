// The `train` command, from its checks to its outputs.
#include "runtime/commands.h"

#include "runtime/model/placement.h"
#include "runtime/report/report.h"
#include "runtime/train/epochs.h"
#include "runtime/train/progress.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile sig_atomic_t stop_signal;

static void ask_to_stop(int number) {
    if (!stop_signal)
        stop_signal = number;
}

static void handle_stop_signals(void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    sigaction(SIGPIPE, &action,
              nullptr); // Ctrl-C ends a `tee` too, which must not prevent the save
}

bool all_machines_succeed(const Run *run, bool succeeded, Error *error) {
    double *failures = allocate(run->machines.count, sizeof *failures);
    failures[run->machines.rank] = !succeeded;
    machines_sum(failures, run->machines.count);
    int first = 0;
    while (first < run->machines.count && failures[first] == 0)
        first++;
    free(failures);
    if (first != run->machines.rank)
        *error = (Error){};
    return succeeded && first == run->machines.count;
}

static bool check_before_work(const Run *run, Error *error) {
    const CompiledNetwork *network = run->network;
    const Options *options = run->options;
    if (!check_processor(network, error))
        return false;
    if (!network->learn)
        return fail(error, "this network cannot be trained: %s", network->untrainable);
    if (run->machines.count > 1 && !network->distributed)
        return fail(error, "this network was not compiled with --mpi");
    return !is_reporter(run) || (file_check_writable(options->output, error) &&
                                 (!options->log || strcmp(options->log, "-") == 0 ||
                                  file_check_writable(options->log, error)) &&
                                 (!options->report || file_check_writable(options->report, error)));
}

static bool check_same_data(const Run *run, Error *error) {
    if (run->machines.count == 1)
        return true;
    const Options *options = run->options;
    uint32_t ours[] = {dataset_checksum(run->training.dataset) ^ run->start_checksum,
                       options->valid ? dataset_checksum(run->validation.dataset) : 0};
    uint32_t first[] = {ours[0], ours[1]};
    machines_share(first, sizeof first);
    return memcmp(ours, first, sizeof ours) == 0 ||
           fail_at(error, ours[0] != first[0] ? options->data : options->valid, 0,
                   "rank %d read other data than rank 0", run->machines.rank);
}

static bool save_results(Run *run, const Checkpoint *checkpoint, Error *error) {
    print_outcome(run);
    Model model = model_of(&run->arena, &run->network->blueprint, &run->schema, run->values);
    if (!model_save(&model, run->options->output, error))
        return false;
    fprintf(stderr, "saved %s\n", run->options->output);
    if (checkpoint->path)
        unlink(checkpoint->path);
    return !run->options->report || write_report(run, run->options->report, error);
}

static bool conclude(Run *run, RunEnd end, Checkpoint *checkpoint, Error *error) {
    if (end == RUN_FINISHED)
        return save_results(run, checkpoint, error);
    if (end == RUN_DIVERGED && checkpoint->is_ours)
        unlink(checkpoint->path); // resuming it could only diverge again
    if (end == RUN_INTERRUPTED && checkpoint->path && checkpoint_save(checkpoint, error))
        fprintf(stderr, "stopped in epoch %d and saved %s; add --resume to go on\n",
                run->state.epochs_done + 1, checkpoint->path);
    return false;
}

static bool train(Runner *runner, void *context, Error *error) {
    Run *run = context;
    run->runner = runner;
    runner_make_room(runner, run->training.dataset);
    if (run->validation.dataset)
        runner_make_room(runner, run->validation.dataset);
    network_write(run->network, PARAMETERS_ONLY, run->values, runner->memory);
    run->state.cursor.beta1_power = run->state.cursor.beta2_power = 1;
    Checkpoint checkpoint;
    Journal journal;
    if (!checkpoint_start(&checkpoint, run, error) ||
        !all_machines_succeed(run, journal_open(&journal, run, error), error))
        return false;
    handle_stop_signals(ask_to_stop);
    RunEnd end = train_epochs(run, &checkpoint, &journal, &stop_signal, error);
    Error log_error;
    bool logged = journal_close(&journal, &log_error);
    bool done = !is_reporter(run) || conclude(run, end, &checkpoint, error);
    if (done && !logged)
        *error = log_error;
    if (end != RUN_INTERRUPTED)
        stop_signal = 0;
    return all_machines_succeed(run, done && logged, error);
}

bool run_train(const CompiledNetwork *network, const Options *options, Error *error) {
    Run *run = allocate(1, sizeof *run);
    run->network = network;
    run->options = options;
    run->machines = machines_join();
    bool done = all_machines_succeed(run, check_before_work(run, error) && prepare_run(run, error),
                                     error) &&
                all_machines_succeed(run, check_same_data(run, error), error) &&
                with_runner(network, options->threads, run->machines, train, run, error);
    if (run->validation.dataset && run->validation.dataset != run->training.dataset)
        dataset_free(run->validation.dataset);
    if (run->training.dataset)
        dataset_free(run->training.dataset);
    if (!done && (stop_signal || run->machines.count > 1)) { // before a signal or mpirun ends us
        error_report(error);
        *error = (Error){};
    }
    arena_free(&run->arena);
    free(run);
    machines_leave();
    handle_stop_signals(SIG_DFL);
    if (stop_signal) // so that a shell or make sees why the run ended, and stops too
        raise(stop_signal);
    return done;
}
