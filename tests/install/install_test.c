// What `make install` and `make deb` put on a user's machine, and bakeprop inside a user's build.
#include "runtime/version.h"
#include "tests/support/sandbox.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

SANDBOXED_SUITE(install);

static const char *here(const char *before, const char *after) {
    char folder[4096];
    cr_assert(getcwd(folder, sizeof folder) != nullptr);
    return arena_format(&test_arena, "%s%s/%s", before, folder, after);
}

// It takes the program as it is, and installs no package.
static void make_project(const char *goal, const char *variable) {
    const char *build = "BUILD=" BUILD_DIR;
    RUN_OK("make", "-C", SOURCE_DIR, build, "PACKAGES_FOR_deb=", "PREFIX=/opt/my tools", goal,
           variable);
}

static char *shell(const char *command) { return RUN_OK("sh", "-c", command).out; }

Test(install, the_package_serves_an_ordinary_user) {
    make_project("deb", here("DIST_DIR=", "."));
    cr_assert(eq(str, shell("dpkg-deb --field *.deb Version"), BAKEPROP_VERSION "\n"));
    const char *needs = shell("dpkg-deb --field *.deb Depends");
    assert_contains(needs,
                    "gcc, libc6-dev, libcsv-dev, libjansson-dev, libutf8proc-dev, zlib1g-dev");
    assert_contains(needs, "libgomp1");
    write_text("control", "");
    RUN_OK("dpkg-checkbuilddeps", "-d", needs, "control");
    shell("dpkg-deb --extract *.deb root");
    cr_assert(chmod(".", 0755) == 0);
    const char *script = SOURCE_DIR "/tests/install/use.sh";
    RUN_OK("sh", script, here("", "root/usr"));
}

Test(install, uninstall_removes_what_was_installed_and_nothing_else) {
    make_project("install", here("DESTDIR=", "stage"));
    RUN_OK("stage/opt/my tools/bin/bakeprop", "--version");
    write_text("stage/opt/my tools/share/doc/bakeprop/mine", "");
    make_project("uninstall", here("DESTDIR=", "stage"));
    cr_assert(eq(str, shell("find stage -type f"), "stage/opt/my tools/share/doc/bakeprop/mine\n"));
}

Test(install, plain_make_names_all_that_is_missing) {
    write_text("csv.h", "#error absent\n");
    write_text("zlib.h", "#error absent\n");
    Outcome outcome = RUN("make", "-C", SOURCE_DIR, here("BUILD=", "b"), here("CPPFLAGS=-I", "."));
    cr_assert(outcome.status != 0);
    assert_contains(outcome.err, "apt-get install libcsv-dev zlib1g-dev (");
}

Test(install, plain_make_refuses_an_old_compiler) {
    const char *old = "CC=gcc -U__GNUC__ -D__GNUC__=15";
    Outcome outcome = RUN("make", "-C", SOURCE_DIR, here("BUILD=", "b"), old);
    cr_assert(outcome.status != 0);
    assert_contains(outcome.err, "needs GCC 16");
}

Test(install, the_manual_has_every_option) {
    write_text("page", shell("sh '" SOURCE_DIR "/compiler/packaging/manual.sh' bakeprop"));
    Outcome page = RUN_OK("groff", "-man", "-ww", "-Tascii", "-P-cbou", "page");
    cr_assert(eq(str, page.err, ""));
    assert_contains(page.out, "bakeprop export MODEL -o DIR [options]\n");
    assert_contains(page.out, "--report FILE.html\n");
    char *rest = shell("bakeprop train --help | grep -o '^  --[a-z-]*'");
    for (const char *option; (option = strtok_r(nullptr, "\n", &rest));)
        assert_contains(page.out, option);
}

static char *completions(const char *words) {
    const char *script = ". \"$0\"; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1));"
                         "_bakeprop bakeprop ${COMP_WORDS[-1]} ${COMP_WORDS[-2]};"
                         "echo -n ${COMPREPLY[@]}";
    const char *file = SOURCE_DIR "/compiler/packaging/completion.bash";
    return RUN_OK("bash", "-c", script, file, words).out;
}

Test(install, bash_completes_commands_options_and_values) {
    cr_assert(eq(str, completions("bakeprop e"), "eval export emit"));
    cr_assert(eq(str, completions("bakeprop train --val"), "--valid --valid-labels"));
    cr_assert(eq(str, completions("bakeprop show --"), "--help"));
    cr_assert(eq(str, completions("bakeprop build --isa av"), "avx512 avx2"));
    cr_assert(eq(str, completions("bakeprop check --dump p"), "plan"));
    cr_assert(eq(str, completions("bakeprop check n"), ""));
}

static void check_own_build(const char *command, const char *program) {
    const char *examples = SOURCE_DIR "/examples/.";
    RUN_OK("cp", "-R", examples, ".");
    cr_assert(chdir("own_build") == 0);
    shell(command);
    static const char *const arms[] = {"north", "south"};
    for (int i = 0; i < COUNT_OF(arms); i++) {
        const char *ask =
            "grep %s ../spirals.csv | tail -n 1 | cut -d, -f1,2 | tr , ' ' | xargs %s";
        assert_contains(shell(arena_format(&test_arena, ask, arms[i], program)), arms[i]);
    }
}

Test(install, in_a_makefile) { check_own_build("make", "./which_arm"); }

Test(install, in_cmake) { check_own_build("cmake -B b && cmake --build b", "b/which_arm"); }
