#include "tests/support/sandbox.h"

#include "runtime/support/file.h"

#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

Arena test_arena;
static char sandbox[] = "/tmp/bakeprop-test-XXXXXX";

void sandbox_enter(void) {
    cr_assert(mkdtemp(sandbox) && chdir(sandbox) == 0);
    setenv("PATH", arena_format(&test_arena, "%s:%s", BUILD_DIR, getenv("PATH")), 1);
    setenv("XDG_CACHE_HOME", BUILD_DIR "/cache", 1);
}

void sandbox_leave(void) {
    waitpid(START("rm", "-rf", sandbox), nullptr, 0);
    arena_free(&test_arena);
}

FILE *open_file(const char *path, const char *mode) {
    FILE *file = fopen(path, mode);
    cr_assert(file != nullptr, "cannot open %s", path);
    return file;
}

void write_bytes(const char *path, const void *bytes, size_t length) {
    FILE *file = open_file(path, "wb");
    cr_assert(fwrite(bytes, 1, length, file) == length && fclose(file) == 0, "%s", path);
}

void write_text(const char *path, const char *text) { write_bytes(path, text, strlen(text)); }

char *read_bytes(const char *path, size_t *length) {
    Contents contents = {};
    Error error = {};
    cr_assert(file_read(&test_arena, path, SIZE_MAX, &contents, &error), "%s: %s", path,
              error.message);
    *length = contents.length;
    return contents.bytes;
}

char *read_text(const char *path) { return read_bytes(path, &(size_t){0}); }

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

bool files_are_equal(const char *a, const char *b) {
    size_t a_length, b_length;
    const char *a_bytes = read_bytes(a, &a_length), *b_bytes = read_bytes(b, &b_length);
    return a_length == b_length && memcmp(a_bytes, b_bytes, a_length) == 0;
}

static const char *capture_path(pid_t process, int descriptor) {
    return arena_format(&test_arena, "%s/.%d-%d", sandbox, (int)process, descriptor);
}

static void redirect(int descriptor, const char *path, int flags) {
    int file = open(path, flags, 0600);
    if (file < 0 || dup2(file, descriptor) < 0)
        _exit(126);
}

pid_t start_program(const char *const *arguments) {
    pid_t process = fork();
    if (process != 0)
        return process;
    redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        redirect(descriptor, capture_path(getpid(), descriptor), O_WRONLY | O_CREAT);
    signal(SIGINT, SIG_DFL); // a shell's background jobs inherit it ignored
    execvp(arguments[0], (char *const *)arguments);
    perror(arguments[0]);
    _exit(127);
}

static char *take_capture(pid_t process, int descriptor) {
    const char *path = capture_path(process, descriptor);
    char *text = file_exists(path) ? read_text(path) : arena_text(&test_arena, "", 0);
    unlink(path);
    return text;
}

Outcome finish_program(pid_t process) {
    int status = 0;
    cr_assert(process > 0 && waitpid(process, &status, 0) == process);
    return (Outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                     take_capture(process, STDOUT_FILENO), take_capture(process, STDERR_FILENO)};
}

Outcome expect_success(Outcome outcome) {
    cr_assert(outcome.status == 0, "exit status %d\n%.4000s", outcome.status, outcome.err);
    return outcome;
}

void assert_contains(const char *text, const char *part) {
    cr_assert(strstr(text, part) != nullptr, "`%s` is not in:\n%.4000s", part, text);
}

void assert_refused(Outcome outcome, const char *part) {
    cr_assert(outcome.status == 1, "exit status %d\n%.4000s", outcome.status, outcome.err);
    assert_contains(outcome.err, part);
}

double json_field(const char *object, const char *key) {
    json_t *root = json_loads(object, JSON_DISABLE_EOF_CHECK, nullptr);
    const json_t *field = json_object_get(root, key);
    cr_assert(0 != json_is_number(field), "no number `%s` in %s", key, object);
    double value = json_number_value(field);
    json_decref(root);
    return value;
}

void assert_golden(const char *name, const char *actual) {
    const char *path = arena_format(&test_arena, "%s/tests/golden/%s", SOURCE_DIR, name);
    if (getenv("REFRESH_GOLDEN"))
        write_text(path, actual);
    write_text("actual", actual);
    Outcome difference = RUN("diff", "-u", path, "actual");
    cr_assert(difference.status == 0, "%s%.4000s", difference.err, difference.out);
}
