// The training loop around a network that only records what it is handed. Its one weight counts
// the steps, and each row's input is the row's number.
#include "runtime/commands.h"

#include "tests/support/training.h"

#include <criterion/redirect.h>
#include <math.h>

SANDBOXED_SUITE(loop);

constexpr int MOST_ROWS = 100;
constexpr int MOST_CALLS = 64;

typedef struct {
    int uses[MOST_ROWS], validations[MOST_ROWS], calls;
    float weights[MOST_ROWS];
    Batch batches[MOST_CALLS];
    Pace paces[MOST_CALLS];
    bool splits_steps, spoils_weight;
} Record;

static Record record;

static void update(float *memory, const Pace *, const Team *) {
    memory[0] += record.spoils_weight ? INFINITY : 1;
}

static float learn(float *memory, const Batch *batch, const Pace *pace, const Team *team) {
    float loss = 0;
    for (int i = 0; i < batch->rows; i++) {
        const float *row = batch->data + batch->order[i] * batch->stride;
        record.uses[(int)row[0]]++;
        record.weights[(int)row[0]] = row[batch->stride - 1];
        loss += row[0] * batch->row_share;
    }
    record.batches[record.calls % MOST_CALLS] = *batch;
    record.paces[record.calls++ % MOST_CALLS] = *pace;
    if (!record.splits_steps)
        update(memory, pace, team);
    return loss;
}

// The loss is least after four steps.
static void infer(float *memory, const Batch *batch, float *outputs, float *losses, const Team *) {
    for (int i = 0; i < batch->rows; i++) {
        record.validations[(int)batch->data[batch->order[i] * batch->stride]]++;
        outputs[2 * i] = outputs[2 * i + 1] = 0.5f;
        losses[i] = 1 + fabsf(memory[0] - 4);
    }
}

static bool yes(void) { return true; }
static bool no(void) { return false; }

static CompiledNetwork recorder(Settings settings) {
    static const Parameter parameter = {"layer1", "weight", 1, {1}, INIT_ZEROS, true};
    static const Placement placement = {.extents = {1, 1, 1, 1}};
    record = (Record){};
    Signature signature = {.input = {1, 1, 1, 1},
                           .output_width = 2,
                           .output_kind = OUTPUT_SOFTMAX,
                           .output_activation = "softmax",
                           .output_high = 1};
    return (CompiledNetwork){.blueprint = {"net", "", "", signature, settings, &parameter, 1},
                             .placements = &placement,
                             .isa = "scalar",
                             .cpu_is_able = yes,
                             .useful_threads = 1,
                             .memory_floats = 1,
                             .learn_rows = MOST_ROWS,
                             .learn = learn,
                             .infer_rows = 3,
                             .infer = infer};
}

// The rows are sorted by class, and the last quarter are of class 1. Returns any error's text.
static const char *try_training(const CompiledNetwork *network, int rows) {
    const char *table = "";
    for (int row = 0; row < rows; row++)
        table = arena_format(&test_arena, "%s%d,%d\n", table, row, row >= rows * 3 / 4);
    write_text("data.csv", table);
    cr_redirect_stderr();
    Error error = {};
    Options options = {.data = "data.csv", .output = "model", .log = "log"};
    if (run_train(network, &options, &error))
        return nullptr;
    return arena_format(&test_arena, "%s %s", error.message, error.hint);
}

static void train(const CompiledNetwork *network, int rows) {
    const char *fault = try_training(network, rows);
    cr_assert(fault == nullptr, "%s", fault);
}

static void expect_refusal(const CompiledNetwork *network, int rows, const char *part) {
    const char *fault = try_training(network, rows);
    assert_contains(fault ? fault : "no error", part);
    cr_assert(file_exists("model") == false);
}

static float saved_weight(void) {
    Model model;
    Error error;
    cr_assert(model_load(&test_arena, "model", &model, &error));
    return model.tensors[0].values[0];
}

Test(loop, uses_each_row_once_an_epoch_whatever_the_batch) {
    const int batches[] = {1, 2, 5, 64, BATCH_ALL}, steps[] = {5, 3, 1, 1, 1};
    for (int i = 0; i < COUNT_OF(batches); i++) {
        CompiledNetwork network = recorder((Settings){.batch = batches[i], .epochs = 3});
        train(&network, 5);
        for (int row = 0; row < 5; row++)
            cr_assert(eq(int, record.uses[row], 3));
        cr_assert(saved_weight() == 3 * steps[i]);
        cr_assert(fabs(json_field(read_text("log"), "loss") - 2) < 1e-6);
    }
}

Test(loop, spreads_a_large_batch_over_several_calls) {
    CompiledNetwork network = recorder((Settings){.batch = 10, .epochs = 1});
    network.learn_rows = 4;
    network.update = update;
    record.splits_steps = true;
    train(&network, 12);
    const int rows[] = {4, 4, 2, 2}, first_rows[] = {0, 4, 8, 0};
    for (int i = 0; i < 4; i++) {
        const Batch *batch = &record.batches[i];
        cr_assert(batch->rows == rows[i] && batch->first_row == first_rows[i]);
        cr_assert(batch->row_share == (i < 3 ? 0.1f : 0.5f));
        cr_assert(eq(int, batch->dropout_key == record.batches[0].dropout_key, i < 3));
    }
    cr_assert(record.calls == 4 && saved_weight() == 2);
}

Test(loop, supplies_adams_corrections) {
    Optimizer adam = {.kind = OPTIMIZER_ADAM, .rate = 0.25, .beta1 = 0.9, .beta2 = 0.999};
    CompiledNetwork network = recorder((Settings){.optimizer = adam, .batch = 2, .epochs = 10});
    train(&network, 8);
    for (int step = 1; step <= 40; step++) {
        Pace pace = record.paces[step - 1];
        cr_assert(pace.rate == 0.25f);
        cr_assert(fabs(pace.first_correction * (1 - pow(0.9, step)) - 1) < 1e-6);
        cr_assert(fabs(pace.second_correction * sqrt(1 - pow(0.999, step)) - 1) < 1e-6);
    }
}

Test(loop, runs_100_epochs_or_5000_steps_by_default) {
    CompiledNetwork network = recorder((Settings){.batch = 3});
    train(&network, 8);
    cr_assert(eq(int, record.calls, 5001));
    network = recorder((Settings){.batch = 1});
    train(&network, 80);
    cr_assert(eq(int, record.calls, 8000));
}

Test(loop, leaves_out_a_lone_last_row_under_batch_norm) {
    CompiledNetwork network = recorder((Settings){.batch = 4, .epochs = 2, .batch_norm = true});
    train(&network, 9);
    cr_assert(record.calls == 4 && record.batches[3].rows == 4);
}

Test(loop, splits_sorted_rows_by_class_and_saves_the_best_epoch) {
    CompiledNetwork network = recorder((Settings){.epochs = 10, .validate = 0.2});
    train(&network, 100);
    int held[2] = {};
    for (int row = 0; row < 100; row++) {
        cr_assert(record.uses[row] + record.validations[row] == 10);
        held[row >= 75] += record.uses[row] == 0;
    }
    cr_assert(held[0] == 15 && held[1] == 5);
    cr_assert(record.calls == 10 && saved_weight() == 4);
}

Test(loop, stops_when_patience_runs_out) {
    CompiledNetwork network = recorder((Settings){.epochs = 50, .validate = 0.2, .patience = 3});
    train(&network, 20);
    cr_assert(record.calls == 7 && saved_weight() == 4);
}

Test(loop, balances_classes) {
    CompiledNetwork network = recorder((Settings){.epochs = 1, .balance = true});
    train(&network, 8);
    cr_assert(record.weights[0] == 8.0f / (2 * 6) && record.weights[7] == 8.0f / (2 * 2));
}

Test(loop, refuses_what_cannot_work) {
    CompiledNetwork network = recorder((Settings){.validate = 0.1});
    expect_refusal(&network, 4, "leaves no validation row");
    network = recorder((Settings){.patience = 2});
    expect_refusal(&network, 4, "no validation rows");
    network.cpu_is_able = no;
    expect_refusal(&network, 4, "--isa");
    cr_assert(eq(int, record.calls, 0));
}

Test(loop, sees_a_weight_diverge_while_the_loss_stays_finite) {
    CompiledNetwork network = recorder((Settings){.epochs = 1});
    record.spoils_weight = true;
    expect_refusal(&network, 4, "epoch 1: a weight is not finite");
}
