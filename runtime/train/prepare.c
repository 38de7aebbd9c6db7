// From the options and the files to a run that is ready for its first step.
#include "runtime/train/run.h"

#include "runtime/model/weights.h"
#include "runtime/score/summary.h"
#include "runtime/train/initialise.h"
#include "runtime/train/order.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

constexpr int DEFAULT_EPOCHS = 100;
constexpr int DEFAULT_STEPS = 5000;

static bool apply_options(Run *run, Error *error) {
    const Options *options = run->options;
    Settings *settings = &run->settings;
    *settings = run->network->blueprint.settings;
    if (options->epochs)
        settings->epochs = options->epochs;
    if (options->rate > 0)
        settings->optimizer.rate = options->rate;
    if (options->has_seed)
        settings->seed = options->seed;
    if (options->valid)
        settings->validate = 0;
    if (!settings->patience || options->valid || settings->validate > 0)
        return true;
    fail(error, "`patience` watches the validation loss, and there are no validation rows");
    return with_hint(error, "add `validate 0.2` to the description, or give --valid DATA");
}

static void note_layers(Run *run, const Weights *weights) {
    const Blueprint *blueprint = &run->network->blueprint;
    const char *lists[2] = {nullptr, nullptr}; // fresh, and taken
    for (int i = 0; i < blueprint->parameter_count; i++) {
        const char *layer = blueprint->parameters[i].layer;
        const char **list = &lists[weights->values[i] != nullptr];
        if (i == 0 || strcmp(layer, blueprint->parameters[i - 1].layer) != 0)
            *list = *list ? arena_format(&run->arena, "%s, %s", *list, layer) : layer;
    }
    if (lists[0] || weights->unused)
        fprintf(stderr, "%s: note: took %s; starting fresh: %s\n", weights->path,
                lists[1] ? lists[1] : "nothing", lists[0] ? lists[0] : "nothing");
}

static bool start_parameters(Run *run, Weights *weights, Error *error) {
    const Blueprint *blueprint = &run->network->blueprint;
    run->value_count = blueprint_value_count(blueprint);
    run->values = ARENA_NEW(&run->arena, float, run->value_count);
    initialise_parameters(blueprint, run->settings.seed, run->values);
    if (!run->options->init)
        return true;
    if (!weights_load(&run->arena, run->options->init, blueprint, weights, error))
        return false;
    weights_apply(weights, blueprint, run->values);
    run->start_checksum = crc32_z(0, (const Bytef *)run->values, run->value_count * sizeof(float));
    if (is_reporter(run))
        note_layers(run, weights);
    if (!weights->source.is_fitted) {
        run->signature.input_scale = SCALE_NONE;
        if (run->signature.target_scale != TARGETS_LIKE_INPUTS)
            run->signature.target_scale = TARGETS_AS_GIVEN;
    }
    return true;
}

static Subset all_rows_of(Arena *arena, Dataset *dataset) {
    Subset subset = {dataset, nullptr, dataset_rows(dataset)};
    subset.rows = ARENA_NEW(arena, uint32_t, subset.count);
    for (size_t row = 0; row < subset.count; row++)
        subset.rows[row] = (uint32_t)row;
    return subset;
}

// Learns the schema from the file unless it is known.
static bool read_rows(Run *run, const char *path, const char *labels, bool schema_is_known,
                      Subset *subset, Error *error) {
    DataRequest request = data_request(run->options, path, labels);
    Dataset *dataset =
        schema_is_known
            ? dataset_load(&request, &run->signature, &run->schema, error)
            : dataset_learn(&run->arena, &request, &run->signature, &run->schema, error);
    if (!dataset)
        return false;
    *subset = all_rows_of(&run->arena, dataset);
    if (is_reporter(run))
        note_skipped_rows(path, dataset_skipped_rows(dataset));
    return subset->count || fail_at(error, path, 0, "it has no row with a target");
}

static bool split_rows(Run *run, Error *error) {
    Subset *training = &run->training, *validation = &run->validation;
    size_t count = training->count;
    bool stratified = run->schema.task == TASK_CLASSES;
    int *classes = allocate(count, sizeof *classes);
    bool *held = allocate(count, sizeof *held);
    for (size_t row = 0; stratified && row < count; row++)
        classes[row] = dataset_class(training->dataset, row);
    size_t held_count =
        hold_out(random_stream(run->settings.seed, FOR_SPLIT, 0), classes,
                 stratified ? run->schema.class_count : 1, count, run->settings.validate, held);
    *validation = (Subset){training->dataset, ARENA_NEW(&run->arena, uint32_t, held_count), 0};
    training->count = 0;
    for (size_t row = 0; row < count; row++) {
        Subset *subset = held[row] ? validation : training;
        subset->rows[subset->count++] = (uint32_t)row;
    }
    free(classes);
    free(held);
    if (held_count)
        return true;
    fail_at(error, run->options->data, 0, "`validate %g` leaves no validation row out of its %zu",
            run->settings.validate, count);
    return with_hint(error, "use more rows or a larger fraction, or remove `validate`");
}

// A convolution may go on to images of another size, whose channels keep their scales.
static Scaling stretch_scaling(Arena *arena, Scaling scaling, int from, int to) {
    Scaling stretched = identity_scaling(arena, to);
    for (int64_t i = 0; i < to; i++) {
        stretched.offsets[i] = scaling.offsets[i * from / to];
        stretched.divisors[i] = scaling.divisors[i * from / to];
    }
    return stretched;
}

// A pre-trained first layer expects its inputs in the same order and on the same scale.
static bool adopt_input_scaling(Run *run, const Weights *weights, Error *error) {
    const Schema *theirs = &weights->source.schema;
    Schema *ours = &run->schema;
    int their_width = weights->source.input_width, width = shape_size(run->signature.input);
    bool named = their_width == width &&
                 ((theirs->has_names && ours->has_names) || run->signature.input_column_count);
    for (int i = 0; named && i < ours->input_count && i < theirs->input_count; i++)
        if (!columns_alike(&ours->inputs[i], &theirs->inputs[i]))
            return fail_at(error, weights->path, 0,
                           "its input %d, `%s`, differs in name or categories from this run's `%s`",
                           i + 1, theirs->inputs[i].name, ours->inputs[i].name);
    ours->input_scaling = stretch_scaling(&run->arena, theirs->input_scaling, their_width, width);
    if (run->signature.autoencoder)
        ours->target_scaling = ours->input_scaling;
    return true;
}

static bool balance_classes(Run *run, Error *error) {
    if (run->schema.task != TASK_CLASSES)
        return fail_at(error, run->options->data, 0,
                       "`balance classes` needs one class a row, and its targets are not that");
    int count = run->schema.class_count, present = 0;
    size_t *rows = ARENA_NEW(&run->arena, size_t, count);
    for (size_t i = 0; i < run->training.count; i++)
        present += rows[dataset_class(run->training.dataset, run->training.rows[i])]++ == 0;
    float *weights = ARENA_NEW(&run->arena, float, count);
    for (int i = 0; i < count; i++)
        weights[i] = rows[i] ? (float)share_of(run->training.count, present * rows[i]) : 1;
    dataset_weigh(run->training.dataset, weights);
    return true;
}

static bool prepare_data(Run *run, const Weights *weights, Error *error) {
    const Options *options = run->options;
    int last = run->network->blueprint.parameter_count - 1;
    bool from_model = weights->source.is_fitted && last >= 0;
    bool takes_inputs = from_model && weights->values[0];
    bool takes_all = takes_inputs && weights->values[last] &&
                     weights->source.autoencoder == run->signature.autoencoder &&
                     weights->source.output_width == run->signature.output_width;
    Subset *training = &run->training;
    if ((takes_all && !weights_schema(weights, &run->signature, &run->schema, error)) ||
        !read_rows(run, options->data, options->labels, takes_all, training, error) ||
        (run->settings.validate > 0 && !split_rows(run, error)))
        return false;
    if (!takes_all)
        dataset_fit(&run->arena, training->dataset, training->rows, training->count, &run->schema);
    if ((takes_inputs && !takes_all && !adopt_input_scaling(run, weights, error)) ||
        !dataset_prepare(training->dataset, &run->schema, true, error) ||
        (run->settings.balance && !balance_classes(run, error)))
        return false;
    return !options->valid ||
           (read_rows(run, options->valid, options->valid_labels, true, &run->validation, error) &&
            dataset_prepare(run->validation.dataset, &run->schema, false, error));
}

static bool count_steps(Run *run, Error *error) {
    Settings *settings = &run->settings;
    size_t rows = run->training.count;
    if (settings->batch == BATCH_ALL && rows > INT_MAX)
        return fail_at(error, run->options->data, 0, "it has too many rows for `batch all`");
    if (settings->batch == BATCH_ALL || (size_t)settings->batch > rows)
        settings->batch = (int)rows;
    if (settings->batch_norm && rows == 1)
        return fail_at(error, run->options->data, 0, "`batch_norm` needs two rows or more");
    run->epoch_rows = rows - (settings->batch_norm && rows % settings->batch == 1);
    size_t steps = (run->epoch_rows + settings->batch - 1) / settings->batch;
    size_t enough = (DEFAULT_STEPS + steps - 1) / steps;
    if (settings->epochs == 0)
        settings->epochs = enough > DEFAULT_EPOCHS ? (int)enough : DEFAULT_EPOCHS;
    return true;
}

bool prepare_run(Run *run, Error *error) {
    run->signature = run->network->blueprint.signature;
    Weights weights = {};
    return apply_options(run, error) && start_parameters(run, &weights, error) &&
           prepare_data(run, &weights, error) && count_steps(run, error);
}
