#include "runtime/train/random.h"
#include "tests/support/training.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

SANDBOXED_SUITE(resume);

#define START_RUN(...) START("bakeprop", "train", "net.nn", "data.csv", "-o", "m", __VA_ARGS__)

static off_t size_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : -1;
}

static bool has_ended(pid_t process) {
    siginfo_t state = {};
    return waitid(P_PID, process, &state, WEXITED | WNOHANG | WNOWAIT) != 0 || state.si_pid != 0;
}

static void wait_for_growth(pid_t process, const char *path, off_t size) {
    while (size_of(path) <= size && !has_ended(process))
        usleep(200);
}

static void assert_same_logs(const char *a, const char *b) {
    cr_assert(eq(int, count_of_text(a, "\n"), count_of_text(b, "\n")));
    for (; *a; a = from_line(a, 2), b = from_line(b, 2))
        cr_assert(json_field(a, "epoch") == json_field(b, "epoch") &&
                  json_field(a, "loss") == json_field(b, "loss") &&
                  json_field(a, "rate") == json_field(b, "rate"));
}

// A SIGKILL soon after the first signal lands before, in or after the save that it asks for.
Test(resume, gives_the_bytes_of_an_unbroken_run_after_any_signals) {
    write_blobs(STATEFUL_CLASSIFIER, 20001);
    expect_success(TRAIN_NET("-o", "whole", "--epochs", "300", "--log", "whole.log"));
    Random random = {5};
    int resumed = 0;
    for (int round = 0; round < 12; round++) {
        off_t logged = size_of("log");
        pid_t process = START_RUN("--epochs", "300", "--log", "log", "--resume");
        wait_for_growth(process, "log", logged > 0 ? logged : 0);
        usleep(random_next(&random) % 4000);
        int signals[] = {SIGINT, SIGTERM, SIGKILL, SIGTERM};
        kill(process, signals[round % 4]);
        if (round % 4 == 3) {
            usleep(random_next(&random) % 6000);
            kill(process, SIGKILL);
        }
        Outcome outcome = finish_program(process);
        resumed += strstr(outcome.err, "resuming in epoch") != nullptr;
        if (file_exists("m"))
            break;
        cr_assert(round % 4 == 3 || outcome.status == 128 + signals[round % 4], "%s", outcome.err);
    }
    cr_assert(resumed > 0);
    expect_success(TRAIN_NET("-o", "m", "--epochs", "300", "--log", "log", "--resume"));
    cr_assert(files_are_equal("m", "whole") && !file_exists("m.checkpoint"));
    assert_same_logs(read_text("log"), read_text("whole.log"));
}

Test(resume, has_a_checkpoint_without_warning_and_refuses_any_change) {
    write_blobs(STATEFUL_CLASSIFIER, 300);
    write_text("m", "an earlier model");
    pid_t process = START_RUN("--epochs=100000000");
    wait_for_growth(process, "m.checkpoint", 0);
    kill(process, SIGKILL);
    finish_program(process);
    cr_assert(strcmp(read_text("m"), "an earlier model") == 0);

#define RESUME(...) TRAIN_NET("-o", "m", "--epochs=100000000", "--resume", __VA_ARGS__)
    assert_refused(RESUME("--seed=2"), "the seed has changed");
    assert_refused(RESUME("--rate=0.5"), "the learning rate has changed");
    assert_refused(RESUME("--epochs=7"), "the number of epochs has changed");
    assert_refused(RESUME("--no-shuffle"), "--no-shuffle has changed");
    assert_refused(RESUME("--valid=data.csv"), "data has changed");
    assert_refused(RUN("bakeprop", "show", "m.checkpoint"), "it is a checkpoint");
    write_labelled_blobs(STATEFUL_CLASSIFIER, 300, (const char *[]){"bee", "ant", "cat"});
    assert_refused(RESUME("--threads=1"), "data has changed");
    write_blobs(STATEFUL_CLASSIFIER, 300);
    cr_assert(truncate("m.checkpoint", size_of("m.checkpoint") - 1) == 0);
    assert_refused(RESUME("--threads=1"), "cut short");
}

// The checkpoint holds PyTorch's layout, and the kernels another, with copies in bf16.
Test(resume, follows_a_closed_pipe_through_convolutions_in_bf16) {
    write_blobs("input 1x2\na: conv 20(kernel = 2, padding = 1)\nbatch_norm relu\nconv 20(padding "
                "= 1)\nadd a\n"
                "max_pool 3\ndense 64 relu\ndense 64\nlayer_norm\ndense 3 softmax\nprecision "
                "bf16\nepochs 2000\n",
                100);
    expect_success(TRAIN_NET("-o", "whole"));
    // The log outgrows the pipe, so the run cannot finish before `head` has left.
    RUN_OK("sh", "-c", "bakeprop train net.nn data.csv -o m --log=- | head -n 1");
    assert_contains(expect_success(TRAIN_NET("-o", "m", "--resume")).err, "resuming");
    cr_assert(files_are_equal("m", "whole"));
}
