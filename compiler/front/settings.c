// The settings of training, and their defaults.
#include "compiler/front/arguments.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr int DEFAULT_BATCH = 32;
constexpr int DEFAULT_SEED = 1;

static const Domain some_epochs = {.low = 1, .high = EPOCH_LIMIT, .whole = true};
static const Domain any_epochs = {.high = EPOCH_LIMIT, .whole = true};
static const Domain factors = {.low = FLT_MIN, .high = 1, .text = "above 0 and at most 1"};

// An optimizer or a schedule. The defaults are PyTorch's.
typedef struct {
    const char *name;
    Slot slots[MOST_SLOTS];
} Method;

#define ADAM_SLOTS                                                                                 \
    {"beta1", &fraction_values, 0.9}, {"beta2", &fraction_values, 0.999},                          \
        {"epsilon", &positive_values, 1e-8}

static const Method optimizers[] = {
    [OPTIMIZER_SGD] = {"sgd",
                       {{"rate", &positive_values, 0.001},
                        {"momentum", &fraction_values, 0},
                        {"nesterov", &boolean_values, false}}},
    [OPTIMIZER_ADAM] = {"adam", {{"rate", &positive_values, 0.001}, ADAM_SLOTS}},
    [OPTIMIZER_ADAMW] = {"adamw",
                         {{"rate", &positive_values, 0.001},
                          {"decay", &non_negative_values, 0.01},
                          ADAM_SLOTS}},
    [OPTIMIZER_RMSPROP] = {"rmsprop",
                           {{"rate", &positive_values, 0.01},
                            {"alpha", &fraction_values, 0.99},
                            {"epsilon", &positive_values, 1e-8}}},
};

static const Method schedules[] = {
    [SCHEDULE_CONSTANT] = {"constant", {{"warmup", &any_epochs, 0}}},
    [SCHEDULE_COSINE] = {"cosine", {{"warmup", &any_epochs, 0}}},
    [SCHEDULE_STEP] = {"step",
                       {{"every", &some_epochs, NAN},
                        {"factor", &factors, 0.1},
                        {"warmup", &any_epochs, 0}}},
    [SCHEDULE_PLATEAU] = {"plateau",
                          {{"patience", &any_epochs, 10},
                           {"factor", &factors, 0.1},
                           {"warmup", &any_epochs, 0}}},
};

typedef struct {
    const Method *method;
    double values[MOST_SLOTS];
} Choice;

static bool read_method(Checker *checker, const Node *term, const char *what, const Method *methods,
                        int count, Choice *choice) {
    Words names = {};
    for (int i = 0; i < count; i++)
        ARENA_PUSH(checker->arena, names.items, names.count, methods[i].name);
    int index = term->kind == NODE_WORD ? find_word(names, term->text) : -1;
    if (index < 0) {
        report(checker->diagnostics, term->span, "unknown %s `%s`", what, term->text);
        suggest(checker->diagnostics, term->text, names);
        return false;
    }
    choice->method = &methods[index];
    return read_arguments(checker, term, term->text, choice->method->slots, choice->values);
}

// 0 if the method has no such argument.
static double argument(const Choice *choice, const char *name) {
    for (int i = 0; choice->method->slots[i].name; i++)
        if (strcmp(choice->method->slots[i].name, name) == 0)
            return choice->values[i];
    return 0;
}

static void read_optimizer(Checker *checker, const Node *term, Settings *settings) {
    Choice choice;
    if (!read_method(checker, term, "optimizer", optimizers, COUNT_OF(optimizers), &choice))
        return;
    settings->optimizer = (Optimizer){
        .kind = (OptimizerKind)(choice.method - optimizers),
        .rate = argument(&choice, "rate"),
        .momentum = argument(&choice, "momentum"),
        .nesterov = argument(&choice, "nesterov"),
        .beta1 = argument(&choice, "beta1"),
        .beta2 = argument(&choice, "beta2"),
        .epsilon = argument(&choice, "epsilon"),
        .decay = argument(&choice, "decay"),
        .alpha = argument(&choice, "alpha"),
    };
    if (settings->optimizer.nesterov && settings->optimizer.momentum == 0) {
        report(checker->diagnostics, term->whole, "`nesterov` needs momentum");
        hint(checker->diagnostics, "add `momentum = 0.9`");
    }
}

static void read_schedule(Checker *checker, const Node *term, Settings *settings) {
    Choice choice;
    if (read_method(checker, term, "schedule", schedules, COUNT_OF(schedules), &choice))
        settings->schedule = (Schedule){
            .kind = (ScheduleKind)(choice.method - schedules),
            .warmup = (int)argument(&choice, "warmup"),
            .every = (int)argument(&choice, "every"),
            .patience = (int)argument(&choice, "patience"),
            .factor = argument(&choice, "factor"),
        };
}

// The operand's value; after an error, `fallback`.
static double value_of(Checker *checker, const Node *operand, const char *what,
                       const Domain *domain, double fallback) {
    if (check_no_arguments(checker, operand))
        read_value(checker, operand, what, domain, &fallback);
    return fallback;
}

static void read_batch(Checker *checker, const Node *operand, Settings *settings) {
    static const Domain sizes = {.low = 1, .high = BATCH_LIMIT, .whole = true};
    static const Domain all = {.words = {[BATCH_ALL] = "all"}};
    settings->batch = (int)value_of(checker, operand, "`batch`",
                                    operand->kind == NODE_WORD ? &all : &sizes, DEFAULT_BATCH);
}

static void read_epochs(Checker *checker, const Node *operand, Settings *settings) {
    settings->epochs = (int)value_of(checker, operand, "`epochs`", &some_epochs, 0);
}

static void read_patience(Checker *checker, const Node *operand, Settings *settings) {
    settings->patience = (int)value_of(checker, operand, "`patience`", &some_epochs, 0);
}

static void read_l2(Checker *checker, const Node *operand, Settings *settings) {
    settings->l2 = value_of(checker, operand, "`l2`", &non_negative_values, 0);
}

static void read_clip(Checker *checker, const Node *operand, Settings *settings) {
    settings->clip = value_of(checker, operand, "`clip`", &positive_values, 0);
}

static void read_validate(Checker *checker, const Node *operand, Settings *settings) {
    settings->validate = value_of(checker, operand, "`validate`", &fraction_values, 0);
}

static void read_balance(Checker *checker, const Node *operand, Settings *settings) {
    static const Domain classes = {.words = {"classes"}};
    settings->balance = value_of(checker, operand, "`balance`", &classes, -1) == 0;
}

static void read_precision(Checker *checker, const Node *operand, Settings *settings) {
    static const Domain precisions = {.words = {"f32", "bf16"}};
    settings->bf16 = value_of(checker, operand, "`precision`", &precisions, 0) == 1;
}

static void read_scale(Checker *checker, const Node *operand, Settings *) {
    static const Domain scales = {
        .words = {[SCALE_NONE] = "none", [SCALE_STANDARD] = "standard", [SCALE_RANGE] = "range"}};
    // Scaling outlasts training, so it is part of the signature.
    Signature *signature = &checker->network->blueprint.signature;
    signature->input_scale = (InputScale)value_of(checker, operand, "`scale`", &scales, SCALE_NONE);
    signature->scale_is_written = true;
}

// Read as digits, since a double holds only 53 bits of a seed.
static void read_seed(Checker *checker, const Node *operand, Settings *settings) {
    char *end = nullptr;
    errno = 0;
    settings->seed = strtoull(operand->text, &end, 10);
    if (operand->kind != NODE_NUMBER || operand->is_call || operand->text[0] == '-' || *end ||
        errno)
        report(checker->diagnostics, operand->whole,
               "`seed` must be a whole number from 0 to %" PRIu64, UINT64_MAX);
}

// The statements that may stand once each. Those without a function have passes of their own.
static const struct {
    const char *keyword, *example;
    void (*read)(Checker *checker, const Node *operand, Settings *settings);
} table[] = {
    {"network", nullptr, nullptr},
    {"input", nullptr, nullptr},
    {"target", nullptr, nullptr},
    {"loss", nullptr, nullptr},
    {"optimizer", "optimizer adam(rate = 0.001)", read_optimizer},
    {"schedule", "schedule cosine(warmup = 2)", read_schedule},
    {"batch", "batch 32", read_batch},
    {"epochs", "epochs 100", read_epochs},
    {"patience", "patience 10", read_patience},
    {"l2", "l2 0.0001", read_l2},
    {"clip", "clip 1", read_clip},
    {"validate", "validate 0.2", read_validate},
    {"balance", "balance classes", read_balance},
    {"precision", "precision bf16", read_precision},
    {"scale", "scale range", read_scale},
    {"seed", "seed 1", read_seed},
};

void list_setting_keywords(Arena *arena, Words *words) {
    for (int i = 0; i < COUNT_OF(table); i++)
        ARENA_PUSH(arena, words->items, words->count, table[i].keyword);
}

static void set_defaults(Checker *checker, Settings *settings) {
    Signature *signature = &checker->network->blueprint.signature;
    settings->seed = DEFAULT_SEED;
    if (settings->perceptron) {
        settings->optimizer = (Optimizer){.kind = OPTIMIZER_SGD, .rate = 1};
        settings->batch = 1;
        return;
    }
    read_optimizer(checker, &(Node){.kind = NODE_WORD, .text = "adam"}, settings);
    settings->batch = DEFAULT_BATCH;
    // An autoencoder's targets are its scaled inputs, which must lie within its outputs' reach.
    signature->input_scale =
        signature->autoencoder && output_is_bounded(signature) ? SCALE_RANGE : SCALE_STANDARD;
}

void read_settings(Checker *checker) {
    Settings *settings = &checker->network->blueprint.settings;
    set_defaults(checker, settings);
    for (int i = 0; i < COUNT_OF(table); i++) {
        if (!table[i].read)
            continue;
        const Statement *statement = find_setting(checker, table[i].keyword);
        const Node *operand = sole_operand(checker, statement, table[i].example);
        if (operand)
            table[i].read(checker, operand, settings);
    }
}
