// Generated code against the reference, on every instruction set. NETWORK_SEEDS=N draws N random
// networks, from seed NETWORK_FIRST_SEED on; NETWORK_ISA keeps them to one set (2 is avx2).
#include "tests/support/reference_trial.h"
#include "tests/support/sandbox.h"

#include <stdlib.h>

#include <criterion/parameterized.h>

SANDBOXED_SUITE(network);

// clang-format off
#define DENSE(units, ...) {REF_DENSE, units, .activation = __VA_ARGS__}
#define CONV(filters, k, s, p, ...) \
    {REF_CONV, filters, .kernel = (k), .stride = (s), .padding = (p), .activation = __VA_ARGS__}
#define DROPOUT(p) {REF_DROPOUT, .probability = (p)}
#define MAX_POOL(k) {REF_MAX_POOL, .size = (k)}
#define AVG_POOL(k) {REF_AVG_POOL, .size = (k)}
#define BATCH_NORM(f) {REF_BATCH_NORM, .activation = (f)}
#define LAYER_NORM(f) {REF_LAYER_NORM, .activation = (f)}
#define ADD(layer, f) {REF_ADD, layer, .activation = (f)}

// Each costs a compilation for each instruction set, so each packs in all that it can.
static const RefNetwork networks[] = {
    {{17, 0, 0},
     .layers = {DENSE(33, "relu"), DROPOUT(0.3), DENSE(15, "tanh"), DENSE(16, "gelu"),
                DENSE(17, "softmax")},
     "cross_entropy", REF_ADAM, .batch = 50, .balance = true},
    {{3, 0, 0},
     .layers = {DENSE(16, "elu"), DENSE(17, "silu"), DENSE(15, "sin"), DENSE(3, "mish"),
                DENSE(1, "softplus"), DENSE(3, "medley")},
     "huber(delta = 0.4)", REF_SGD, .batch = 16, .l2 = 0.03},
    {{33, 0, 0},
     .layers = {DROPOUT(0.2), DENSE(17, "sigmoid"), DENSE(33, "leaky_relu", .no_bias = true),
                DROPOUT(0.5), DENSE(3, "softmax")},
     "cross_entropy", REF_MOMENTUM, .batch = 1, .l2 = 0.03},
    {{1, 0, 0},
     .layers = {DENSE(15, "leaky_relu(slope = 0.2)"), DENSE(15, "linear", .frozen = true),
                ADD(0, "tanh"), LAYER_NORM("relu"), DENSE(1, "sigmoid")},
     "binary_cross_entropy", REF_RMSPROP, .batch = 7, .clip = 0.3, .balance = true},
    {{16, 0, 0},
     .layers = {DENSE(33, nullptr, .no_bias = true), BATCH_NORM("relu"), DENSE(3, "tanh"),
                DENSE(16, nullptr)},
     "mae", REF_ADAMW, .batch = 300, .l2 = 0.03, .autoencoder = true},
    {{15, 0, 0},
     .layers = {DENSE(16, "tanh", .frozen = true), DENSE(17, "relu"), DROPOUT(0.1),
                DENSE(15, "softmax")},
     "mse", REF_NESTEROV, .batch = REF_BATCH_ALL, .l2 = 0.03, .clip = 0.01},
    {{3, 9, 11},
     .layers = {CONV(5, 3, 1, 1, "relu"), MAX_POOL(2), CONV(5, 3, 1, 1, nullptr), BATCH_NORM("tanh"),
                ADD(1, nullptr), CONV(17, 2, 2, 1, "elu"), AVG_POOL(2), DENSE(3, nullptr)},
     "pinball(q = 0.9)", REF_MOMENTUM, .batch = 19},
    {{2, 0, 33},
     .layers = {CONV(3, 5, 2, 2, "tanh"), LAYER_NORM(nullptr), DROPOUT(0.5), MAX_POOL(3),
                CONV(4, 3, 1, 0, "sigmoid", .no_bias = true)},
     "binary_cross_entropy", REF_ADAM, .batch = 3, .l2 = 0.03},
    // The convolution's outputs that see only padding tie, and then the bias may learn only once.
    {{1, 4, 3},
     .layers = {CONV(2, 1, 1, 2, "tanh"), MAX_POOL(2), DENSE(1, nullptr)},
     "mse", REF_SGD, .batch = 33},
    // With one channel, these parameters have no axis that fills a vector.
    {{1, 0, 11},
     .layers = {LAYER_NORM(nullptr), CONV(1, 3, 1, 0, "tanh"), DENSE(4, "softmax")},
     "cross_entropy", REF_ADAM, .batch = 28},
    // plan_test holds that this one's update begins the next step.
    {{11, 0, 0},
     .layers = {DENSE(47, "gelu"), DENSE(3, "softmax")},
     "cross_entropy", REF_NESTEROV, .batch = 1, .l2 = 0.03},
    // plan_test holds that this one fills its short batches.
    {{5, 0, 0},
     .layers = {DENSE(9, "relu"), DENSE(3, "softmax")},
     "cross_entropy", REF_ADAM, .batch = 24, .l2 = 0.03, .balance = true},
    {{17, 0, 0},
     .layers = {DENSE(3, "step")},
     "perceptron", REF_SGD, .batch = 1},
};

// Large enough for threads and cache blocking.
static const RefNetwork large_networks[] = {
    {{530, 0, 0},
     .layers = {DENSE(300, "tanh"), DROPOUT(0.2), DENSE(130, "relu"), DENSE(10, "softmax")},
     "cross_entropy", REF_ADAM, .batch = 130},
    // plan_test holds that this one skips zeros, and fetches its weights.
    {{20, 0, 0},
     .layers = {DENSE(380, "relu"), DROPOUT(0.5), DENSE(375, "relu"), DROPOUT(0.5), DENSE(3, nullptr)},
     "mse", REF_MOMENTUM, .batch = 100},
    // plan_test holds that this one reads its inputs in place, and has weights in panels.
    {{700, 0, 0},
     .layers = {DENSE(192, "tanh"), DENSE(9, nullptr)},
     "mse", REF_MOMENTUM, .batch = 48},
    {{3, 14, 14},
     .layers = {CONV(16, 3, 1, 1, nullptr), BATCH_NORM("silu"), CONV(18, 3, 2, 0, "tanh"),
                AVG_POOL(2), DENSE(300, "tanh"), LAYER_NORM(nullptr), DENSE(5, nullptr)},
     "huber", REF_MOMENTUM, .batch = 70, .clip = 0.2},
    // plan_test holds that this one copies weights into slabs.
    {{100, 0, 0},
     .layers = {DENSE(700, "tanh"), DENSE(200, "tanh"), DENSE(3, nullptr)},
     "mse", REF_ADAM, .batch = 100},
    // With one channel on a side, these have a matrix product's loops, but each place has its own rows.
    {{4, 0, 300},
     .layers = {CONV(64, 3, 1, 0, "tanh"), CONV(1, 1, 1, 0, nullptr), DENSE(1, nullptr)},
     "mse", REF_SGD, .batch = 16},
    {{2, 0, 300},
     .layers = {CONV(1, 3, 1, 0, nullptr), CONV(16, 1, 1, 0, "tanh"), CONV(4, 3, 1, 0, nullptr),
                DENSE(1, nullptr)},
     "mse", REF_SGD, .batch = 16},
};

static const RefNetwork bf16_networks[] = {
    {{33, 0, 0},
     .layers = {DENSE(47, "tanh"), DROPOUT(0.2), DENSE(17, "silu"), DENSE(5, "softmax")},
     "cross_entropy", REF_MOMENTUM, .batch = 50, .bf16 = true},
    // plan_test holds that these pack weights within products: in blocks, and going backward too.
    {{521, 0, 0},
     .layers = {DENSE(189, "tanh"), DENSE(5, nullptr)},
     "mse", REF_ADAM, .batch = 55, .bf16 = true},
    {{221, 0, 0},
     .layers = {DENSE(272, "tanh"), DENSE(200, "tanh"), DENSE(5, nullptr)},
     "mse", REF_ADAM, .batch = 49, .bf16 = true},
};

// The gradient of a lone channel adds up overlapping windows, each a sum too long for the cache.
static const RefNetwork overlapping_sums =
    {{1, 8, 8},
     .layers = {CONV(1, 1, 1, 0, "tanh"), CONV(512, 2, 1, 0, "tanh"), AVG_POOL(7), DENSE(1, nullptr)},
     "mse", REF_SGD, .batch = 1};
// clang-format on

static void release_numbers(struct criterion_test_params *parameters) {
    cr_free(parameters->params);
}

static struct criterion_test_params numbers_from(int first, int count) {
    int *numbers = cr_malloc(count * sizeof(int));
    for (int i = 0; i < count; i++)
        numbers[i] = first + i;
    return cr_make_param_array(int, numbers, count, release_numbers);
}

static int from_environment(const char *name, int otherwise) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, nullptr, 10) : otherwise;
}

ParameterizedTestParameters(network, chosen) {
    return numbers_from(0, COUNT_OF(networks) * TRIAL_ISAS);
}

ParameterizedTest(const int *number, network, chosen) {
    int index = *number / TRIAL_ISAS;
    run_trial(&(Trial){&networks[index], *number % TRIAL_ISAS, .seed = index});
}

ParameterizedTestParameters(network, large) {
    return numbers_from(0, COUNT_OF(large_networks) * TRIAL_ISAS);
}

ParameterizedTest(const int *number, network, large) {
    int index = *number / TRIAL_ISAS;
    run_trial(&(Trial){&large_networks[index], *number % TRIAL_ISAS, index, .large = true});
}

ParameterizedTestParameters(network, random) {
    return numbers_from(from_environment("NETWORK_FIRST_SEED", 0),
                        from_environment("NETWORK_SEEDS", 2 * TRIAL_ISAS));
}

ParameterizedTest(const int *seed, network, random) {
    RefRandom random = ref_seed(*seed);
    RefNetwork network = ref_random_network(&random);
    int isa = from_environment("NETWORK_ISA", *seed % TRIAL_ISAS);
    run_trial(&(Trial){&network, isa, .seed = *seed});
}

// Equal widths stay equal, so that `add` still fits.
static int widened(int width) { return 6 * width + width % 5; }

ParameterizedTestParameters(network, random_large) {
    return numbers_from(from_environment("NETWORK_FIRST_SEED", 0),
                        from_environment("NETWORK_SEEDS", TRIAL_ISAS));
}

// Most of these are large enough for a team, with its panels and claims.
ParameterizedTest(const int *seed, network, random_large) {
    RefRandom random = ref_seed(*seed);
    RefNetwork network = ref_random_network(&random);
    network.input.channels = widened(network.input.channels);
    for (RefLayer *layer = network.layers; layer[1].kind != REF_END; layer++)
        if (layer->kind == REF_DENSE || layer->kind == REF_CONV)
            layer->size = widened(layer->size);
    if (network.batch != REF_BATCH_ALL)
        network.batch += 30 * ref_below(&random, 4);
    int isa = from_environment("NETWORK_ISA", ref_below(&random, 2) ? 2 : TRIAL_ISAS - 1);
    network.bf16 = isa == TRIAL_ISAS - 1 && ref_below(&random, 3) == 0;
    run_trial(&(Trial){&network, isa, .seed = *seed});
}

ParameterizedTestParameters(network, bf16) { return numbers_from(0, COUNT_OF(bf16_networks)); }

ParameterizedTest(const int *index, network, bf16) {
    run_trial(&(Trial){&bf16_networks[*index], .isa = TRIAL_ISAS - 1});
}

Test(network, overlapping_sums) { run_trial(&(Trial){&overlapping_sums, .isa = 0}); }

static void expect_each_used(const RefFormula *table, const char *descriptions) {
    for (; table->call; table++)
        cr_expect(strstr(descriptions, arena_format(&test_arena, " %s\n", table->call)) != nullptr,
                  "no network uses `%s`", table->call);
}

Test(network, every_formula_is_tried) {
    const char *all = "";
    for (int i = 0; i < COUNT_OF(networks) + COUNT_OF(large_networks); i++) {
        const RefNetwork *network =
            i < COUNT_OF(networks) ? &networks[i] : &large_networks[i - COUNT_OF(networks)];
        all = arena_format(&test_arena, "%s%s", all, ref_describe(&test_arena, network));
    }
    expect_each_used(ref_activations, all);
    expect_each_used(ref_losses, all);
}
