// Each example is sound, and each that ships with its data learns by the command in its header.
#include "tests/support/sandbox.h"

#include <glob.h>
#include <stdlib.h>

static void enter_examples(void) {
    sandbox_enter();
    const char *examples = SOURCE_DIR "/examples/.";
    RUN_OK("cp", "-R", examples, ".");
}

TestSuite(examples, .init = enter_examples, .fini = sandbox_leave);

// What follows "# $ ", and goes on in the next comment after a backslash.
static char *command_of(const char *file) {
    const char *at = strstr(read_text(file), "# $ ");
    cr_assert(at != nullptr, "%s names no command", file);
    char *command = "";
    for (at += strlen("# $ ");; at += strlen("\n#")) {
        int length = (int)strcspn(at, "\n");
        command = arena_format(&test_arena, "%s%.*s\n", command, length, at);
        at += length;
        if (at[-1] != '\\')
            return command;
    }
}

static Outcome run_example(const char *name) {
    return RUN_OK("sh", "-c", command_of(arena_format(&test_arena, "%s.nn", name)));
}

static double score(const char *name, const char *data, const char *figure) {
    run_example(name);
    const char *model = arena_format(&test_arena, "%s.safetensors", name);
    return json_field(RUN_OK("bakeprop", "eval", model, data, "--json").out, figure);
}

static void make_unseen_signals(void) {
    RUN_OK("cc", "sensors.c", "-o", "sensors", "-lm");
    write_text("unseen.csv", RUN_OK("./sensors", "300", "99").out);
}

Test(examples, all_are_sound_and_name_their_command) {
    glob_t files;
    cr_assert(glob("*.nn", 0, nullptr, &files) == 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        RUN_OK("bakeprop", "check", files.gl_pathv[i]);
        assert_contains(command_of(files.gl_pathv[i]), files.gl_pathv[i]);
    }
    globfree(&files);
}

Test(examples, logic_gates) {
    cr_assert(eq(dbl, score("perceptron", "and.csv", "accuracy"), 1));
    cr_assert(eq(dbl, score("xor", "xor.csv", "accuracy"), 1));
}

Test(examples, spirals) { cr_assert(gt(dbl, score("spirals", "spirals.csv", "accuracy"), 0.97)); }

Test(examples, projectile) {
    cr_assert(gt(dbl, score("projectile", "projectile.csv", "r2"), 0.99));
}

Test(examples, nine_deliveries_in_ten_keep_the_promise) {
    run_example("deliveries");
    char *promised = RUN_OK("bakeprop", "predict", "deliveries.safetensors", "deliveries.csv").out;
    char *row = read_text("deliveries.csv");
    double kept = 0, rows = 0;
    while ((row = strchr(row, '\n') + 1)[0]) {
        promised = strchr(promised, '\n') + 1;
        const char *minutes = strchr(strchr(row, ',') + 1, ',') + 1;
        kept += strtod(minutes, nullptr) <= strtod(promised, nullptr);
        rows++;
    }
    cr_assert(epsilon_eq(dbl, kept / rows, 0.9, 0.02));
}

Test(examples, sensors) {
    make_unseen_signals();
    cr_assert(gt(dbl, score("sensors", "unseen.csv", "accuracy"), 0.95));
}

Test(examples, pretraining) {
    make_unseen_signals();
    run_example("autoencoder");
    cr_assert(gt(dbl, score("pretrained", "unseen.csv", "accuracy"), 0.9));
}
