// The C compiler, the cache of what it makes, and the sources that `emit` writes for it.
#include "runtime/run/cores.h"
#include "tests/support/training.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define TRAIN_ARGUMENTS                                                                            \
    "bakeprop", "train", "net.nn", "data.csv", "--epochs=1", "--isa=scalar", "-o"

static char *shell(const char *command) { return RUN_OK("sh", "-c", command).out; }

// The compiler leaves a line in `calls`, and then runs `first`.
static void write_compiler(const char *first) {
    write_text("compiler",
               arena_format(&test_arena, "#!/bin/sh\necho >>calls\n%s\nexec cc \"$@\"\n", first));
    cr_assert(chmod("compiler", 0700) == 0);
}

static void enter_with_own_cache(void) {
    sandbox_enter();
    setenv("XDG_CACHE_HOME", shell("printf %s \"$PWD/cache\""), 1);
    setenv("CC", "./compiler", 1);
    setenv("CFLAGS", "-O0", 1);
    write_compiler("");
    write_blobs(SMALL_CLASSIFIER, 30);
}

TestSuite(cache, .init = enter_with_own_cache, .fini = sandbox_leave);

static int compilations_to_train(void) {
    write_text("calls", "");
    RUN_OK(TRAIN_ARGUMENTS, "model");
    return count_of_text(read_text("calls"), "\n");
}

static int entry_count(void) { return count_of_text(shell("ls cache/bakeprop"), "\n"); }

Test(cache, is_keyed_on_the_network_the_compiler_and_its_flags) {
    cr_assert(eq(int, compilations_to_train(), 1));
    cr_assert(eq(int, compilations_to_train(), 0));
    setenv("CFLAGS", "-O0 -g", 1);
    cr_assert(eq(int, compilations_to_train(), 1));
    setenv("CC", "./compiler -w", 1);
    cr_assert(eq(int, compilations_to_train(), 1));
    write_compiler("# upgraded");
    cr_assert(eq(int, compilations_to_train(), 1));
    write_text("net.nn", "input 2\ndense 3 softmax");
    cr_assert(eq(int, compilations_to_train(), 1));
}

Test(cache, predicting_compiles_no_training_code_and_gives_the_same) {
    write_compiler("for word; do case $word in *.c) cat $word >>compiled;; esac; done");
    compilations_to_train();
    const char *predict = "bakeprop predict model data.csv --probabilities --isa=scalar";
    char *after_training = shell(predict);
    cr_assert(eq(int, count_of_text(read_text("compiled"), ".infer ="), 1));
    shell("rm -r cache");
    cr_assert(eq(str, shell(predict), after_training));
    cr_assert(eq(int, count_of_text(read_text("compiled"), ".infer ="), 2));
    cr_assert(eq(int, count_of_text(read_text("compiled"), ".learn ="), 1));
    cr_assert(eq(int, compilations_to_train(), 1));
}

// One core compiles it whole, and more share it out and then link.
Test(cache, a_long_network_is_compiled_on_every_core_and_gives_the_same) {
    write_text("net.nn", "input 2\ndense 300 relu\ndense 200 tanh\ndense 100 gelu\n"
                         "dense 3 softmax\noptimizer adam");
    cr_assert(eq(int, compilations_to_train() > 2, usable_cores(1) > 1));
    write_text("calls", "");
    shell("rm -r cache");
    RUN_OK("taskset", "-c", arena_format(&test_arena, "%d", sched_getcpu()), TRAIN_ARGUMENTS,
           "whole");
    cr_assert(eq(str, read_text("calls"), "\n"));
    cr_assert(files_are_equal("model", "whole"));
}

Test(cache, is_private_or_else_unused) {
    umask(0);
    compilations_to_train();
    cr_assert(eq(str, shell("stat -c %a cache/bakeprop"), "700\n"));
    cr_assert(chmod("cache/bakeprop", 0777) == 0);
    cr_assert(eq(int, compilations_to_train(), 1));
}

Test(cache, a_run_needs_none_and_leaves_nothing) {
    write_text("cache", "a file");
    setenv("TMPDIR", shell("mkdir scratch && printf %s \"$PWD/scratch\""), 1);
    cr_assert(eq(int, compilations_to_train(), 1));
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
    cr_assert(eq(int, compilations_to_train(), 1));
    cr_assert(eq(str, shell("ls scratch"), ""));
}

Test(cache, drops_the_least_recently_used_past_its_size) {
    shell("mkdir -m 700 -p cache/bakeprop && cd cache/bakeprop && for age in 1 2 3; do mkdir $age;"
          "truncate -s 100M $age/network; touch -d \"$age hours ago\" $age; done");
    compilations_to_train();
    cr_assert(file_exists("cache/bakeprop/1") && file_exists("cache/bakeprop/2"));
    cr_assert(not(file_exists("cache/bakeprop/3")));
}

Test(cache, mends_an_entry_that_a_cleaner_has_damaged) {
    compilations_to_train();
    shell("rm cache/bakeprop/*/network");
    cr_assert(eq(int, compilations_to_train(), 1));
    cr_assert(eq(int, compilations_to_train(), 0));
}

Test(cache, two_runs_may_fill_it_at_once) {
    write_compiler("until [ $(wc -l <calls) = 2 ]; do sleep 0.01; done");
    pid_t first = START(TRAIN_ARGUMENTS, "first"), second = START(TRAIN_ARGUMENTS, "second");
    expect_success(finish_program(first));
    expect_success(finish_program(second));
    cr_assert(files_are_equal("first", "second"));
    cr_assert(eq(int, entry_count(), 1));
}

Test(cache, what_a_killed_run_left_is_never_used_and_later_removed) {
    write_compiler("if rm doomed; then for last; do :; done; echo half >\"$last\";"
                   "kill -KILL $PPID; exit; fi");
    write_text("doomed", "");
    cr_assert(eq(int, RUN(TRAIN_ARGUMENTS, "model").status, 128 + SIGKILL));
    shell("touch -d '2 days ago' cache/bakeprop/*");
    cr_assert(eq(int, compilations_to_train(), 1));
    cr_assert(eq(int, entry_count(), 1));
}

// As after `<(…)`. The shell's own child ends while the compiler is at work.
Test(cache, an_inherited_child_is_not_taken_for_the_compiler) {
    write_compiler("echo >begun; until [ -e ended ]; do sleep 0.01; done");
    RUN_OK("sh", "-c", "(until [ -e begun ]; do sleep 0.01; done; echo >ended) & exec \"$@\"", "sh",
           TRAIN_ARGUMENTS, "model");
    cr_assert(eq(int, compilations_to_train(), 0));
}

Test(cache, an_absent_or_failing_compiler_is_named_and_damages_nothing) {
    write_text("model", "earlier");
    write_compiler("echo out of cheese; exit 1");
    Outcome outcome = RUN(TRAIN_ARGUMENTS, "model");
    assert_refused(outcome, "out of cheese");
    assert_refused(outcome, "the C compiler `./compiler` failed");
    assert_refused(RUN("env", "--ignore-signal=CHLD", TRAIN_ARGUMENTS, "model"), "` failed");
    setenv("CC", "absent-cc", 1);
    assert_refused(RUN("bakeprop", "build", "net.nn", "-o", "model"), "`absent-cc`");
    setenv("CC", "$(touch run)", 1);
    assert_refused(RUN(TRAIN_ARGUMENTS, "model"), "cannot split CC");
    cr_assert(not(file_exists("run")));
    cr_assert(eq(str, read_text("model"), "earlier"));
    cr_assert(eq(int, entry_count(), 0));
}

static void enter_with_shared_cache(void) {
    sandbox_enter();
    write_blobs(SMALL_CLASSIFIER, 30);
}

TestSuite(toolchain, .init = enter_with_shared_cache, .fini = sandbox_leave);

Test(toolchain, emitted_sources_make_the_same_trainer_in_any_folder) {
    const char *folder = "a b/'c' \"d\" $(touch run)";
    RUN_OK("bakeprop", "emit", "net.nn", "-o", folder);
    RUN_OK("make", "-j2", "-C", folder, "CFLAGS=-O0");
    RUN_OK(arena_format(&test_arena, "%s/net", folder), "train", "data.csv", "-o", "theirs");
    expect_success(TRAIN_NET("-o", "ours"));
    cr_assert(files_are_equal("ours", "theirs"));
    cr_assert(eq(str, shell("find . -name run -type f"), ""));
}

Test(toolchain, emit_replaces_only_its_own_files) {
    RUN_OK("bakeprop", "emit", "net.nn", "-o", "again");
    RUN_OK("bakeprop", "emit", "net.nn", "-o", "again");
    char mine[] = "# Builds the model that was exported by bakeprop.\nall: mine\n";
    write_text("Makefile", mine);
    assert_refused(RUN("bakeprop", "emit", "net.nn", "-o", "."), "will not replace");
    cr_assert(eq(str, read_text("Makefile"), mine));
    cr_assert(not(file_exists("net.c")));
}

#if defined(__x86_64__)
Test(toolchain, a_trainer_for_another_processor_names_the_option) {
    RUN_OK("bakeprop", "build", "net.nn", "--isa", "avx512", "-o", "trainer");
    assert_refused(
        RUN("qemu-x86_64", "-cpu", "Nehalem", "./trainer", "train", "data.csv", "-o", "model"),
        "--isa");
}
#endif

// Wherever this text became code, it would stop the C compiler.
#define CODE "*/ \\\"); @ \\n#error code\\n ?\?/ %n \\\\"

Test(toolchain, a_models_description_stays_text) {
    write_text("net.nn", "# */ @ \\\ninput { \"" CODE "\": category(\"" CODE "\", b) }\n"
                         "target { t: category(\"" CODE "\", b) }\ndense 2 softmax\nscale none");
    write_text("weights", "{\"layer1.weight\": [[1, 0], [0, 1]], \"layer1.bias\": [0, 0]}");
    write_text("row.csv", "b\n");
    RUN_OK("bakeprop", "import", "net.nn", "weights", "-o", "model");
    cr_assert(
        eq(str, RUN_OK("bakeprop", "predict", "model", "row.csv", "--no-header").out, "t\nb\n"));
    RUN_OK("bakeprop", "export", "model", "-o", "exported");
    RUN_OK("bakeprop", "emit", "net.nn", "-o", "emitted");
    shell("cc -std=c99 -Wall -Werror -fsyntax-only exported/net.c");
    shell("make -C emitted CFLAGS='-O0 -Wall -Werror' bakeprop-src/network.o");
}
