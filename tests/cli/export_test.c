// An export predicts what `bakeprop predict` does, however it is compiled.
#include "tests/support/exported.h"
#include "tests/support/training.h"

#include <criterion/parameterized.h>
#include <math.h>

SANDBOXED_SUITE(export);

// Every kind of layer. Its batch_norms fold backwards, not at all, and forwards.
#define EVERY_LAYER                                                                                \
    "network net\ninput 2x9x8\nconv 5(padding = 1, bias = false)\nint: batch_norm relu\n"          \
    "x: max_pool 2\nbatch_norm\nx_y: conv 5(padding = 1) tanh\nadd x\navg_pool 2\n"                \
    "layer_norm\ninfer: dense 19 elu\nbatch_norm\ndropout 0.3\nstate: dense 3 softmax\n"           \
    "optimizer adam(rate = 0.02)\n"

static struct criterion_test_params every_build(void) {
    static BuildKind kinds[BUILD_KINDS];
    for (int i = 0; i < BUILD_KINDS; i++)
        kinds[i] = i;
    return cr_make_param_array(BuildKind, kinds, BUILD_KINDS);
}

ParameterizedTestParameters(export, every_layer_with_every_compiler) { return every_build(); }

ParameterizedTest(const BuildKind *kind, export, every_layer_with_every_compiler) {
    write_signals(110, 2 * 9 * 8, 3);
    train_model(EVERY_LAYER);
    EXPORT(nullptr);
    const char *source = read_text("out/net.c");
    cr_assert(strstr(source, "net_layer2_running_var") && !strstr(source, "net_int_running_var") &&
              !strstr(source, "net_layer4_running_var"));
    build_export(*kind, "");
    assert_predicts(true);
}

Test(export, every_activation_in_the_users_units) {
    write_table(120, false);
    train_model(TABLE_INPUTS TARGET_SIZE
                "define activation mish(x) = x * tanh(softplus(x))\n"
                "dense 9 sin\ndense 9 leaky_relu(slope = 0.2)\ndense 9 gelu\ndense 9 silu\n"
                "dense 9 softplus\ndense 9 mish\ndense 9 sigmoid\ndense 1\n"
                "optimizer adam(rate = 0.03)\nbatch 8\n");
    EXPORT(nullptr);
    build_export(WITH_TCC, "");
    assert_predicts(false);
    build_export(WITH_FAST_MATH, "");
    assert_predicts(false);
}

Test(export, wide_layers_skip_zeros) {
    write_signals(110, 37, 3);
    train_model("network net\ninput 37\ndense 270 relu\ndense 265 relu\ndense 3 softmax\n");
    EXPORT(nullptr);
    cr_assert(strstr(read_text("out/net.c"), "skips the zeros") != nullptr);
    build_export(WITH_AVX2, "");
    assert_predicts(true);
    build_export(WITH_FAST_MATH, "");
    assert_predicts(true);
}

Test(export, weights_that_outgrow_the_cache_are_fetched_ahead) {
    write_signals(110, 150, 3);
    train_model("network net\ninput 150\ndense 90 tanh\ndense 3 softmax\n");
    EXPORT(nullptr);
    cr_assert(strstr(read_text("out/net.c"), "fetch_beyond(&") != nullptr);
    build_export(WITH_AVX2, "");
    assert_predicts(true);
}

// Tails of each length, on rows of one tile and of several.
#define RAGGED_LAYERS                                                                              \
    "network net\ninput 203\na: dense 50 tanh\nb: dense 131 relu\nc: dense 68 elu\n"               \
    "d: dense 17 tanh\ndense 3 softmax\n"

ParameterizedTestParameters(export, the_tails_of_rows_lie_apart) { return every_build(); }

ParameterizedTest(const BuildKind *kind, export, the_tails_of_rows_lie_apart) {
    write_signals(110, 203, 3);
    train_model(RAGGED_LAYERS);
    EXPORT(nullptr);
    for (const char *layer = "abcd"; *layer; layer++)
        assert_contains(read_text("out/net.c"),
                        arena_format(&test_arena, "net_%c_weight_tail[", *layer));
    build_export(*kind, *kind == WITH_AVX2 ? "-fsanitize=address" : "");
    assert_predicts(true);
}

Test(export, rows_in_the_lanes_are_refused_one_by_one) {
    write_signals(110, 6, 3);
    train_model("network net\ninput 6\ndense 5 tanh\ndense 3 softmax\n");
    EXPORT(nullptr);
    constexpr int ROWS = 21;
    FILE *inputs = open_file("inputs.txt", "w");
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < 6; column++)
            fputs(row == 3 * column + 1 ? column % 2 ? "nan " : "-inf " : "1 ", inputs);
    fclose(inputs);
    build_export(WITH_FAST_MATH, "");
    Numbers batch = numbers_in(run_export("predict_batch"));
    for (size_t row = 0; row < ROWS; row++)
        cr_assert(eq(int, (bool)isnan(batch.values[3 * row]), row % 3 == 1 && row < 18), "row %zu",
                  row);
}

// Eight channels take twice their room in AVX-512's vectors, and the residual stays live.
Test(export, padded_residuals_still_predict_in_batches) {
    write_signals(110, 64, 3);
    train_model("network net\ninput 1x8x8\na: conv 8(padding = 1) relu\nconv 8(padding = 1)\n"
                "add a relu\ndense 3 softmax\n");
    EXPORT(nullptr);
    cr_assert(
        eq(int, count_of_text(read_text("out/net.c"), "#define BATCH_ROWS 1\n"), 1)); // plain C
    build_export(WITH_FAST_MATH, "");
    assert_predicts(true);
}

Test(export, undeclared_gaps_and_categories_give_nan) {
    write_text("data.csv", "x,y,c,kind\n1,2,u,no\n2,1,v,yes\n3,5,u,no\n");
    train_model("input {\nx: number\ny: number(missing = mean)\nc: category(\"u\", \"v\")\n}\n"
                "target {\nkind: category(\"no\", \"yes\")\n}\ndense 4 relu\ndense 1 sigmoid\n");
    EXPORT(nullptr);
    write_text("inputs.txt", "nan 1 0  inf 1 0  1 inf 0  1 1 nan  1 1 2  1 1 -1  1 1 0.5  "
                             "1 1 1e30  1 nan 1");
    for (int fast = 0; fast < 2; fast++) {
        build_export(fast ? WITH_FAST_MATH : WITH_TCC, "");
        cr_assert(eq(int, count_of_text(run_export("classify"), "refused"), 8));
        Numbers batch = numbers_in(run_export("predict_batch"));
        for (size_t row = 0; row < 9; row++)
            cr_assert(eq(int, (bool)isnan(batch.values[row]), row < 8), "row %zu", row);
    }
}

Test(export, classify_names_the_predicted_class) {
    write_table(120, true);
    train_model(TABLE_INPUTS TARGET_KIND "dense 3 softmax\noptimizer adam(rate = 0.2)\n");
    EXPORT(nullptr);
    build_export(WITH_TCC, "");
    assert_predicts(true);
    char *expected = RUN_OK("bakeprop", "predict", "model", "data.csv").out;
    cr_assert(eq(str, run_export("classify"), (char *)from_line(expected, 2)));
}

static void import_model(const char *path, const char *description, const char *weights) {
    write_text(path, description);
    write_text("weights.json", weights);
    RUN_OK("bakeprop", "import", path, "weights.json", "-o", "model");
    EXPORT(nullptr);
}

#define IDENTITY "{\"layer1.weight\": [[1, 0], [0, 1]], \"layer1.bias\": [0, 0]}"

Test(export, huge_logits_give_probabilities) {
    import_model("net.nn", "input 2\ndense 2 softmax\n", IDENTITY);
    write_text("inputs.txt", "1000 0  -1000 -1001");
    for (int fast = 0; fast < 2; fast++) {
        build_export(fast ? WITH_FAST_MATH : WITH_TCC, "");
        assert_close("predict", numbers_in(run_export("predict")),
                     numbers_in("1 0 0.73105858 0.26894142"), 1e-6);
    }
}

Test(export, a_mean_far_from_0_is_taken_off_before_any_product) {
    import_model("net.nn", "input 1\nn: batch_norm\nd: dense 1\nscale none\n",
                 "{\"n.weight\": [1], \"n.bias\": [0], \"n.running_mean\": [4000000],"
                 "\"n.running_var\": [9], \"d.weight\": [[0.9]], \"d.bias\": [0]}");
    write_text("inputs.txt", "4000001 3999997");
    build_export(WITH_TCC, "");
    assert_close("predict", numbers_in(run_export("predict")), numbers_in("0.3 -0.9"), 1e-5);
}

Test(export, a_norm_folds_back_across_a_dropout) {
    write_signals(110, 5, 3);
    train_model("network net\ninput 5\ndense 9\ndropout 0.2\nbatch_norm relu\ndense 3 softmax\n");
    EXPORT(nullptr);
    cr_assert(strstr(read_text("out/net.c"), "running_var") == nullptr);
    build_export(WITH_TCC, "");
    assert_predicts(true);
}

Test(export, timestamps_need_double_and_then_keep_their_variation) {
    write_text("data.csv", "t,y\n1700000000,0\n1700000001,1\n1700000002,2\n1700000003,3\n");
    write_text("inputs.txt", "1700000000 1700000001 1700000002 1700000003");
    train_model("input 1\ndense 1\n");
    assert_refused(RUN("bakeprop", "export", "model", "-o", "out"), "add --double");
    cr_assert(not(file_exists("out")));
    EXPORT("--double");
    build_export(WITH_C99, "-DINPUT=double");
    assert_predicts(false);
}

Test(export, awkward_names_share_a_program) {
    static const char *const files[] = {"xor.nn", "math.nn", "int.nn", "2-layer.nn"};
    for (int i = 0; i < COUNT_OF(files); i++)
        import_model(files[i], "input 2\ndense 2 step\n", IDENTITY);
    write_text("main.cpp", "#include \"out/xor.h\"\n#include \"out/xor.h\"\n"
                           "#include \"out/math.h\"\n#include \"out/net_int.h\"\n"
                           "#include \"out/net_2_layer.h\"\n"
                           "int main() {\n"
                           "    float a[XOR_INPUTS] = {-1, 0}, b[MATH_OUTPUTS], c[2];\n"
                           "    xor_predict(a, b), math_predict(a, c);\n"
                           "    if (b[0] != 0 || b[1] != 1 || c[0] != 0) return 1;\n"
                           "    net_int_predict(b, c), net_2_layer_predict(c, a);\n"
                           "    return a[0] != 1;\n}\n");
    RUN_OK("sh", "-c", "gcc -c out/*.c && g++ -c -Wall -Werror main.cpp && gcc *.o -lm && ./a.out");
}

Test(export, labels_stay_text_and_enums_stay_apart) {
    import_model(
        "net.nn",
        "input {\n\"a b*/\\\\\": category(\"x-1\", \"x 1\", \"X_1_2\")\n"
        "scratch: category(\"bytes\", \"é\")\n}\ntarget {\n"
        "\"k\\n\": category(\"\\\"q\\\\\", \"*/%s\?\?/\", \"</script>\\n\", \"<=50K\")\n}\n"
        "dense 4(bias = false) softmax\n",
        "{\"layer1.weight\": [[9,0,0,0,0], [0,9,0,0,0], [0,0,9,0,0], [0,0,0,0,20]]}");
    write_text("inputs.txt", "0 0  1 0  2 0  0 1");
    build_export(WITH_C99, "");
    cr_assert(eq(str, run_export("classify"), "\"q\\\n*/%s\?\?/\n</script>\n\n<=50K\n"));
    const char *header = read_text("out/net.h");
    assert_contains(header, "NET_A_B_X_1 = 0,");
    assert_contains(header, "NET_A_B_X_1_2 = 1,");
    assert_contains(header, "NET_SCRATCH_BYTES_2 = 0,");
    assert_contains(header, "NET_K_LE_50K = 3");
}

Test(export, symbols_are_prefixed_and_constant) {
    write_table(40, true);
    train_model(TABLE_INPUTS TARGET_KIND "dense 3 softmax\noptimizer adam(rate = 0.2)\n");
    EXPORT("--gradient", "--trainable");
    RUN_OK("gcc", "-O1", "-fno-pie", "-fno-stack-protector", "-c", "out/net.c");
    char *symbols = RUN_OK("nm", "-P", "net.o").out;
    assert_contains(symbols, "net_train T");
    for (char *name = symbols; *name; name = strchr(name, '\n') + 1) {
        char kind = strchr(name, ' ')[1];
        if (kind == 'U')
            cr_assert(strncmp(name, "mem", 3) == 0 || strncmp(name, "sqrtf ", 6) == 0, "%.40s",
                      name);
        else
            cr_assert(strchr("tr", kind) || (strchr("TR", kind) && !strncmp(name, "net_", 4)),
                      "%.40s", name);
    }
}

Test(export, the_header_counts_the_constants) {
    write_table(40, false);
    train_model(TABLE_INPUTS TARGET_SIZE "dense 9 tanh\ndense 1\n");
    EXPORT("--isa", "scalar");
    RUN_OK("gcc", "-c", "out/net.c");
    const char *sum =
        "nm -S -t d net.o | awk '$3 == \"r\" && $4 ~ /^net_/ {n += $2} END {print n}'";
    long held = strtol(RUN_OK("sh", "-c", sum).out, nullptr, 10);
    long stated =
        strtol(strstr(read_text("out/net.h"), " scalar ") + strlen(" scalar"), nullptr, 10);
    cr_assert(eq(long, stated, held));
}

Test(export, large_weights_are_written_as_strings) {
    write_signals(12, 601, 3);
    train_model("input 601\nx: dense 443 tanh\nnet_x: dense 34\ndense 3 softmax\n");
    EXPORT(nullptr);
    assert_contains(read_text("out/net.c"), "net_net_x_weight_padding");
    assert_contains(read_text("out/net.c"), "net_net_x_weight_tail_padding");
    build_export(WITH_TCC, "");
    assert_predicts(true);
    build_export(WITH_CPLUSPLUS, "-Wno-shadow"); // a kernel's net_x_weight hides layer x's
    assert_predicts(true);
}
