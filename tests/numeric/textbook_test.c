// Results that can be worked out by hand, through the command line.
#include "tests/support/reference.h"
#include "tests/support/sandbox.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

SANDBOXED_SUITE(textbook);

typedef struct {
    double *at;
    int count;
} Numbers;

#define NUMBERS(...) ((Numbers){(double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__}))})
#define TRAIN(...) RUN_OK("bakeprop", "train", "net.nn", "data.csv", "-o", "model", __VA_ARGS__)

static void assert_near(Numbers actual, Numbers expected, double tolerance) {
    cr_assert(actual.count == expected.count, "%d numbers, not %d", actual.count, expected.count);
    for (int i = 0; i < actual.count; i++)
        cr_assert(fabs(actual.at[i] - expected.at[i]) <= tolerance, "number %d is %.9g, not %.9g",
                  i, actual.at[i], expected.at[i]);
}

// The first `limit` numbers in a text that has no letters.
static Numbers numbers_in(const char *text, int limit) {
    Numbers numbers = {};
    for (char *end; numbers.count < limit && (text = strpbrk(text, "-0123456789")); text = end)
        ARENA_PUSH(&test_arena, numbers.at, numbers.count, strtod(text, &end));
    return numbers;
}

static Numbers tensor(const char *model, const char *name) {
    json_t *root = json_loads(RUN_OK("bakeprop", "show", model).out, 0, nullptr);
    char *text = json_dumps(json_object_get(root, name), JSON_COMPACT);
    cr_assert(text != nullptr, "no %s", name);
    Numbers numbers = numbers_in(text, INT32_MAX);
    free(text);
    json_decref(root);
    return numbers;
}

static Numbers predicted(Outcome outcome) {
    return numbers_in(strchr(outcome.out, '\n'), INT32_MAX);
}
#define PREDICT(...) predicted(RUN_OK("bakeprop", "predict", "model", __VA_ARGS__))

static double score(const char *data, const char *key) {
    return json_field(RUN_OK("bakeprop", "eval", "model", data, "--json").out, key);
}

static int count_lines(const char *path) {
    int lines = 0;
    for (const char *c = read_text(path); *c; c++)
        lines += *c == '\n';
    return lines;
}

static void import(const char *description, const char *weights) {
    write_text("net.nn", description);
    write_text("weights.json", weights);
    RUN_OK("bakeprop", "import", "net.nn", "weights.json", "-o", "model");
}

// One epoch over the rows in order, from the given weights.
static Outcome train_from(const char *description, const char *weights, const char *rows) {
    write_text("net.nn", description);
    write_text("weights.json", weights);
    write_text("data.csv", rows);
    return TRAIN("--init", "weights.json", "--no-shuffle", "--epochs", "1", "--log", "log",
                 "--trace");
}

static const char *repeated(const char *item, const char *separator, int times) {
    const char *text = item;
    while (--times > 0)
        text = arena_format(&test_arena, "%s%s%s", text, separator, item);
    return text;
}

// The class is 1 where the first two inputs sum to more than the third.
static void write_two_classes(const char *path, int inputs, int rows, unsigned seed) {
    RefRandom random = ref_seed(seed);
    FILE *file = open_file(path, "w");
    for (int row = 0; row < rows; row++) {
        double side = 0;
        for (int i = 0; i < inputs; i++) {
            double x = ref_uniform(&random, -1.7, 1.7);
            side += i < 2 ? x : i == 2 ? -x : 0;
            fprintf(file, "%.4f,", x);
        }
        fprintf(file, "%d\n", side > 0);
    }
    cr_assert(fclose(file) == 0);
}

Test(textbook, perceptron_rule_after_each_sample) {
    Outcome run = train_from("input 3\ndense 1 step\n",
                             "{\"layer1.weight\": [[0.3, 0.2, 0.4]], \"layer1.bias\": [0.1]}",
                             "1,0,0,0\n1,0,1,1\n1,1,0,0\n");
    double expected[3][4] = {{-0.7, 0.2, 0.4, -0.9}, {0.3, 0.2, 1.4, 0.1}, {-0.7, -0.8, 1.4, -0.9}};
    const char *trace = arena_format(&test_arena, "%s%s", run.out, run.err);
    for (int step = 0; step < 3; step++) {
        const char *weights = strstr(trace, "[[");
        cr_assert(weights != nullptr, "no weights for step %d in\n%s%s", step + 1, run.out,
                  run.err);
        assert_near(numbers_in(weights, 3), (Numbers){expected[step], 3}, 1e-4);
        trace = strchr(weights + 2, '[');
        cr_assert(trace != nullptr);
        assert_near(numbers_in(trace, 1), (Numbers){expected[step] + 3, 1}, 1e-4);
    }
    assert_near(tensor("model", "layer1.weight"), (Numbers){expected[2], 3}, 1e-6);
    assert_near(tensor("model", "layer1.bias"), NUMBERS(-0.9), 1e-6);
}

static const char xor_rows[] = "0,0,0\n0,1,1\n1,0,1\n1,1,0\n";

Test(textbook, perceptron_learns_separable_gates_and_not_xor) {
    write_text("net.nn", "input 2\ndense 1 step\n");
    double gates[][4] = {{0, 0, 0, 1}, {0, 1, 1, 1}, {1, 1, 1, 0}};
    for (int i = 0; i < COUNT_OF(gates); i++) {
        const double *t = gates[i];
        write_text("data.csv", arena_format(&test_arena, "0,0,%g\n0,1,%g\n1,0,%g\n1,1,%g\n", t[0],
                                            t[1], t[2], t[3]));
        TRAIN("--epochs", "60", "--log", "log");
        cr_assert(lt(int, count_lines("log"), 60));
        assert_near(PREDICT("data.csv"), (Numbers){gates[i], 4}, 0);
    }
    write_text("data.csv", xor_rows);
    assert_contains(TRAIN("--epochs", "60", "--log", "log").err, "linearly separable");
    cr_assert(eq(int, count_lines("log"), 60));
}

Test(textbook, hidden_layer_learns_xor) {
    write_text("net.nn", "input 2\ndense 4 tanh\ndense 1 sigmoid\n");
    write_text("data.csv", xor_rows);
    RUN_OK("bakeprop", "train", "net.nn", "data.csv", "-o", "model");
    assert_near(PREDICT("data.csv"), NUMBERS(0, 1, 1, 0), 0);
}

Test(textbook, xor_is_and_of_or_and_nand) {
    import("input 2\ndense 2 step\ndense 1 step\n",
           "{\"layer1.weight\": [[1, 1], [-1, -1]], \"layer1.bias\": [-0.5, 1.5],"
           " \"layer2.weight\": [[1, 1]], \"layer2.bias\": [-1.5]}");
    write_text("data.csv", xor_rows);
    assert_near(PREDICT("data.csv"), NUMBERS(0, 1, 1, 0), 0);
}

static const char softmax_of_inputs[] = "input 3\ndense 3 softmax\noptimizer sgd(rate = 1)\n";
static const char identity[] =
    "{\"layer1.weight\": [[1, 0, 0], [0, 1, 0], [0, 0, 1]], \"layer1.bias\": [0, 0, 0]}";

Test(textbook, softmax_and_its_error_term) {
    import(softmax_of_inputs, identity);
    write_text("data.csv", "0.3,0.8,0.2\n");
    assert_near(PREDICT("data.csv", "--probabilities"), NUMBERS(0.2814, 0.4640, 0.2546), 1e-4);
    train_from(softmax_of_inputs, identity, "0.3,0.8,0.2,1\n");
    assert_near(tensor("model", "layer1.bias"), NUMBERS(-0.2814, 1 - 0.4640, -0.2546), 1e-4);
}

// The targets sum to 1.75 here, so the error term is 1.75 p - t. The outputs are values, not
// classes.
Test(textbook, softmax_autoencoder) {
    train_from(arena_format(&test_arena, "%starget input\n", softmax_of_inputs), identity,
               "0.5,1,0.25\n");
    double scale = 1.75 / (exp(0.5) + exp(1) + exp(0.25));
    assert_near(tensor("model", "layer1.bias"),
                NUMBERS(0.5 - scale * exp(0.5), 1 - scale * exp(1), 0.25 - scale * exp(0.25)),
                1e-5);
    Numbers shares = PREDICT("data.csv");
    cr_assert(eq(int, shares.count, 3));
    assert_near(NUMBERS(shares.at[0] + shares.at[1] + shares.at[2]), NUMBERS(1), 1e-5);
}

Test(textbook, huge_logits_stay_finite) {
    const char *rows = "1000,0,0,1\n-1000,-1001,-2000,0\n";
    double p = 1 / (1 + exp(-1)), loss = (1000 - log(p)) / 2;
    import(softmax_of_inputs, identity);
    write_text("data.csv", rows);
    assert_near(PREDICT("data.csv", "--probabilities"), NUMBERS(1, 0, 0, p, 1 - p, 0), 1e-5);
    assert_near(NUMBERS(score("data.csv", "loss")), NUMBERS(loss), 1e-3);
    train_from(softmax_of_inputs, identity, rows);
    assert_near(NUMBERS(json_field(read_text("log"), "loss")), NUMBERS(loss), 1e-3);
    assert_near(tensor("model", "layer1.bias"), NUMBERS(-p / 2, p / 2, 0), 1e-5);
}

Test(textbook, huge_logit_of_a_sigmoid_stays_finite) {
    train_from("input 1\ndense 1 sigmoid\noptimizer sgd(rate = 1)\n",
               "{\"layer1.weight\": [[1]], \"layer1.bias\": [0]}", "1000,0\n-1000,1\n-1000,0\n");
    assert_near(NUMBERS(json_field(read_text("log"), "loss")), NUMBERS(2000.0 / 3), 1e-2);
    assert_near(tensor("model", "layer1.weight"), NUMBERS(1 - 2000.0 / 3), 1e-3);
}

Test(textbook, sigmoid_error_term_and_l2) {
    train_from("input 2\ndense 1 sigmoid\nloss mse\noptimizer sgd(rate = 0.5)\nl2 0.1\n",
               "{\"layer1.weight\": [[0.4, -0.6]], \"layer1.bias\": [0.3]}", "1,2,0.9\n");
    double o = 1 / (1 + exp(-(0.4 - 1.2 + 0.3))), term = 2 * (o - 0.9) * o * (1 - o);
    assert_near(tensor("model", "layer1.bias"), NUMBERS(0.3 - 0.5 * term), 1e-6);
    assert_near(tensor("model", "layer1.weight"),
                NUMBERS(0.4 - 0.5 * (term + 0.1 * 0.4), -0.6 - 0.5 * (2 * term - 0.1 * 0.6)), 1e-6);
}

// Row r feeds only column r of the first weights, which therefore moves where its mask kept a unit.
Test(textbook, dropout_masks) {
    constexpr int UNITS = 1000;
    constexpr int ROWS = 4;
    train_from("input 4\ndense 1000(bias = false)\ndropout 0.5\n"
               "dense 1(bias = false, frozen = true)\noptimizer sgd(rate = 1)\nbatch 2\n",
               arena_format(&test_arena, "{\"layer1.weight\": [%s], \"layer2.weight\": [[%s]]}",
                            repeated("[1,1,1,1]", ",", UNITS), repeated("0.001", ",", UNITS)),
               "1,0,0,0,0\n0,1,0,0,0\n0,0,1,0,0\n0,0,0,1,0\n");
    const double *w = tensor("model", "layer1.weight").at;
    for (int a = 0; a < ROWS; a++) {
        for (int b = a; b < ROWS; b++) {
            double both_dropped = 0;
            for (int unit = 0; unit < UNITS; unit++)
                both_dropped += w[unit * ROWS + a] == 1 && w[unit * ROWS + b] == 1;
            assert_near(NUMBERS(both_dropped / UNITS), NUMBERS(a == b ? 0.5 : 0.25), 0.06);
        }
    }
    // The output is the mean activation and the target is 0, so the loss is that mean squared.
    assert_near(NUMBERS(sqrt(json_field(read_text("log"), "loss"))), NUMBERS(1), 0.06);
    assert_near(PREDICT("data.csv"), NUMBERS(1, 1, 1, 1), 0.002);
}

// Both places give 1, and only the first has the first channel's input under it.
Test(textbook, max_pool_tie_goes_to_the_first) {
    train_from("input 2x2\nconv 1(kernel = 1, bias = false)\nmax_pool 2\n"
               "dense 1(bias = false, frozen = true)\noptimizer sgd(rate = 0.1)\n",
               "{\"layer1.weight\": [[[1], [1]]], \"layer2.weight\": [[1]]}", "1,0,0,1,0\n");
    assert_near(tensor("model", "layer1.weight"), NUMBERS(0.8, 1), 1e-6);
}

Test(textbook, three_tanh_layers_learn_two_classes) {
    write_text("net.nn", arena_format(&test_arena,
                                      "input 76\n%sdense 2(init = lecun) softmax\n"
                                      "optimizer sgd(rate = 0.05)\nepochs 15\n",
                                      repeated("dense 50(init = lecun) tanh\n", "", 3)));
    write_two_classes("data.csv", 76, 2000, 1);
    write_two_classes("test.csv", 76, 500, 2);
    RUN_OK("bakeprop", "train", "net.nn", "data.csv", "-o", "model");
    cr_assert(gt(dbl, score("test.csv", "accuracy"), 0.9));
}

// The first layer's bias starts at 0, so one step at a rate of 1 leaves its gradient there.
static double first_gradient(const char *activation) {
    const char *layer = arena_format(&test_arena, "dense 16 %s\n", activation);
    write_text("net.nn",
               arena_format(&test_arena, "input 16\n%sdense 2 softmax\noptimizer sgd(rate = 1)\n",
                            repeated(layer, "", 10)));
    write_two_classes("data.csv", 16, 32, 3);
    TRAIN("--epochs", "1");
    Numbers bias = tensor("model", "layer1.bias");
    double norm = 0;
    for (int i = 0; i < bias.count; i++)
        norm = hypot(norm, bias.at[i]);
    return norm;
}

Test(textbook, gradient_vanishes_through_sigmoids) {
    double sigmoid = first_gradient("sigmoid"), relu = first_gradient("relu");
    cr_assert(sigmoid > 0 && 1000 * sigmoid < relu, "sigmoid %g, relu %g", sigmoid, relu);
}

// The loss on two rows whose values are eighths, which floats hold exactly at any of these offsets.
static double loss_after_normalising(const char *layer, double offset) {
    constexpr int VALUES = 4000;
    write_text("net.nn", arena_format(&test_arena,
                                      "input 1x%d\n%s relu\ndense 1\n"
                                      "scale none\nbatch 2\n",
                                      VALUES, layer));
    FILE *file = fopen("data.csv", "w");
    cr_assert(file != nullptr);
    for (int i = 0; i < 2 * VALUES; i++)
        fprintf(file, "%.3f,%s", offset + i * i % 23 / 8.0, (i + 1) % VALUES ? "" : "0\n");
    fclose(file);
    TRAIN("--epochs", "1", "--log", "log");
    return json_field(read_text("log"), "loss");
}

Test(textbook, normalising_removes_a_large_offset) {
    static const char *const layers[] = {"batch_norm", "layer_norm"};
    for (int i = 0; i < COUNT_OF(layers); i++) {
        double ratio =
            loss_after_normalising(layers[i], 1e5) / loss_after_normalising(layers[i], 0);
        cr_assert(fabs(ratio - 1) < 1e-4, "%s changes the loss by %g", layers[i], ratio - 1);
    }
}

Test(textbook, a_bias_that_batch_norm_cancels_stays_where_it_is) {
    write_text("net.nn", "input 5\ndense 3\nbatch_norm relu\ndense 2 softmax\noptimizer adam\n");
    write_two_classes("data.csv", 5, 300, 4);
    TRAIN("--epochs", "5");
    assert_near(tensor("model", "layer1.bias"), NUMBERS(0, 0, 0), 0);
}

Test(textbook, a_row_alone_and_in_a_batch) {
    constexpr int ROWS = 300;
    write_text("net.nn", "input 5\ndense 19\nbatch_norm relu\ndropout 0.3\ndense 2 softmax\n");
    write_two_classes("data.csv", 5, ROWS, 4);
    TRAIN("--epochs", "2");
    Numbers all = PREDICT("data.csv", "--probabilities");
    cr_assert(eq(int, all.count, 2 * ROWS));
    const char *line = read_text("data.csv");
    for (int row = 0; row < ROWS; row++, line = strchr(line, '\n') + 1) {
        if (row % 23 != 0)
            continue;
        write_bytes("one.csv", line, strcspn(line, "\n"));
        assert_near(PREDICT("one.csv", "--probabilities"), (Numbers){all.at + 2 * row, 2}, 1e-6);
    }
}

Test(textbook, large_network_trains_and_exports_on_a_small_stack) {
    write_text("net.nn", "input 784\ndense 2048 relu\ndense 2048 relu\ndense 10 softmax\n"
                         "optimizer sgd(rate = 0.002)\nepochs 2\n");
    write_two_classes("data.csv", 784, 40, 5);
    RUN_OK("prlimit", "--stack=262144", "bakeprop", "train", "net.nn", "data.csv", "-o", "model",
           "--log", "log");
    const char *log = read_text("log");
    cr_assert(lt(dbl, json_field(strchr(log, '\n') + 1, "loss"), json_field(log, "loss")));

    RUN_OK("prlimit", "--stack=262144", "bakeprop", "export", "model", "-o", "out");
    write_text("main.c", "#include \"out/net.h\"\n#include <stdio.h>\n"
                         "int main(void) {\n"
                         "    float input[NET_INPUTS] = {0}, output[NET_OUTPUTS];\n"
                         "    net_predict(input, output);\n"
                         "    for (int i = 0; i < NET_OUTPUTS; i++) printf(\"%.7f \", output[i]);\n"
                         "}\n");
    RUN_OK("prlimit", "--cpu=30", "cc", "-O2", "main.c", "out/net.c", "-lm");
    write_text("zeros.csv", repeated("0", ",", 784));
    assert_near(numbers_in(RUN_OK("prlimit", "--stack=262144", "./a.out").out, INT32_MAX),
                PREDICT("zeros.csv", "--probabilities"), 1e-5);
}
