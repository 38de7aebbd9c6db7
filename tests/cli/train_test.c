#include "tests/support/exported.h"
#include "tests/support/rows.h"
#include "tests/support/training.h"

#include <arpa/inet.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

SANDBOXED_SUITE(train);

Test(train, learns_logs_and_stays_quiet) {
    write_blobs(SMALL_CLASSIFIER, 300);
    Outcome outcome = expect_success(TRAIN_NET("-o", "m", "--epochs", "30", "--log", "log"));
    cr_assert(outcome.out[0] == '\0' && !strpbrk(outcome.err, "\r\033"), "%s", outcome.err);
    cr_assert(file_exists("m.checkpoint") == false);
    const char *log = read_text("log"), *last = from_line(log, 30);
    cr_assert(eq(int, count_of_text(log, "\n"), 30));
    cr_assert(json_field(last, "epoch") == 30 && json_field(last, "rate") == 0.02);
    cr_assert(json_field(last, "seconds") > 0);
    cr_assert(json_field(last, "loss") < json_field(log, "loss") / 3);
    cr_assert(json_field(RUN_OK("bakeprop", "eval", "m", "data.csv", "--json").out, "accuracy") >
              0.93);
}

Test(train, is_decided_by_the_seed) {
    write_blobs(SMALL_CLASSIFIER, 100);
    expect_success(TRAIN_NET("-o", "default", "--epochs", "3"));
    expect_success(TRAIN_NET("-o", "one", "--epochs", "3", "--seed", "1", "--trace"));
    expect_success(TRAIN_NET("-o", "two", "--epochs", "3", "--seed", "2"));
    cr_assert(files_are_equal("default", "one") && !files_are_equal("one", "two"));
}

// --trace stops after every step, so none can begin the next.
Test(train, a_step_begun_by_the_last_gives_the_same_bytes) {
    write_blobs(
        "input 2\ndense 40 gelu\ndense 3 softmax\nbatch 1\nvalidate 0.2\nepochs 3\nl2 0.01\n"
        "optimizer sgd(rate = 0.01, momentum = 0.5)\n",
        100);
    assert_contains(RUN_OK("bakeprop", "check", "net.nn", "--dump", "plan").out, "the next row");
    expect_success(TRAIN_NET("-o", "overlapped"));
    expect_success(TRAIN_NET("-o", "apart", "--trace"));
    cr_assert(files_are_equal("overlapped", "apart"));
}

// Rows with a category are staged. Under --trace, each step has them staged anew.
Test(train, rows_staged_ahead_give_the_same_bytes) {
    write_table(700, true);
    for (int batch = 1; batch <= 3; batch += 2) {
        write_text("net.nn",
                   arena_format(&test_arena,
                                TABLE_INPUTS TARGET_KIND "dense 8 tanh\ndense 3 softmax\n"
                                                         "optimizer sgd\nbatch %d\nepochs 2\n",
                                batch));
        expect_success(TRAIN_NET("-o", "ahead"));
        expect_success(TRAIN_NET("-o", "singly", "--trace"));
        cr_assert(files_are_equal("ahead", "singly"), "batch %d", batch);
    }
}

// Bytes are staged too, in room that the widest rows decide.
Test(train, wider_validation_rows_leave_training_as_it_is) {
    constexpr int ROWS = 900;
    unsigned char inputs[ROWS][2], classes[ROWS], one_hot[ROWS][5] = {};
    for (int row = 0; row < ROWS; row++) {
        classes[row] = row % 5;
        one_hot[row][row % 5] = 1;
        inputs[row][0] = 50 * classes[row];
        inputs[row][1] = row % 251;
    }
    write_npy("x", "|u1", false, "(900, 2)", inputs, sizeof inputs);
    write_npy("classes", "|u1", false, "(900,)", classes, sizeof classes);
    write_npy("one_hot", "|u1", false, "(900, 5)", one_hot, sizeof one_hot);
    write_text("net.nn", "input 2\ndense 5 softmax\nbatch 4\nepochs 1\n");
    const char *const forms[] = {"classes", "one_hot"};
    double losses[2];
    for (int i = 0; i < 2; i++) {
        RUN_OK("bakeprop", "train", "net.nn", "x", "--labels", "classes", "--valid", "x",
               "--valid-labels", forms[i], "--log", "log", "-o", "model");
        losses[i] = json_field(read_text("log"), "loss");
    }
    cr_assert(eq(dbl, losses[0], losses[1]));
}

Test(train, traces_each_step) {
    write_text("net.nn", PLAIN_LINE);
    write_text("data.csv", "2,3\n");
    write_text("w.json", "{\"layer1.weight\": [[1]], \"layer1.bias\": [0]}");
    assert_contains(TRAIN_NET("-o", "m", "--init", "w.json", "--epochs", "1", "--trace").err,
                    "epoch 1 step 1: loss 1, updates layer1=0.4472\n"
                    "  {\"layer1.weight\": [[1.4]], \"layer1.bias\": [0.2]}\n");
}

// From 0, w = b = (1 - 0.6^epoch) / 2 at the only training point, and 0.87 is nearest at epoch 4.
Test(train, saves_the_best_epoch) {
    write_text("net.nn", PLAIN_LINE);
    write_text("data.csv", "1,1\n");
    write_text("valid.csv", "1,0.85\n");
    write_text("w.json", "{\"layer1.weight\": [[0]], \"layer1.bias\": [0]}");
    assert_contains(TRAIN_NET("-o", "m", "--init", "w.json", "--epochs", "10", "--valid",
                              "valid.csv", "--log", "log")
                        .err,
                    "best epoch, 4");
    double loss = json_field(RUN_OK("bakeprop", "eval", "m", "valid.csv", "--json").out, "loss");
    cr_assert(loss == json_field(from_line(read_text("log"), 4), "valid_loss"));
    cr_assert(fabs(loss - pow(1 - pow(0.6, 4) - 0.85, 2)) < 1e-7);
}

static void expect_divergence(void) {
    write_text("net.nn", PLAIN_LINE);
    write_text("data.csv", "1,2\n2,4\n3,7\n");
    write_text("m", "an earlier model");
    Outcome outcome = TRAIN_NET("-o", "m", "--rate", "1e6");
    assert_refused(outcome, "diverged in epoch 4");
    assert_contains(outcome.err, "lower rate");
    cr_assert(strcmp(read_text("m"), "an earlier model") == 0 && !file_exists("m.checkpoint"));
}

Test(train, stops_when_it_diverges) { expect_divergence(); }

Test(train, stops_when_it_diverges_under_fast_maths) {
    setenv("CFLAGS", "-Ofast", 1);
    expect_divergence();
}

Test(train, refuses_a_missing_folder_before_training) {
    write_blobs(SMALL_CLASSIFIER, 30);
    const char *const options[] = {"-o", "--log", "--report"};
    for (int i = 0; i < COUNT_OF(options); i++) {
        Outcome outcome = TRAIN_NET("-o", "m", options[i], "absent/file");
        assert_refused(outcome, "its folder does not exist");
        cr_assert(strstr(outcome.err, "epoch") == nullptr && !file_exists("m"));
    }
}

Test(train, keeps_the_old_model_when_the_disk_fills) {
    write_blobs(SMALL_CLASSIFIER, 30);
    expect_success(TRAIN_NET("-o", "m", "--epochs", "1"));
    RUN_OK("cp", "m", "old");
    assert_refused(RUN("sh", "-c", "ulimit -f 1; bakeprop train net.nn data.csv -o m --epochs 2"),
                   "cannot write it");
    cr_assert(files_are_equal("m", "old"));
    cr_assert(strcmp(RUN_OK("ls").out, "data.csv\nm\nnet.nn\nold\n") == 0);
}

Test(train, saves_the_model_even_if_the_log_cannot_be_written) {
    write_blobs(SMALL_CLASSIFIER, 30);
    assert_refused(TRAIN_NET("-o", "m", "--log", "/dev/full"), "No space left");
    RUN_OK("bakeprop", "show", "m");
}

static void check_same_bytes_on_any_number_of_threads(const char *precision) {
    write_blobs(
        arena_format(&test_arena,
                     "input 2\ndense 200 relu\ndropout 0.2\ndense 150 tanh\ndense 3 softmax\n"
                     "batch 200\nclip 0.1\nvalidate 0.1\nepochs 3\nprecision %s\n",
                     precision),
        1030);
    expect_success(TRAIN_NET("-o", "1", "--threads", "1"));
    const char *alone =
        RUN_OK("bakeprop", "predict", "1", "data.csv", "--probabilities", "--threads=1").out;
    const char *const counts[] = {"2", "3", "8"};
    for (int i = 0; i < COUNT_OF(counts); i++) {
        const char *count = counts[i];
        assert_contains(expect_success(TRAIN_NET("-o", count, "--threads", count)).err,
                        arena_format(&test_arena, "%s threads", count));
        cr_assert(files_are_equal("1", count), "%s threads", count);
        Outcome shared =
            RUN_OK("bakeprop", "predict", "1", "data.csv", "--probabilities", "--threads", count);
        cr_assert(strcmp(alone, shared.out) == 0);
    }
}

Test(train, uses_as_many_threads_when_openmp_binds_them) {
    write_blobs("input 2\ndense 300 relu\ndense 300 relu\ndense 3 softmax\nbatch 200\nepochs 1\n",
                400);
    bool shared = strstr(expect_success(TRAIN_NET("-o", "model")).err, "threads");
    setenv("OMP_PROC_BIND", "true", 1);
    cr_assert(
        eq(int, (bool)strstr(expect_success(TRAIN_NET("-o", "model")).err, "threads"), shared));
}

Test(train, gives_the_same_bytes_on_any_number_of_threads) {
    check_same_bytes_on_any_number_of_threads("f32");
}

Test(train, gives_the_same_bytes_on_any_number_of_threads_in_bf16) {
    check_same_bytes_on_any_number_of_threads("bf16");
}

// An IDX file of black images, which takes no room on the disk, and their labels.
static void write_images(uint32_t rows) {
    write_bytes("images", (uint32_t[]){htonl(0x802), htonl(rows), htonl(1024)}, 12);
    write_bytes("labels", (uint32_t[]){htonl(0x801), htonl(rows)}, 8);
    FILE *labels = open_file("labels", "ab");
    for (uint32_t row = 0; row < rows; row++)
        fputc(row >= rows / 4, labels);
    cr_assert(fclose(labels) == 0 && truncate("images", 12 + (off_t)rows * 1024) == 0);
}

// The file is sorted by class. Unless its blocks are mixed, the loss falls below the entropy.
Test(train, learns_from_a_file_several_times_the_memory_it_may_use) {
#ifdef __SANITIZE_ADDRESS__
    const char *cap = "unlimited"; // the sanitizer's own memory is far above any cap
#else
    const char *cap = "65536";
#endif
    write_text("net.nn", "input 1024\ndense 2 softmax\noptimizer sgd(rate = 0.002)\nepochs 1\n");
    write_images(8);
    RUN_OK("bakeprop", "train", "net.nn", "images", "--labels", "labels", "-o", "m");
    write_images(270000);
    RUN_OK("sh", "-c", "ulimit -d $0; bakeprop train net.nn images --labels labels -o m --log log",
           cap);
    double loss = json_field(read_text("log"), "loss"), entropy = 0.5623;
    cr_assert(fabs(loss - entropy) < 0.03, "%g", loss);
}

Test(train, says_when_bf16_is_not_used) {
    write_blobs("input 2\ndense 3 softmax\nprecision bf16\n", 30);
    assert_contains(expect_success(TRAIN_NET("-o", "m", "--isa", "scalar")).err, "training in f32");
}

// script(1) gives the command a terminal. A bar is drawn only once a run has lasted a moment.
Test(train, fits_its_bar_to_the_terminal) {
    write_blobs(SMALL_CLASSIFIER, 300);
    expect_success(TRAIN_NET("-o", "m", "--epochs", "1"));
    setenv("TERM", "xterm", 1);
    const int widths[] = {12, 44, 100};
    for (int i = 0; i < COUNT_OF(widths); i++) {
        const char *command =
            arena_format(&test_arena,
                         "stty cols %d; bakeprop train net.nn data.csv -o m --epochs 100000000 & "
                         "until grep -q 'epoch [1-9]' screen; do sleep 0.05; done; kill $!; wait",
                         widths[i]);
        const char *screen = RUN("script", "-qfc", command, "screen").out;
        const char *bar = strstr(screen, "\repoch ");
        cr_assert(bar != nullptr, "%s", screen);
        size_t length = strcspn(bar + 1, "\033");
        cr_assert(length < (size_t)widths[i] && length > (size_t)widths[i] / 2, "%s", bar);
    }
}
