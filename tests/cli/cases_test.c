// Faults that users of other small-network libraries have met, from the command line to its output.
#include "tests/support/training.h"

#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

SANDBOXED_SUITE(cases);

static char *predict(const char *rows) {
    write_text("new.csv", rows);
    return RUN_OK("bakeprop", "predict", "m", "new.csv").out;
}

// From 0, with one input of 1, a step moves the weight a fifth of the way to its rows' mean target.
Test(cases, five_rows_in_batches_of_any_size) {
    static const struct {
        int batch;
        double weight;
    } cases[] = {{1, 2.31072}, {2, 1.752}, {5, 0.6}, {64, 0.6}};
    write_text("data.csv", "1,1\n1,2\n1,3\n1,4\n1,5\n");
    write_text("zero.json", "{\"layer1.weight\": [[0]]}");
    for (int i = 0; i < COUNT_OF(cases); i++) {
        write_text("net.nn", arena_format(&test_arena,
                                          "input 1\ndense 1(bias = false)\nbatch %d\n"
                                          "optimizer sgd(rate = 0.1)\nepochs 1\n",
                                          cases[i].batch));
        expect_success(TRAIN_NET("-o", "m", "--init", "zero.json", "--no-shuffle"));
        const char *score = RUN_OK("bakeprop", "eval", "m", "data.csv", "--json").out;
        double loss = pow(3 - cases[i].weight, 2) + 2; // the targets' mean is 3 and variance 2
        cr_assert(fabs(json_field(score, "loss") - loss) < 1e-5, "batch %d: %s", cases[i].batch,
                  score);
    }
}

// Far from 0, a huge numerator meets a denominator that has overflowed.
Test(cases, a_formula_that_resembles_a_sigmoid_still_vanishes) {
    write_text("net.nn", "define activation sech(x) = 2 * exp(x) / (1 + exp(2 * x))\n"
                         "input 1\ndense 1(bias = false) sech\nscale none\n");
    write_text("one.json", "{\"layer1.weight\": [[1]]}");
    RUN_OK("bakeprop", "import", "net.nn", "one.json", "-o", "m");
    static const double places[] = {-87, 0, 2, 60, 80, 85, 88};
    for (int i = 0; i < COUNT_OF(places); i++) {
        const char *printed = predict(arena_format(&test_arena, "%g\n", places[i]));
        double value = strtod(strchr(printed, '\n'), nullptr);
        cr_assert(fabs(value - 1 / cosh(places[i])) < 1e-6, "sech(%g) is %g", places[i], value);
    }
}

// A sum of many 0.1s is not exact, so a careless deviation comes out tiny but not 0.
Test(cases, a_constant_column_that_later_changes) {
    write_text("net.nn", "input 2\ndense 1\noptimizer sgd(rate = 0.1)\nepochs 5\n");
    FILE *file = open_file("data.csv", "w");
    for (int row = 0; row < 1000; row++)
        fprintf(file, "0.1,%d,%d\n", row % 3, row % 3);
    cr_assert(fclose(file) == 0);
    expect_success(TRAIN_NET("-o", "m"));
    const char *answers = predict("0.1,2\n0.2,2\n");
    cr_assert(fabs(strtod(from_line(answers, 2), nullptr) - 2) < 1e-3, "%s", answers);
    cr_assert(fabs(strtod(from_line(answers, 3), nullptr) - 2) < 0.5, "%s", answers);
}

Test(cases, labels_come_back_as_they_were_written) {
    write_text("net.nn", "input 1\ndense 1 sigmoid\noptimizer sgd(rate = 1)\nepochs 50\n");
    write_text("data.csv", "x,y\n9,4\n0,2\n");
    expect_success(TRAIN_NET("-o", "m"));
    cr_assert(eq(str, predict("x\n0\n9\n"), "y\n2\n4\n"));
    write_text("data.csv", "x,y\n9,+1\n0,-1\n8,1\n1,-1\n7,1.0\n");
    expect_success(TRAIN_NET("-o", "m"));
    cr_assert(eq(str, predict("x\n0\n9\n"), "y\n-1\n+1\n"));
    write_text("one_class.csv", "x,y\n8,1.00\n0,1\n");
    const char *score = RUN_OK("bakeprop", "eval", "m", "one_class.csv", "--json").out;
    cr_assert(json_field(score, "accuracy") == 0.5, "%s", score);
}

// Arithmetic on denormals is slow. Decay halves a dead unit's weight at each step, from -1 to
// -2^-100 in 100 steps, and would make a denormal of it in 140.
Test(cases, a_dead_unit_never_holds_a_denormal) {
    write_text("net.nn", "input 1\ndense 1(bias = false) relu\n"
                         "optimizer adamw(rate = 0.5, decay = 1)\n");
    write_text("data.csv", "1,1\n");
    write_text("dead.json", "{\"layer1.weight\": [[-1]]}");
    expect_success(TRAIN_NET("-o", "m", "--init", "dead.json", "--epochs", "100"));
    assert_contains(RUN_OK("bakeprop", "show", "m").out, "[[-7.888609e-31]]");
    expect_success(TRAIN_NET("-o", "m", "--init", "dead.json", "--epochs", "140"));
    cr_assert(strtod(strstr(RUN_OK("bakeprop", "show", "m").out, "[[") + 2, nullptr) == 0);
}

Test(cases, an_export_leaves_the_floating_point_mode_alone) {
    write_text("net.nn", PLAIN_LINE);
    write_text("data.csv", "1,2\n2,4\n");
    expect_success(TRAIN_NET("-o", "m", "--epochs", "1"));
    RUN_OK("bakeprop", "export", "m", "-o", "out", "--trainable");
    write_text("main.c", "#include \"out/net.h\"\n#include <fenv.h>\n#include <float.h>\n"
                         "int main(void) {\n"
                         "    static net_state state;\n"
                         "    float x = 1, y;\n"
                         "    fesetround(FE_UPWARD);\n"
                         "    net_predict(&x, &y);\n"
                         "    net_state_init(&state);\n"
                         "    net_train(&state, &x, &y, 1);\n"
                         "    volatile float smallest = FLT_MIN, half = smallest / 2;\n"
                         "    return half == 0 || fegetround() != FE_UPWARD;\n"
                         "}\n");
    RUN_OK("cc", "main.c", "out/net.c", "-lm");
    RUN_OK("./a.out");
}

// The preloaded library kills the run when the new model is written but not yet in place.
Test(cases, a_kill_during_the_save_leaves_the_old_model) {
    write_blobs(SMALL_CLASSIFIER, 30);
    expect_success(TRAIN_NET("-o", "m", "--epochs", "1"));
    RUN_OK("cp", "m", "old");
    write_text("kill.c", "#include <signal.h>\nint fsync(int file) { return raise(SIGKILL); }\n");
    RUN_OK("cc", "-shared", "-fPIC", "kill.c", "-o", "kill.so");
    Outcome outcome = RUN("env", "LD_PRELOAD=./kill.so", "ASAN_OPTIONS=verify_asan_link_order=0",
                          "bakeprop", "train", "net.nn", "data.csv", "-o", "m", "--epochs", "2");
    cr_assert(eq(int, outcome.status, 128 + SIGKILL));
    assert_contains(outcome.err, "2 epochs");
    cr_assert(files_are_equal("m", "old"));
}

Test(cases, a_trainer_says_how_another_networks_model_differs) {
    write_blobs("input 2\ndense 8 relu\ndense 3 softmax\n", 30);
    expect_success(TRAIN_NET("-o", "m", "--epochs", "1"));
    write_text("net.nn", SMALL_CLASSIFIER);
    RUN_OK("bakeprop", "build", "net.nn", "-o", "trainer");
    assert_refused(RUN("./trainer", "predict", "m", "data.csv"),
                   "it has `layer1: dense 8 relu` where this one has `layer1: dense 8 tanh`");
}

#if defined(__x86_64__)
Test(cases, a_label_hides_no_word_of_the_vector_vocabulary) {
    write_text("net.nn", "input 64\nvec: dense 64(bias = false)\nbits: dense 64(bias = false)\n"
                         "update: dense 64\nprecision bf16\nbatch 64\n");
    RUN_OK("bakeprop", "emit", "net.nn", "-o", "out", "--isa", "avx512");
    RUN_OK("make", "-C", "out", "CFLAGS=-O0", "bakeprop-src/network.o");
}
#endif

#define ODD "a b 'c' \"d\" $(touch run) `touch run`"

Test(cases, paths_never_pass_through_a_shell) {
    write_blobs(SMALL_CLASSIFIER, 30);
    expect_success(TRAIN_NET("-o", "m", "--epochs", "1"));
    const char *expected = RUN_OK("bakeprop", "predict", "m", "data.csv", "--probabilities").out;
    RUN_OK("mkdir", ODD);
    RUN_OK("mv", "net.nn", "data.csv", ODD);
    char folder[PATH_MAX];
    cr_assert(realpath(ODD, folder) != nullptr);
    setenv("XDG_CACHE_HOME", folder, 1);
    setenv("TMPDIR", folder, 1);
    const char *net = ODD "/net.nn", *data = ODD "/data.csv", *model = ODD "/" ODD;
    RUN_OK("bakeprop", "train", net, data, "-o", model, "--epochs", "1");
    cr_assert(eq(str, RUN_OK("bakeprop", "predict", model, data, "--probabilities").out,
                 (char *)expected));
    RUN_OK("bakeprop", "export", model, "-o", ODD);
    cr_assert(file_exists(ODD "/net.c") && file_exists(ODD "/bakeprop"));
    cr_assert(eq(str, RUN_OK("find", ".", "-name", "run").out, ""));
}
