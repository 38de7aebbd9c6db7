#include "tests/support/reference_trial.h"

#include "tests/numeric/driver/job.h"
#include "tests/support/sandbox.h"

#include <math.h>
#include <stdio.h>

constexpr int STEPS = 4;
constexpr int BATCH_ALL_ROWS = 700;
constexpr int DRAW_LIMIT = 100;

// What the reference made of the job in the file "job".
typedef struct {
    RefModel *model;
    double *initial[4 * REF_LAYER_LIMIT];
    double step_losses[STEPS], margin;
    int rows;
} Expected;

static void put_floats(FILE *job, const double *values, int count) {
    for (int i = 0; i < count; i++)
        fwrite(&(float){(float)values[i]}, sizeof(float), 1, job);
}

static void put_problem(FILE *job, Expected *e, const double *data, TargetForm form) {
    const RefModel *model = e->model;
    int targets = form == TARGETS_FULL ? model->outputs : form == TARGETS_CLASS;
    Job header = {model->tensor_count, e->rows, model->inputs + targets + model->network.balance,
                  form, STEPS};
    fwrite(&header, sizeof header, 1, job);
    for (int i = 0; i < model->tensor_count; i++) {
        const RefTensor *t = &model->tensors[i];
        JobTensor tensor = {.count = t->count};
        snprintf(tensor.name, sizeof tensor.name, "%s", t->name);
        fwrite(&tensor, sizeof tensor, 1, job);
        put_floats(job, t->values, t->count);
        e->initial[i] = arena_copy(&test_arena, t->values, t->count, sizeof(double));
    }
    for (int r = 0; r < e->rows; r++) {
        const double *row = data + r * ref_row_width(model);
        put_floats(job, row, model->inputs + (form == TARGETS_FULL ? model->outputs : 0));
        for (int unit = 0; form == TARGETS_CLASS && unit < model->outputs; unit++)
            put_floats(job, &(double){unit}, row[model->inputs + unit] == 1);
        put_floats(job, row + ref_row_width(model) - 1, model->network.balance);
    }
}

static uint32_t *rows_in_order(int rows) {
    uint32_t *order = ARENA_NEW(&test_arena, uint32_t, rows);
    for (int i = 0; i < rows; i++)
        order[i] = i;
    return order;
}

static const uint32_t *shuffled_rows(int rows, RefRandom *random) {
    uint32_t *order = rows_in_order(rows);
    for (int i = rows - 1; i > 0; i--) {
        uint32_t other = ref_below(random, i + 1), kept = order[i];
        order[i] = order[other];
        order[other] = kept;
    }
    return order;
}

// Full batches, each followed by a partial one in which the rows left over would show.
static int rows_in_step(const RefNetwork *network, int step, RefRandom *random) {
    int full = network->batch == REF_BATCH_ALL ? BATCH_ALL_ROWS : network->batch;
    int least = ref_has_layer(network, REF_BATCH_NORM) ? 5 : 1;
    if (step % 2 == 0 || full <= least)
        return full;
    return step == 1 ? least + ref_below(random, full - least) : least;
}

static Expected write_job(const RefNetwork *network, TargetForm form, RefRandom *random) {
    Expected e = {.rows = rows_in_step(network, 0, random) + 7};
    e.model = ref_model(&test_arena, network, e.rows, random);
    const double *data = ref_data(&test_arena, e.model, e.rows, form == TARGETS_CLASS, random);
    FILE *job = open_file("job", "wb");
    put_problem(job, &e, data, form);
    for (int i = 0; i < STEPS; i++) {
        JobStep step = {.rows = rows_in_step(network, i, random)};
        step.dropout_key = 0xfffffffeU + 0x6c8e9cf5U * i;
        step.pace = (Pace){(network->optimizer >= REF_ADAM ? 0.004 : 0.03) / (1 + 0.2 * i),
                           1 / (1 - pow(REF_BETA1, i + 1)), 1 / sqrt(1 - pow(REF_BETA2, i + 1))};
        RefBatch batch = {data, shuffled_rows(e.rows, random), step.rows, true, step.dropout_key};
        fwrite(&step, sizeof step, 1, job);
        fwrite(batch.order, sizeof(uint32_t), step.rows, job);
        e.step_losses[i] = ref_forward(e.model, &batch);
        ref_backward(e.model, &batch);
        ref_update(e.model, step.pace.rate);
    }
    cr_assert(fclose(job) == 0);
    e.margin = e.model->margin;
    ref_forward(e.model, &(RefBatch){data, rows_in_order(e.rows), .rows = e.rows});
    return e;
}

// Draws until the training run keeps clear of every kink, where float and double may part ways.
static Expected write_fair_job(const Trial *trial, TargetForm form) {
    RefRandom random = ref_seed(3 * trial->seed + form);
    for (int draw = 0;; draw++) {
        cr_assert(draw < DRAW_LIMIT, "every run comes too near a kink");
        Expected expected = write_job(trial->network, form, &random);
        if (expected.margin > 1e-6)
            return expected;
    }
}

typedef struct {
    const float *next;
    double looseness;
    const char *title;
} Reader;

// The error is measured against the largest change from `initial`, or else the largest value.
static void compare(Reader *reader, const char *what, const double *expected, const double *initial,
                    int count) {
    const float *actual = reader->next;
    double largest = 0, change = 0;
    int worst = 0, wrong = 0;
    for (int i = 0; i < count; i++) {
        largest = fmax(largest, fabs(expected[i]));
        change = fmax(change, initial ? fabs(expected[i] - initial[i]) : 0);
    }
    double allowed = reader->looseness * (initial ? 5e-4 * change + 1e-6 * (largest + (change > 0))
                                                  : 5e-5 * largest + 1e-6);
    for (int i = 0; i < count; i++) {
        wrong += !(fabs(actual[i] - expected[i]) <= allowed);
        if (isnan(actual[i]) ||
            fabs(actual[i] - expected[i]) > fabs(actual[worst] - expected[worst]))
            worst = i;
    }
    cr_assert(wrong == 0, "%s[%d] is %.9g, not %.9g (was %.9g); %d of %d are off by over %.2g\n%s",
              what, worst, actual[worst], expected[worst], initial ? initial[worst] : NAN, wrong,
              count, allowed, reader->title);
    reader->next += count;
}

static void compare_result(const Expected *e, const char *path, const char *title) {
    const RefModel *model = e->model;
    size_t length = 0, floats = STEPS + (size_t)e->rows * (model->outputs + 1);
    const char *bytes = read_bytes(path, &length);
    for (int i = 0; i < model->tensor_count; i++)
        floats += model->tensors[i].count;
    cr_assert(length == floats * sizeof(float), "the output width is wrong\n%s", title);
    Reader reader = {arena_copy(&test_arena, bytes, floats, sizeof(float)),
                     model->network.bf16 ? 400 : 1, title};
    for (int i = 0; i < STEPS; i++)
        compare(&reader, arena_format(&test_arena, "step %d's loss", i), &e->step_losses[i],
                nullptr, 1);
    for (int i = 0; i < model->tensor_count; i++) {
        const RefTensor *t = &model->tensors[i];
        compare(&reader, t->name, t->values, e->initial[i], t->count);
    }
    compare(&reader, "output", ref_outputs(model), nullptr, e->rows * model->outputs);
    compare(&reader, "row loss", model->losses, nullptr, e->rows);
}

// Returns the size of the team that the driver used.
static const char *drive(const Toolchain *chain, const char *result, const char *threads,
                         const char *title) {
    return run_driver(chain, (const char *[]){"job", result, threads}, title);
}

static void run_job(const Trial *trial, const Toolchain *chain, TargetForm form,
                    const char *title) {
    title =
        arena_format(&test_arena, "%s, %s", form == TARGETS_CLASS ? "classes" : "values", title);
    Expected expected = write_fair_job(trial, form);
    drive(chain, "alone", "1", title);
    compare_result(&expected, "alone", title);
    const char *const teams[] = {"3", "2", "8"};
    for (int i = 0; i < (trial->large ? COUNT_OF(teams) : 1); i++) {
        const char *used = drive(chain, "team", teams[i], title);
        cr_assert(used[0] == teams[i][0] || !trial->large, "it uses no threads\n%s", title);
        cr_assert(files_are_equal("alone", "team"),
                  "the bits change with %c threads and new memory for each step\n%s", *used, title);
    }
}

void run_trial(const Trial *trial) {
    const RefNetwork *network = trial->network;
    Toolchain chain = choose_toolchain(trial->isa, trial->seed);
    if (trial->large && chain.emulated)
        cr_skip_test("too large to emulate on %s", chain.isa);
    const char *description = ref_describe(&test_arena, network);
    const char *title = arena_format(&test_arena, "%s, %s, seed %u:\n%s", chain.isa, chain.compiler,
                                     trial->seed, description);
    write_text("net.nn", description);
    RUN_OK("bakeprop", "emit", "net.nn", "-o", "net", "--isa", chain.isa);
    const char *sources[] = {"-Inet/bakeprop-src", "net/net.c",
                             (SOURCE_DIR "/tests/numeric/driver/driver.c"), "-pthread", nullptr};
    build_driver(&chain, sources, title);
    run_job(trial, &chain, network->autoencoder ? TARGETS_ABSENT : TARGETS_FULL, title);
    if (strstr(description, "softmax"))
        run_job(trial, &chain, TARGETS_CLASS, title);
}
