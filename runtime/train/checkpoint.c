#include "runtime/train/checkpoint.h"

#include "runtime/model/placement.h"
#include "runtime/model/safetensors.h"
#include "runtime/model/schema_json.h"
#include "runtime/support/clock.h"
#include "runtime/train/progress.h"
#include "runtime/version.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

// The pause after a save is long enough for saving to take under 1% of the time.
static const double least_pause = 2, pause_per_second_of_saving = 150;
static const double expected_bytes_per_second = 1e9;

// Something that must not change between a checkpoint and its resumption.
typedef struct {
    const char *name, *value;
} Condition;

constexpr int CONDITION_COUNT = 8;

static const char *checksum_of_rows(Run *run, const Subset *subset) {
    const Scaling *scaling = &run->schema.input_scaling;
    size_t bytes = shape_size(run->signature.input) * sizeof(double);
    return arena_format(&run->arena, "%zu %08" PRIx32 " %08lx %08lx", subset->count,
                        dataset_checksum(subset->dataset),
                        crc32_z(0, (const Bytef *)scaling->offsets, bytes),
                        crc32_z(0, (const Bytef *)scaling->divisors, bytes));
}

static void list_conditions(Arena *arena, Checkpoint *checkpoint, Condition *conditions) {
    Run *run = checkpoint->run;
    const char **checksums = checkpoint->data_checksums;
    if (!checksums[0]) {
        checksums[0] = checksum_of_rows(run, &run->training);
        checksums[1] = run->options->valid ? checksum_of_rows(run, &run->validation) : "none";
    }
    const char *columns = schema_to_json(arena, &run->schema);
    const Condition all[CONDITION_COUNT] = {
        {"run", BAKEPROP_VERSION},
        {"description", run->network->blueprint.description},
        {"seed", arena_format(arena, "%" PRIu64, run->settings.seed)},
        {"learning rate", arena_format(arena, "%a", run->settings.optimizer.rate)},
        {"use of --no-shuffle", run->options->no_shuffle ? "yes" : "no"},
        {"use of --init", arena_format(arena, "%08" PRIx32, run->start_checksum)},
        {"training or validation data",
         arena_format(arena, "%s %s %s", checksums[0], checksums[1], columns ? columns : "")},
        {"number of epochs", arena_format(arena, "%d", run->settings.epochs)},
    };
    memcpy(conditions, all, sizeof all);
}

// The best weights are kept only once there are some.
static int list_tensors(const Run *run, const float *memory, StoredTensor tensors[3]) {
    int count = (int)network_value_count(run->network, WITH_MOMENTS);
    tensors[0] = (StoredTensor){"state", "U8", 1, {sizeof run->state}, &run->state};
    tensors[1] = (StoredTensor){"parameters and moments", "F32", 1, {count}, memory};
    tensors[2] = (StoredTensor){"best", "F32", 1, {(int)run->value_count}, run->values};
    return run->state.best.epoch ? 3 : 2;
}

bool checkpoint_save(Checkpoint *checkpoint, Error *error) {
    const Run *run = checkpoint->run;
    Arena arena = {};
    Condition conditions[CONDITION_COUNT];
    list_conditions(&arena, checkpoint, conditions);
    double start = seconds_now();
    float *memory = ARENA_NEW(&arena, float, network_value_count(run->network, WITH_MOMENTS));
    network_read(run->network, WITH_MOMENTS, run->runner->memory, memory);
    StoredTensor tensors[3];
    Safetensors file = {json_object(), tensors, list_tensors(run, memory, tensors)};
    for (int i = 0; i < CONDITION_COUNT; i++)
        json_object_set_new(file.metadata, conditions[i].name, json_string(conditions[i].value));
    bool saved = safetensors_write(&file, checkpoint->path, error);
    safetensors_close(&file);
    arena_free(&arena);
    checkpoint->is_ours |= saved;
    double end = seconds_now();
    checkpoint->due = end + fmax(least_pause, (end - start) * pause_per_second_of_saving);
    return saved;
}

void checkpoint_save_on_time(Checkpoint *checkpoint) {
    Error error;
    bool failed = !checkpoint_save(checkpoint, &error);
    if (failed && !checkpoint->has_failed)
        fprintf(stderr, "%s%s: note: %s; training goes on\n", erase_line(), error.place,
                error.message);
    checkpoint->has_failed = failed;
}

static bool check_conditions(Arena *arena, Checkpoint *checkpoint, const Safetensors *file,
                             Error *error) {
    Condition conditions[CONDITION_COUNT];
    list_conditions(arena, checkpoint, conditions);
    for (int i = 0; i < CONDITION_COUNT; i++) {
        const char *saved = safetensors_text(file, conditions[i].name);
        if (saved && strcmp(saved, conditions[i].value) == 0)
            continue;
        return fail_at(error, checkpoint->path, 0, "cannot resume: the %s has changed",
                       i == 0 ? "version of bakeprop" : conditions[i].name);
    }
    return true;
}

static bool state_is_possible(const Run *run) {
    const RunState *state = &run->state;
    return state->epochs_done >= 0 && state->epochs_done <= run->settings.epochs &&
           state->cursor.row <= run->epoch_rows && state->best.epoch >= 0 &&
           state->best.epoch <= state->epochs_done && state->curve.count >= 0 &&
           state->curve.count < CURVE_POINTS && state->curve.thinning >= 0 &&
           state->curve.thinning < 31 && state->log_bytes >= 0;
}

static bool take_tensor(const Safetensors *file, const StoredTensor *wanted, void *into) {
    size_t count = wanted->shape[0];
    const void *bytes = safetensors_find(file, wanted->name, wanted->type, count);
    if (bytes)
        memcpy(into, bytes, strcmp(wanted->type, "F32") == 0 ? count * sizeof(float) : count);
    return bytes != nullptr;
}

static bool restore(Checkpoint *checkpoint, float *memory, Error *error) {
    Run *run = checkpoint->run;
    Arena arena = {};
    Contents contents;
    Safetensors file = {};
    StoredTensor tensors[3];
    list_tensors(run, memory, tensors);
    bool restored = file_read(&arena, checkpoint->path, 4 * MODEL_BYTES_LIMIT, &contents, error) &&
                    safetensors_open(&arena, checkpoint->path, contents, &file, error) &&
                    check_conditions(&arena, checkpoint, &file, error);
    if (restored && !(safetensors_is_ours(&file) && take_tensor(&file, &tensors[0], &run->state) &&
                      state_is_possible(run) && take_tensor(&file, &tensors[1], memory) &&
                      (!run->state.best.epoch || take_tensor(&file, &tensors[2], run->values))))
        restored = fail_at(error, checkpoint->path, 0, "its contents do not fit this network");
    safetensors_close(&file);
    arena_free(&arena);
    if (!restored)
        return with_hint(error,
                         "run the command as it first was, or without --resume to start over");
    fprintf(stderr, "resuming in epoch %d\n", run->state.epochs_done + 1);
    checkpoint->is_ours = true;
    return true;
}

// Every machine gets the state from the one that reads it.
static bool resume(Checkpoint *checkpoint, bool exists, Error *error) {
    Run *run = checkpoint->run;
    machines_share(&exists, sizeof exists);
    if (!exists) {
        if (is_reporter(run))
            fprintf(stderr,
                    "note: there is no checkpoint, so training starts from the beginning\n");
        return true;
    }
    size_t count = network_value_count(run->network, WITH_MOMENTS);
    float *memory = allocate(count, sizeof(float));
    bool resumed =
        all_machines_succeed(run, !is_reporter(run) || restore(checkpoint, memory, error), error);
    if (resumed) {
        machines_share(&run->state, sizeof run->state);
        machines_share(run->values, run->value_count * sizeof(float));
        machines_share(memory, count * sizeof(float));
        network_write(run->network, WITH_MOMENTS, memory, run->runner->memory);
    }
    free(memory);
    return resumed;
}

bool checkpoint_start(Checkpoint *checkpoint, Run *run, Error *error) {
    size_t count = network_value_count(run->network, WITH_MOMENTS);
    double saving = (double)(count * sizeof(float)) / expected_bytes_per_second;
    *checkpoint = (Checkpoint){
        .run = run, .due = seconds_now() + fmax(least_pause, saving * pause_per_second_of_saving)};
    struct stat status;
    bool to_device = stat(run->options->output, &status) == 0 && !S_ISREG(status.st_mode);
    if (is_reporter(run) && !to_device && count <= INT_MAX)
        checkpoint->path = checkpoint_path(&run->arena, run->options);
    bool exists = checkpoint->path && access(checkpoint->path, F_OK) == 0;
    if (run->options->resume)
        return resume(checkpoint, exists, error);
    if (exists)
        fprintf(stderr, "%s: note: starting over, since --resume was not given\n",
                checkpoint->path);
    return true;
}
