// import, show and --init.
#include "runtime/model/model.h"
#include "tests/support/training.h"

#include <stdlib.h>

SANDBOXED_SUITE(weights);

#define TWO_LAYERS "input 1\nfirst: dense 2 relu\ndense 1\n"
#define FIRST "\"first.weight\": [[0.3], [-2]], \"first.bias\": [0.1, 1e-7]"
#define SECOND "\"layer2.weight\": [[4, 5]], \"layer2.bias\": [6]"

static Outcome import(const char *description, const char *weights) {
    write_text("net.nn", description);
    write_text("w.json", weights);
    return RUN("bakeprop", "import", "net.nn", "w.json", "-o", "m");
}

static Model loaded(const char *path) {
    Model model;
    cr_assert(model_load(&test_arena, path, &model, &(Error){}));
    return model;
}

Test(weights, go_through_import_and_show_unchanged_with_no_c_compiler) {
    setenv("CC", "/absent", 1);
    const char *description = "input 1\nfirst: dense 2 relu\nlayer2: dense 1\n";
    expect_success(import(description, "\xEF\xBB\xBF{" SECOND ", " FIRST "}"));
    const char *shown = RUN_OK("bakeprop", "show", "m").out;
    assert_contains(shown, "{\n  \"first.weight\": [\n    [0.3],\n    [-2]\n  ],\n"
                           "  \"first.bias\": [0.1, 1e-07],\n"
                           "  \"layer2.weight\": [[4, 5]],\n  \"layer2.bias\": [6]\n}\n");
    RUN_OK("bakeprop", "import", "net.nn", "m", "-o", "from-model");
    expect_success(import(description, shown));
    cr_assert(files_are_equal("m", "from-model"));
}

Test(weights, of_a_sequential_are_taken_in_numeric_order) {
    expect_success(import(TWO_LAYERS, "{\"net.10.weight\": [[4, 5]], \"net.10.bias\": [6],"
                                      "\"net.2.bias\": [1, 2], \"net.2.weight\": [[3], [7]]}"));
    cr_assert(loaded("m").tensors[0].values[1] == 7 && loaded("m").tensors[3].values[0] == 6);
}

Test(weights, of_nested_modules_fill_the_labels_that_the_hints_name) {
    const char *nested = "{\"features.0.weight\": [[3], [7]], \"features.0.bias\": [1, 2],"
                         "\"1.fc.weight\": [[4, 5]], \"1.fc.bias\": [6]}";
    assert_refused(import(TWO_LAYERS, nested), "`features_0:`");
    assert_refused(import("input 1\nfeatures_0: dense 2 relu\ndense 1\n", nested), "`_1_fc:`");
    expect_success(import("input 1\nfeatures_0: dense 2 relu\n_1_fc: dense 1\n", nested));
    cr_assert(loaded("m").tensors[0].values[1] == 7 && loaded("m").tensors[3].values[0] == 6);
}

Test(weights, that_do_not_fit_are_refused) {
    assert_refused(import(TWO_LAYERS, "{" FIRST "}"), ".weight`");
    assert_refused(import(TWO_LAYERS, "{\"first.weight\": [[1], [2]]}"), "lacks `first.bias`");
    assert_refused(import(TWO_LAYERS, "{\"first.weight\": [[1, 2]]}"), "is 1x2, and the network's");
    assert_refused(import(TWO_LAYERS, "{\"first.weight\": [[1], [2, 3]]}"), "equally long");
    assert_refused(import(TWO_LAYERS, "{\"first.bias\": [1e39, 0]}"), "finite");
    assert_refused(import(TWO_LAYERS, "{\"fc1.weight\": [[1], [2]]}"), "no label in common");
    assert_refused(import(TWO_LAYERS, "{\"0.weight\": [[1], [2]]}"), "1 layers");
    assert_refused(import(TWO_LAYERS, "{\n\"first.weight\": [[1], [2]"), "w.json:2");
    assert_refused(import(TWO_LAYERS "scale standard\n", "{" FIRST "}"), "scale none");
    assert_refused(import("input 1\nfirst: dense 2\n", "{" FIRST ", " SECOND "}"), "no place");
    assert_refused(import("input 1\nfirst: dense 2(bias = false)\n", "{" FIRST "}"), "no place");
    cr_assert(file_exists("m") == false);
}

Test(weights, that_are_bare_never_fill_a_gap_with_0) {
    const char *weights = "{\"layer1.weight\": [[1]], \"layer1.bias\": [0]}";
    assert_refused(import("input {\n x: number(missing = mean)\n}\ndense 1\n", weights), "no mean");
    expect_success(import(PLAIN_LINE, weights));
    write_text("gap.csv", "x\nNA\n");
    assert_refused(RUN("bakeprop", "predict", "m", "gap.csv", "--fill"), "--fill needs");
    write_text("data.csv", "x,y\n1,1\n4,4\n");
    expect_success(TRAIN_NET("-o", "trained", "--init", "m", "--epochs", "1"));
    assert_contains(RUN_OK("bakeprop", "predict", "trained", "gap.csv", "--fill").out, "y\n2.5\n");
}

Test(weights, of_a_model_bring_its_scaling_and_classes) {
    write_blobs(SMALL_CLASSIFIER, 90);
    expect_success(TRAIN_NET("-o", "first", "--epochs", "20"));
    write_text("data.csv", "kind,y,x\ncat,3,0\ncat,4,1\n");
    expect_success(TRAIN_NET("-o", "second", "--init", "first", "--epochs", "1"));
    Schema first = loaded("first").schema, second = loaded("second").schema;
    cr_assert(second.class_count == 3 && strcmp(second.classes[2], "cat") == 0);
    cr_assert(first.input_scaling.offsets[1] == second.input_scaling.offsets[1]);
}

Test(weights, of_an_autoencoder_fill_the_layers_with_its_labels) {
    write_text("auto.nn", "input 2\ncode: dense 6 tanh\ndense 2\ntarget input\n");
    write_text("points.csv", "x,y\n0,0\n3,0\n0,3\n1,1\n");
    RUN_OK("bakeprop", "train", "auto.nn", "points.csv", "-o", "auto");
    write_blobs("input 2\ncode: dense 6(frozen = true) tanh\ndense 3 softmax\n", 90);
    assert_contains(expect_success(TRAIN_NET("-o", "m", "--init", "auto")).err,
                    "took code; starting fresh: layer");
    Model source = loaded("auto"), model = loaded("m");
    for (int i = 0; i < 12; i++)
        cr_assert(model.tensors[0].values[i] == source.tensors[0].values[i]);
    cr_assert(model.schema.input_scaling.offsets[0] == 1 && model.schema.class_count == 3);

    write_text("data.csv", "y,x,kind\n0,0,a\n0,3,b\n3,0,c\n");
    assert_refused(TRAIN_NET("-o", "m", "--init", "auto"), "its input 1, `x`, differs");
    write_blobs(SMALL_CLASSIFIER, 90);
    assert_refused(TRAIN_NET("-o", "m", "--init", "auto"), "no label in common");
}

Test(weights, of_a_convolution_keep_each_channels_scale_on_longer_signals) {
    write_text("short.nn", "input 2x2\nfirst: conv 2(kernel = 2) relu\ndense 4\ntarget input\n");
    write_text("short.csv", "0,2,10,30\n2,0,30,10\n");
    RUN_OK("bakeprop", "train", "short.nn", "short.csv", "-o", "short", "--epochs=1");
    write_text("net.nn", "input 2x3\nfirst: conv 2(kernel = 2, frozen = true) relu\ndense 1\n");
    write_text("data.csv", "5,6,7,50,60,70,1\n7,6,5,70,60,50,2\n");
    expect_success(TRAIN_NET("-o", "m", "--init", "short", "--epochs=1"));
    Scaling scaling = loaded("m").schema.input_scaling;
    for (int i = 0; i < 6; i++)
        cr_assert(scaling.offsets[i] == (i < 3 ? 1 : 20) &&
                  scaling.divisors[i] == (i < 3 ? 1 : 10));
}
