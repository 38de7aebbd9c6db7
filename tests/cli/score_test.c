// eval and predict, on models whose answers are known.
#include "tests/support/training.h"

#include <math.h>
#include <stdlib.h>

SANDBOXED_SUITE(score);

static void import(const char *description, const char *weights) {
    write_text("net.nn", description);
    write_text("w.json", weights);
    RUN_OK("bakeprop", "import", "net.nn", "w.json", "-o", "m");
}

static void expect_text(const char *actual, const char *expected) {
    cr_assert(strcmp(actual, expected) == 0, "\n%s", actual);
}

// A rate too small to move the weights leaves a model that has seen the training rows' means.
static void meet_data(void) {
    expect_success(TRAIN_NET("-o", "m", "--init", "w.json", "--epochs", "1", "--rate", "1e-30"));
}

#define SIGN_OF_X "input 1\ndense 1 sigmoid\n"
#define WEIGHT_OF_1 "{\"layer1.weight\": [[1]], \"layer1.bias\": [0]}"

Test(score, evaluates_classes) {
    import(SIGN_OF_X, WEIGHT_OF_1);
    write_text("data.csv", "x,sign\n-1,no\n1,no\n1,yes\n1,yes\n1,yes\n");
    meet_data();
    const char *json = RUN_OK("bakeprop", "eval", "m", "data.csv", "--json").out;
    cr_assert(json_field(json, "rows") == 5 && json_field(json, "accuracy") == 0.8);
    cr_assert(fabs(json_field(json, "loss") - (log1p(exp(-1)) + 0.2)) < 1e-6);
    const char *text = RUN_OK("bakeprop", "eval", "m", "data.csv").out;
    assert_contains(text, " 0.67301"); // the entropy of 2 in 5
    expect_text(from_line(text, 5),
                "accuracy        0.8000          0.6000\n\n"
                "class  precision     recall         F1       rows\n"
                "no        1.0000     0.5000     0.6667          2\n"
                "yes       0.7500     1.0000     0.8571          3\n\n"
                "confusion matrix (a row for each actual class, a column for each predicted)\n"
                "     no  yes\n"
                "no    1    1\n"
                "yes   0    3\n");
    write_text("new.csv", "id,x\n\"a,1\",0\n");
    expect_text(
        RUN_OK("bakeprop", "predict", "m", "new.csv", "--probabilities", "--keep", "id").out,
        "id,no,yes\n\"a,1\",0.5,0.5\n");
    assert_contains(RUN_OK("bakeprop", "predict", "m", "data.csv", "--keep", "sign").out,
                    "actual_sign,sign\n");
}

Test(score, evaluates_several_labels) {
    import("input 1\ndense 2 sigmoid\n",
           "{\"layer1.weight\": [[1], [-1]], \"layer1.bias\": [0, 0]}");
    write_text("data.csv", "x,a,b\n1,1,0\n1,1,1\n-1,0,1\n-1,0,1\n");
    meet_data();
    cr_assert(json_field(RUN_OK("bakeprop", "eval", "m", "data.csv", "--json").out, "accuracy") ==
              0.75);
    expect_text(RUN_OK("bakeprop", "predict", "m", "data.csv").out, "a,b\n1,0\n1,0\n0,1\n0,1\n");
}

Test(score, evaluates_values) {
    import(PLAIN_LINE, "{\"layer1.weight\": [[2]], \"layer1.bias\": [0.5]}");
    write_text("data.csv", "x,y\n0,0.5\n1,3.5\n2,2.5\n3,6.5\n4,\n");
    meet_data();
    Outcome outcome = RUN_OK("bakeprop", "eval", "m", "data.csv", "--json");
    assert_contains(outcome.err, "skipped 1 row");
    cr_assert(json_field(outcome.out, "rows") == 4 && json_field(outcome.out, "loss") == 1.25);
    cr_assert(fabs(json_field(outcome.out, "rmse") - sqrt(1.25)) < 1e-8);
    cr_assert(json_field(outcome.out, "mae") == 0.75);
    cr_assert(fabs(json_field(outcome.out, "r2") - (1 - 5 / 18.75)) < 1e-8);
    const char *text = RUN_OK("bakeprop", "eval", "m", "data.csv").out;
    assert_contains(text, "loss              1.25          4.6875\n");
    assert_contains(text, "MAE               0.75            1.75\n");
    expect_text(RUN_OK("bakeprop", "predict", "m", "data.csv").out, "y\n0.5\n2.5\n4.5\n6.5\n8.5\n");
    assert_refused(RUN("bakeprop", "predict", "m", "data.csv", "--probabilities"), "needs classes");
    import(PLAIN_LINE, "{\"layer1.weight\": [[1e30]], \"layer1.bias\": [0]}");
    write_text("huge.csv", "x\n1\n1e30\n");
    assert_refused(RUN("bakeprop", "predict", "m", "huge.csv"), "row 2 is not a finite number");
}

Test(score, keeps_the_variation_of_values_near_a_billion) {
    write_text("net.nn", "input 1\ndense 1\noptimizer sgd(rate = 0.1)\n");
    write_text("data.csv", "x,y\n1000000000,2000000000.25\n1000000001,2000000000.75\n");
    expect_success(TRAIN_NET("-o", "m"));
    expect_text(RUN_OK("bakeprop", "predict", "m", "data.csv").out,
                "y\n2000000000.25\n2000000000.75\n");
}

Test(score, prints_awkward_labels_as_csv) {
    const char *const labels[] = {"\"a \"\"b\"\", \\ */\"", "%s</script>", "\"two\nlines\""};
    write_labelled_blobs(SMALL_CLASSIFIER, 90, labels);
    expect_success(TRAIN_NET("-o", "m", "--epochs", "50"));
    write_text("new.csv", "y,x\n0,0\n0,3\n3,0\n");
    expect_text(RUN_OK("sh", "-c", "bakeprop predict m - < new.csv").out,
                arena_format(&test_arena, "kind\n%s\n%s\n%s\n", labels[0], labels[1], labels[2]));
}

Test(score, does_not_depend_on_a_rows_place_in_the_file) {
    write_blobs(STATEFUL_CLASSIFIER, 3000);
    expect_success(TRAIN_NET("-o", "m", "--epochs", "2"));
    const char *all = RUN_OK("bakeprop", "predict", "m", "data.csv", "--probabilities").out;
    write_text("last.csv", from_line(read_text("data.csv"), 3001));
    const char *alone = RUN_OK("bakeprop", "predict", "m", "last.csv", "--probabilities").out;
    expect_text(from_line(alone, 2), from_line(all, 3001));
}

// The file is never refreshed. The probabilities were worked out from its tensors with NumPy.
Test(score, opens_a_model_of_format_1) {
    write_text("new.csv", "soil,height\nclay,0.6\nsand,NA\n");
    const char *model = SOURCE_DIR "/tests/golden/format1.safetensors";
    expect_text(RUN_OK("bakeprop", "predict", model, "new.csv").out, "plant\nfern\nmoss\n");
    char *next =
        strchr(RUN_OK("bakeprop", "predict", model, "new.csv", "--probabilities").out, '\n');
    const double expected[] = {0.9976658, 0.0008340, 0.0015002, 0.0022103, 0.9846424, 0.0131472};
    for (int i = 0; i < COUNT_OF(expected); i++)
        cr_assert(fabs(strtod(next + 1, &next) - expected[i]) < 1e-6, "%d", i);
}
