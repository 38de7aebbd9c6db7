#include "runtime/run/cores.h"

#include "runtime/support/file.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#endif

static char *text_of(Arena *arena, const char *folder, const char *name) {
    Contents contents;
    const char *path = arena_format(arena, "%s/%s", folder, name);
    return file_read(arena, path, 1 << 16, &contents, &(Error){}) ? contents.bytes
                                                                  : arena_text(arena, "", 0);
}

// Version 2 has "QUOTA PERIOD" in one file, and version 1 a file for each.
static double quota_of(Arena *arena, const char *group) {
    char *text = text_of(arena, group, "cpu.max");
    if (!text[0])
        text = arena_format(arena, "%s %s", text_of(arena, group, "cpu.cfs_quota_us"),
                            text_of(arena, group, "cpu.cfs_period_us"));
    double quota = strtod(text, &text), period = strtod(text, nullptr);
    return quota > 0 && period > 0 ? quota / period : CPU_SETSIZE;
}

// A quota on any group above the process's own binds it too.
static double least_quota(Arena *arena, const char *mount, char *group) {
    double cores = quota_of(arena, mount);
    for (char *slash; (slash = strrchr(group, '/')); *slash = '\0')
        cores = fmin(cores, quota_of(arena, arena_format(arena, "%s%s", mount, group)));
    return cores;
}

static double quota_in_cores(void) {
    Arena arena = {};
    double cores = CPU_SETSIZE;
    char *lines = text_of(&arena, "/proc/self", "cgroup");
    for (char *line; (line = strsep(&lines, "\n"));) { // "0::/path" or "4:cpu,cpuacct:/path"
        char *group = strchr(line, '/');
        if (group && strncmp(line, "0::", 3) == 0)
            cores = fmin(cores, least_quota(&arena, "/sys/fs/cgroup", group));
        else if (group && (strstr(line, "cpu,") || strstr(line, "cpu:")))
            cores = fmin(cores, least_quota(&arena, "/sys/fs/cgroup/cpu", group));
    }
    arena_free(&arena);
    return cores;
}

static int allowed_cores(void) {
#ifdef _OPENMP
    if (omp_get_proc_bind() != omp_proc_bind_false) // it has tied this thread to one of them
        return omp_get_num_procs();
#endif
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

int usable_cores(int processes) {
    double cores = fmin((double)sysconf(_SC_NPROCESSORS_ONLN), quota_in_cores()) / processes;
    return (int)fmax(1, fmin(cores, allowed_cores()));
}
