#include "tests/support/training.h"

#include <unistd.h>

SANDBOXED_SUITE(usage);

static void assert_wrong_usage(Outcome outcome, const char *part) {
    cr_assert(outcome.status == 2 && outcome.out[0] == '\0', "%d %s", outcome.status, outcome.err);
    assert_contains(outcome.err, part);
}

Test(usage, answers_help_and_version) {
    assert_contains(RUN_OK("bakeprop", "--help").out, "train NET.nn DATA -o MODEL");
    assert_contains(RUN_OK("bakeprop", "help", "predict").out, "--probabilities");
    assert_contains(RUN_OK("bakeprop", "--version").out, "bakeprop 0.2.4\n");
    const char *help = RUN_OK("bakeprop", "train", "-h").out;
    cr_assert(strstr(help, "--resume") && !strstr(help, "--keep"));
}

Test(usage, documents_every_option) {
    const char *manual = read_text(SOURCE_DIR "/docs/commands.md");
    const char *const commands[] = {"init", "check", "emit", "build", "train", "eval", "predict"};
    for (int i = 0; i < COUNT_OF(commands); i++) {
        const char *help = RUN_OK("bakeprop", commands[i], "--help").out;
        for (; (help = strstr(help, "\n  --")); help += 3)
            assert_contains(manual, arena_text(&test_arena, help + 3, strcspn(help + 3, " ")));
    }
}

Test(usage, names_each_mistake) {
    assert_wrong_usage(RUN("bakeprop"), "no command");
    assert_wrong_usage(RUN("bakeprop", "trian"), "did you mean `train`?");
    assert_wrong_usage(RUN("bakeprop", "train", "net.nn"), "needs DATA");
    assert_wrong_usage(RUN("bakeprop", "show", "a", "b"), "`b` is one argument too many");
    assert_wrong_usage(RUN("bakeprop", "train", "a.csv", "a.nn", "-om"), "where the data should");
    assert_wrong_usage(RUN("bakeprop", "predict", "a.nn", "a.csv"), "needs the model");
    assert_wrong_usage(TRAIN_NET("--resume"), "needs -o MODEL");
    assert_wrong_usage(TRAIN_NET("-o", "m", "--epoch=3"), "did you mean `--epochs`?");
    assert_wrong_usage(TRAIN_NET("-o", "m", "--json"), "`train` has no option `--json`");
    assert_wrong_usage(TRAIN_NET("-o", "--resume"), "-o needs a value");
    assert_wrong_usage(TRAIN_NET("-om", "--trace=no"), "takes no value");
    assert_wrong_usage(TRAIN_NET("-om", "--epochs", "0"), "whole number");
    assert_wrong_usage(TRAIN_NET("-om", "--seed", "-1"), "whole number");
    assert_wrong_usage(TRAIN_NET("-om", "--rate", "nan"), "above 0");
    assert_wrong_usage(TRAIN_NET("-om", "--header", "--no-header"), "contradict");
    assert_wrong_usage(RUN("bakeprop", "eval", "-", "-"), "both be standard input");
}

Test(usage, refuses_an_output_that_is_also_an_input) {
    write_blobs(SMALL_CLASSIFIER, 30);
    const char *data = read_text("data.csv");
    cr_assert(symlink("data.csv", "link") == 0);
    assert_refused(TRAIN_NET("-o", "./data.csv"), "also an input");
    assert_refused(TRAIN_NET("-o", "m", "--log", "link"), "also an input");
    assert_refused(TRAIN_NET("-o", "m", "--report", "./m"), "also an output");
    assert_refused(TRAIN_NET("-o", "m", "--log", "m.checkpoint"), "also an output");
    cr_assert(strcmp(read_text("data.csv"), data) == 0);
}

Test(usage, ends_cleanly_on_a_full_disk_or_a_closed_pipe) {
    write_blobs(SMALL_CLASSIFIER, 30000);
    expect_success(TRAIN_NET("-o", "m", "--epochs", "1"));
    assert_refused(RUN("sh", "-c", "bakeprop predict m data.csv > /dev/full"), "No space left");
    Outcome piped = RUN("sh", "-c", "trap '' PIPE; bakeprop predict m data.csv | head -n 1");
    cr_assert(strcmp(piped.out, "kind\n") == 0 && piped.err[0] == '\0', "%s", piped.err);
}
