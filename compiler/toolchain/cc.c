#include "compiler/toolchain/cc.h"

#include "runtime/run/cores.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

CommandLine with_word(Arena *arena, CommandLine line, const char *word) {
    CommandLine longer = {ARENA_NEW(arena, const char *, line.count + 2), line.count + 1};
    for (int i = 0; i < line.count; i++)
        longer.words[i] = line.words[i];
    longer.words[line.count] = word;
    return longer;
}

CommandLine with_flags(Arena *arena, CommandLine line, const char *flags) {
    char *rest = arena_format(arena, "%s", flags);
    for (const char *word; (word = strtok_r(nullptr, " ", &rest));)
        line = with_word(arena, line, word);
    return line;
}

// Quotes work as they do under make, but no command is ever substituted.
static bool add_variable(Arena *arena, CommandLine *line, const char *name, Error *error) {
    const char *value = getenv(name);
    wordexp_t words;
    if (wordexp(value ? value : "", &words, WRDE_NOCMD) != 0)
        return fail(error, "cannot split %s into words: %s", name, value);
    for (size_t i = 0; i < words.we_wordc; i++)
        *line = with_word(arena, *line, arena_format(arena, "%s", words.we_wordv[i]));
    wordfree(&words);
    return true;
}

bool compiler_line(Arena *arena, bool mpi, CommandLine *line, Error *error) {
    *line = (CommandLine){};
    if (!add_variable(arena, line, mpi ? "MPICC" : "CC", error))
        return false;
    if (line->count == 0)
        *line = with_word(arena, *line, mpi ? "mpicc" : "cc");
    *line = with_flags(arena, *line, mpi ? LEADING_FLAGS " -DBAKEPROP_MPI" : LEADING_FLAGS);
    if (!add_variable(arena, line, "CFLAGS", error))
        return false;
    *line = with_flags(arena, *line, TRAILING_FLAGS);
    return true;
}

// The size and date of the program that a word names, if it names one.
static const char *program_stamp(Arena *arena, const char *word) {
    const char *search = getenv("PATH");
    char *rest = arena_format(arena, "%s", strchr(word, '/') || !search ? "." : search);
    for (const char *folder; (folder = strtok_r(nullptr, ":", &rest));) {
        struct stat status;
        const char *path = word[0] == '/' ? word : arena_format(arena, "%s/%s", folder, word);
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return arena_format(arena, "%lld %lld.%ld", (long long)status.st_size,
                                (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    }
    return "";
}

// For -march=native, in a home folder that several machines share.
static unsigned cpu_model(void) {
    unsigned model = 0;
#if defined(__x86_64__)
    unsigned unused;
    __get_cpuid(1, &model, &unused, &unused, &unused);
#endif
    return model;
}

const char *compiler_identity(Arena *arena, CommandLine line) {
    const char *identity = arena_format(arena, "cpu %x\n", cpu_model());
    for (int i = 0; i < line.count; i++)
        identity = arena_format(arena, "%s%s %s\n", identity, line.words[i],
                                line.words[i][0] == '-' ? "" : program_stamp(arena, line.words[i]));
    static const char *const searched[] = {"CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "OMPI_CC"};
    for (int i = 0; i < COUNT_OF(searched); i++) {
        const char *value = getenv(searched[i]);
        identity = arena_format(arena, "%s%s=%s\n", identity, searched[i], value ? value : "");
    }
    return identity;
}

static bool start(const CommandLine *line, pid_t *process, Error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO); // ours is for results
    int cause = posix_spawnp(process, line->words[0], &actions, nullptr, (char *const *)line->words,
                             environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause == 0)
        return true;
    fail(error, "cannot run the C compiler `%s`: %s", line->words[0], strerror(cause));
    return with_hint(error, "install it, or name another in CC (in MPICC for --mpi)");
}

// Whether the next of them to end did well. A shell may have left this process other children.
static bool await_one(const pid_t *processes, int count) {
    for (;;) {
        int status;
        pid_t ended = wait(&status);
        if (ended < 0 && errno != EINTR)
            return false;
        for (int i = 0; i < count; i++)
            if (processes[i] == ended)
                return status == 0;
    }
}

bool run_compilers(Arena *arena, const CommandLine *lines, int count, Error *error) {
    pid_t *processes = ARENA_NEW(arena, pid_t, count);
    signal(SIGCHLD, SIG_DFL); // if it was inherited ignored, `wait` would see no failure
    int cores = usable_cores(1);
    bool well = true;
    for (int started = 0, running = 0; running > 0 || (well && started < count);) {
        if (well && started < count && running < cores) {
            well = start(&lines[started], &processes[started], error);
            started += well;
            running += well;
            continue;
        }
        running--;
        if (!await_one(processes, started) && well) {
            fail(error, "the C compiler `%s` failed", lines[0].words[0]);
            well = with_hint(
                error,
                "its own messages stand above; check CC (OMPI_CC for --mpi), CFLAGS and --isa. "
                "`build` needs GCC 16 or Clang 22");
        }
    }
    return well;
}
