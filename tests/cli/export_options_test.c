// --gradient against finite differences, --trainable against the trainer, and --int8.
#include "tests/support/exported.h"
#include "tests/support/training.h"

#include <stdlib.h>

SANDBOXED_SUITE(gradient);
SANDBOXED_SUITE(trainable);
SANDBOXED_SUITE(int8);

static void assert_differentiates(const char *description, BuildKind kind) {
    train_model(description);
    EXPORT("--gradient");
    build_export(kind, "-DHAS_GRADIENT");
    assert_close("the Jacobian", numbers_in(run_export("gradient")),
                 numbers_in(run_export("differences")), 2e-3);
}

Test(gradient, by_raw_columns_in_the_users_units) {
    write_table(40, false);
    assert_differentiates(TABLE_INPUTS TARGET_SIZE "dense 11 tanh\ndense 1\n", WITH_GENERIC);
}

Test(gradient, through_convolutions_norms_and_softmax) {
    write_signals(20, 2 * 13, 3);
    assert_differentiates("input 2x13\na: conv 4(stride = 2, padding = 1) tanh\nbatch_norm silu\n"
                          "add a\navg_pool 2\nlayer_norm\ndropout 0.2\ndense 3 softmax\n",
                          WITH_AVX2);
}

Test(gradient, is_zero_through_a_step) {
    write_signals(4, 3, 2);
    train_model("input 3\ndense 1 step\n");
    EXPORT("--gradient");
    build_export(WITH_C99, "-DHAS_GRADIENT");
    Numbers jacobians = numbers_in(run_export("gradient"));
    cr_assert(jacobians.count == 12);
    for (size_t i = 0; i < jacobians.count; i++)
        cr_assert(eq(dbl, jacobians.values[i], 0));
}

// The driver runs two epochs, and on the way copies its state and offers it bad rows.
static void assert_learns_as_the_trainer(const char *description, BuildKind kind, bool classes) {
    train_model(description);
    EXPORT("--trainable");
    expect_success(TRAIN_NET("--init", "model", "--no-shuffle", "--epochs", "2", "--log", "log",
                             "-o", "learned"));
    build_export(kind, "");
    const char *log = read_text("log");
    double losses[] = {json_field(log, "loss"), json_field(from_line(log, 2), "loss")};
    assert_close("the loss", numbers_in(run_export("losses")), (Numbers){losses, 2}, 1e-3);
    assert_close("the weights", numbers_in(run_export("weights")),
                 numbers_in(RUN_OK("bakeprop", "show", "learned").out), 2e-5);
    assert_close("the predictions", numbers_in(run_export("predict_learned")),
                 predictions("learned", classes), 1e-4);
    assert_predicts(classes);
}

Test(trainable, adam_dropout_clip_and_balance) {
    write_table(70, true);
    assert_learns_as_the_trainer(TABLE_INPUTS TARGET_KIND
                                 "dense 13 tanh\ndropout 0.25\ndense 3 softmax\nbatch 16\n"
                                 "optimizer adam(rate = 0.02)\nclip 0.3\nbalance classes\n",
                                 WITH_GENERIC, true);
}

Test(trainable, class_weights_are_the_callers_to_change) {
    write_text("data.csv", "1,0\n2,0\n3,0\n4,1\n");
    train_model("input 1\ndense 2 softmax\nbalance classes\n");
    EXPORT("--trainable");
    write_text("main.c", "#include \"out/net.c\"\n"
                         "#include <stdio.h>\n"
                         "int main(void) {\n"
                         "    static net_state state;\n"
                         "    float x = 2, class = 1;\n"
                         "    net_state_init(&state);\n"
                         "    state.rate = 0;\n"
                         "    float given = state.class_weights[1];\n"
                         "    float loss = net_train(&state, &x, &class, 1);\n"
                         "    state.class_weights[1] = 7;\n"
                         "    printf(\"%g %g\", given, net_train(&state, &x, &class, 1) / loss);\n"
                         "}\n");
    assert_close("the weight, and the loss's growth",
                 numbers_in(RUN_OK("tcc", "-lm", "-run", "main.c").out), numbers_in("2 3.5"), 1e-5);
}

Test(trainable, batch_all_with_scaled_targets) {
    write_table(1100, false);
    assert_learns_as_the_trainer(TABLE_INPUTS TARGET_SIZE
                                 "dense 7 tanh\ndropout 0.1\ndense 1\nbatch all\nl2 0.01\n"
                                 "optimizer sgd(rate = 0.1, momentum = 0.9)\n",
                                 WITH_CPLUSPLUS, false);
}

Test(trainable, batch_norm_leaves_out_a_lone_row) {
    write_signals(33, 2 * 7, 3);
    assert_learns_as_the_trainer("input 2x7\nconv 3(frozen = true)\nbatch_norm tanh\n"
                                 "dense 3 softmax\nbatch 8\noptimizer sgd(rate = 0.1)\n",
                                 WITH_TCC, true);
    write_text("main.c",
               "#include \"out/net.c\"\n"
               "int main(void) {\n"
               "    static net_state state;\n"
               "    static float inputs[2 * NET_INPUTS], classes[2];\n"
               "    net_state_init(&state);\n"
               "    return !isnan(net_train(&state, inputs, classes, 1)) ||\n"
               "           isnan(net_train(&state, inputs, classes, 2)) || state.steps != 1;\n"
               "}\n");
    RUN_OK("tcc", "-lm", "-run", "main.c");
}

Test(trainable, autoencoder) {
    write_signals(30, 9, 0);
    assert_learns_as_the_trainer("input 9\ndense 4 tanh\ndense 9\ntarget input\nbatch 1\n"
                                 "optimizer rmsprop(rate = 0.003)\n",
                                 WITH_AVX2, false);
}

// Its widths are odd, and it has no activation whose rounding depends on the instruction set.
#define QUANTISED "input 7x11\nconv 9(padding = 1) relu\nmax_pool 2\ndense 21 relu\ndense 1\n"

Test(int8, is_refused_where_no_layer_would_change) {
    write_signals(20, 3, 2);
    train_model("network net\ninput 3\ndense 4 relu\ndense 2 softmax\n");
    assert_refused(RUN("bakeprop", "export", "model", "-o", "out", "--int8", "data.csv"),
                   "without --int8");
}

Test(int8, scores_as_it_says_and_alike_on_every_instruction_set) {
    write_signals(90, 7 * 11, 3);
    train_model(QUANTISED "optimizer adam(rate = 0.01)\nbatch 8\n");
    const char *printed = EXPORT("--int8", "data.csv").out;
    build_export(WITH_TCC, "");
    Numbers plain = numbers_in(run_export("predict"));
    assert_close("int8", plain, predictions("model", false), 0.04);

    Numbers targets = numbers_in(read_text("targets.txt"));
    double squares = 0;
    for (size_t i = 0; i < targets.count; i++)
        squares += (plain.values[i] - targets.values[i]) * (plain.values[i] - targets.values[i]);
    double rmse = strtod(strstr(from_line(printed, 2), "RMSE") + strlen("RMSE"), nullptr);
    cr_assert(epsilon_eq(dbl, rmse * rmse * (double)targets.count / squares, 1, 2e-4));

    static const BuildKind kinds[] = {WITH_GENERIC, WITH_AVX2, WITH_NEON, WITH_AVX512};
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        build_export(kinds[i], "");
        assert_close("one row", numbers_in(run_export("predict_with")), plain, 1e-6);
        assert_close("a batch", numbers_in(run_export("predict_batch")), plain, 1e-6);
    }
}

static double object_bytes(void) {
    size_t length;
    RUN_OK("tcc", "-c", "out/net.c", "-o", "net.o");
    read_bytes("net.o", &length);
    return (double)length;
}

Test(int8, weights_take_a_quarter_of_the_room) {
    write_signals(12, 601, 3);
    train_model("input 601\ndense 443 tanh\ndense 3 softmax\n");
    EXPORT(nullptr);
    double before = object_bytes();
    EXPORT("--int8", "data.csv");
    cr_assert(lt(dbl, object_bytes() / before, 0.3));
    cr_assert(eq(
        int,
        RUN("bakeprop", "export", "model", "-o", "out", "--int8", "data.csv", "--gradient").status,
        2));
}
