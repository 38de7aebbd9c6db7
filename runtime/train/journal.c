#include "runtime/train/journal.h"

#include "runtime/model/placement.h"
#include "runtime/model/weights.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int TRACED_VALUE_LIMIT = 64;

static bool open_log(Journal *journal, const char *path, Error *error) {
    int64_t *length = &journal->run->state.log_bytes;
    struct stat status;
    if (strcmp(path, "-") == 0) {
        journal->log = stdout;
        return true;
    }
    if (stat(path, &status) != 0 || status.st_size < *length || truncate(path, *length) != 0)
        *length = 0;
    journal->log = fopen(path, *length ? "a" : "w");
    return journal->log || fail_at(error, path, 0, "cannot write it: %s", strerror(errno));
}

bool journal_open(Journal *journal, Run *run, Error *error) {
    *journal = (Journal){.run = run};
    if (!is_reporter(run))
        return true;
    if (run->options->trace) {
        journal->before = ARENA_NEW(&run->arena, float, run->value_count);
        journal->after = ARENA_NEW(&run->arena, float, run->value_count);
        network_read(run->network, PARAMETERS_ONLY, run->runner->memory, journal->before);
    }
    return !run->options->log || open_log(journal, run->options->log, error);
}

// Each trained layer's label, and the Euclidean length of the change in its parameters.
static void trace_updates(const Journal *journal, FILE *line) {
    const Blueprint *blueprint = &journal->run->network->blueprint;
    const Parameter *end = blueprint->parameters + blueprint->parameter_count;
    double squares = 0;
    size_t next = 0;
    for (const Parameter *parameter = blueprint->parameters; parameter < end; parameter++) {
        for (size_t left = parameter_size(parameter); left; left--, next++) {
            double change = (double)journal->after[next] - journal->before[next];
            squares += parameter->trained ? change * change : 0;
        }
        if (parameter + 1 < end && strcmp(parameter->layer, parameter[1].layer) == 0)
            continue;
        fprintf(line, " %s=%.4g", parameter->layer, sqrt(squares));
        squares = 0;
    }
}

// Six digits, so that a sum such as 0.1 - 1 + 1 reads as it would on paper.
static void trace_weights(const Journal *journal, FILE *line) {
    const Run *run = journal->run;
    float rounded[TRACED_VALUE_LIMIT];
    Arena arena = {};
    for (size_t i = 0; i < run->value_count; i++)
        rounded[i] = strtof(arena_format(&arena, "%.6g", journal->after[i]), nullptr);
    Model model = model_of(&arena, &run->network->blueprint, &run->schema, rounded);
    fputs("  ", line);
    tensors_to_json(line, &model, false);
    arena_free(&arena);
}

void journal_step(Journal *journal, double loss) {
    const Run *run = journal->run;
    if (!journal->before)
        return;
    network_read(run->network, PARAMETERS_ONLY, run->runner->memory, journal->after);
    char *text = nullptr;
    size_t length = 0;
    FILE *line = open_memstream(&text, &length); // standard error has no buffer
    if (!line)
        out_of_memory();
    fprintf(line, "epoch %d step %" PRIu64 ": loss %.6g, updates", run->state.epochs_done + 1,
            run->state.cursor.step, loss);
    trace_updates(journal, line);
    fputc('\n', line);
    if (run->value_count <= TRACED_VALUE_LIMIT)
        trace_weights(journal, line);
    fclose(line);
    fputs(text, stderr);
    free(text);
    memcpy(journal->before, journal->after, run->value_count * sizeof(float));
}

[[gnu::format(printf, 2, 3)]] static void add_to_log(Journal *journal, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vfprintf(journal->log, format, arguments);
    va_end(arguments);
    if (length < 0)
        journal->log_fault = errno;
    else
        journal->run->state.log_bytes += length;
}

void journal_epoch(Journal *journal, double rate, double seconds) {
    const Run *run = journal->run;
    const EpochFigures *figures = &run->state.last;
    if (!journal->log)
        return;
    add_to_log(journal, "{\"epoch\": %d, \"loss\": %.9g, \"rate\": %.9g, \"seconds\": %.6g",
               figures->epoch, figures->loss, rate, seconds);
    if (run->validation.count)
        add_to_log(journal, ", \"valid_loss\": %.9g", figures->valid_loss);
    if (has_accuracy(run))
        add_to_log(journal, ", \"valid_accuracy\": %.9g", figures->valid_accuracy);
    add_to_log(journal, "}\n");
}

void journal_flush(Journal *journal) {
    if (journal->log && fflush(journal->log) != 0)
        journal->log_fault = errno;
}

bool journal_close(Journal *journal, Error *error) {
    journal_flush(journal);
    if (journal->log && journal->log != stdout)
        fclose(journal->log);
    journal->log = nullptr;
    return !journal->log_fault || fail_at(error, journal->run->options->log, 0,
                                          "cannot write it: %s", strerror(journal->log_fault));
}
