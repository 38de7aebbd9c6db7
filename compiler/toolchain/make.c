#include "compiler/toolchain/make.h"

#include "compiler/embedded.h"
#include "compiler/emit/module.h"
#include "compiler/emit/writer.h"
#include "compiler/toolchain/cache.h"
#include "compiler/toolchain/cc.h"
#include "compiler/toolchain/folder.h"
#include "runtime/run/cores.h"
#include "runtime/support/clamp.h"
#include "runtime/support/file.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <math.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#define PATH_IN(folder, name) arena_format(job->arena, "%s/%s", folder, name)

// Each file of a network costs the C compiler's start, and its memory.
constexpr int FEWEST_LONG_KERNELS = 4;
constexpr int MOST_FILES = 8;

typedef struct {
    Arena *arena;
    CommandLine compiler; // with every flag that the job needs
    const Plan *plan;     // of the network, or null for the runtime
    bool loads;           // it makes a library for this process, and not objects for a trainer
    const char *code;     // the plan's, as one file
} Compilation;

bool is_runtime_source(const char *path) { return fnmatch("runtime/*.c", path, 0) == 0; }

static const char *key_of(const Compilation *job) {
    Writer key = {.arena = job->arena};
    verbatim(&key, compiler_identity(job->arena, job->compiler));
    verbatim(&key, job->code);
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (!job->code || fnmatch("runtime/*.h", file->path, FNM_PATHNAME) == 0 ||
            fnmatch("runtime/simd/*", file->path, 0) == 0)
            verbatim(&key, file->text);
    return key.text;
}

static const char *object_path(const Compilation *job, const char *folder, int number) {
    return arena_format(job->arena, "%s/%d.o", folder, number);
}

static CommandLine with_objects(const Compilation *job, CommandLine line, const char *folder) {
    for (int i = 0; access(object_path(job, folder, i), F_OK) == 0; i++)
        line = with_word(job->arena, line, object_path(job, folder, i));
    return line;
}

static CommandLine with_output(const Compilation *job, CommandLine line, const char *path) {
    return with_word(job->arena, with_word(job->arena, line, "-o"), path);
}

typedef struct {
    const char *folder, **paths;
    int count;
} Sources;

// A long network goes in several files, which as many cores compile.
static int count_files(const Plan *plan) {
    double kernels = 0;
    for (ProgramKind kind = 0; kind < PROGRAM_KINDS; kind++)
        for (int k = 0; k < plan->routines[kind].kernel_count; k++)
            kernels += kernel_is_long(&plan->routines[kind].kernels[k]);
    return (int)clamp(kernels / FEWEST_LONG_KERNELS, 1, fmin(usable_cores(1), MOST_FILES));
}

static bool write_sources(const Compilation *job, Sources *sources, Error *error) {
    Arena *arena = job->arena;
    if (!write_embedded(arena, sources->folder, "runtime/", error))
        return false;
    if (!job->plan) {
        for (const EmbeddedFile *file = embedded_files; file->path; file++)
            if (is_runtime_source(file->path))
                ARENA_PUSH(arena, sources->paths, sources->count,
                           PATH_IN(sources->folder, file->path));
        return true;
    }
    int count = count_files(job->plan);
    const Writer *files = emit_module_files(arena, job->plan, !job->loads, count);
    for (int i = 0; i < count; i++) {
        const char *path = arena_format(arena, "%s/network%d.c", sources->folder, i);
        ARENA_PUSH(arena, sources->paths, sources->count, path);
        if (!write_source(path, files[i].text, error))
            return false;
    }
    return true;
}

static CommandLine line_for(const Compilation *job, const Sources *sources, int number) {
    CommandLine line = with_word(job->arena, job->compiler, "-I");
    return with_word(job->arena, with_word(job->arena, line, sources->folder),
                     sources->paths[number]);
}

static bool make_objects(const Compilation *job, const Sources *sources, const char *folder,
                         Error *error) {
    CommandLine *lines = ARENA_NEW(job->arena, CommandLine, sources->count);
    for (int i = 0; i < sources->count; i++)
        lines[i] = with_output(job, with_word(job->arena, line_for(job, sources, i), "-c"),
                               object_path(job, folder, i));
    return run_compilers(job->arena, lines, sources->count, error);
}

static bool make_library(const Compilation *job, const Sources *sources, const char *folder,
                         Error *error) {
    bool at_once = sources->count == 1;
    if (!at_once && !make_objects(job, sources, sources->folder, error))
        return false;
    CommandLine line =
        at_once ? line_for(job, sources, 0) : with_objects(job, job->compiler, sources->folder);
    line = with_output(job, with_word(job->arena, line, "-shared"), PATH_IN(folder, "network"));
    return run_compilers(job->arena, &line, 1, error);
}

static bool compile(const char *folder, void *context, Error *error) {
    const Compilation *job = context;
    Sources sources = {.folder = PATH_IN(folder, "sources")};
    bool made = write_sources(job, &sources, error) &&
                (job->loads ? make_library : make_objects)(job, &sources, folder, error);
    remove_folder(sources.folder);
    return made;
}

static Compilation network_job(Arena *arena, CommandLine compiler, const Plan *plan, bool loads) {
    const char *flags =
        arena_format(arena, NETWORK_FLAGS " %s -pipe%s", plan->isa->flags, loads ? " -fPIC" : "");
    return (Compilation){arena, with_flags(arena, compiler, flags), plan, loads,
                         emit_module(arena, plan, !loads)};
}

static bool obtain(Compilation job, CacheEntry *entry, Error *error) {
    return cache_obtain(job.arena, key_of(&job), compile, &job, entry, error);
}

// The layouts stay those of the whole plan, so the results do not depend on what the cache holds.
static bool obtain_inference(Compilation whole, CommandLine compiler, CacheEntry *entry,
                             Error *error) {
    if (cache_find(whole.arena, key_of(&whole), entry))
        return true;
    Plan plan = *whole.plan;
    plan.routines[PROGRAM_LEARN].kernel_count = plan.routines[PROGRAM_UPDATE].kernel_count = 0;
    return obtain(network_job(whole.arena, compiler, &plan, true), entry, error);
}

const CompiledNetwork *make_loaded_network(Arena *arena, const Plan *plan, Purpose purpose,
                                           Error *error) {
    CommandLine compiler;
    if (!compiler_line(arena, false, &compiler, error))
        return nullptr;
    Compilation job = network_job(arena, compiler, plan, true);
    CacheEntry entry;
    if (!(purpose == TO_INFER ? obtain_inference(job, compiler, &entry, error)
                              : obtain(job, &entry, error)))
        return nullptr;
    // It stays loaded for as long as the process lives, and finds libm there.
    void *library = dlopen(arena_format(arena, "%s/network", entry.folder), RTLD_NOW);
    const CompiledNetwork *loaded = library ? dlsym(library, "bakeprop_network") : nullptr;
    cache_release(&entry);
    if (!loaded) {
        fail(error, "cannot load the compiled network: %s", dlerror());
        return nullptr;
    }
    CompiledNetwork *network = arena_copy(arena, loaded, 1, sizeof *loaded);
    network->blueprint = plan->graph->network->blueprint;
    return network;
}

static bool install_program(Arena *arena, const char *from, const char *to, Error *error) {
    Contents program;
    NewFile file;
    if (!file_read(arena, from, SIZE_MAX, &program, error) ||
        !new_file_open(&file, to, true, error))
        return false;
    fwrite(program.bytes, 1, program.length, file.stream);
    return new_file_commit(&file, error);
}

static bool link_trainer(const Compilation *job, const char *network, const char *runtime,
                         const char *path, Error *error) {
    Arena *arena = job->arena;
    const char *folder = make_temporary_folder(arena, nullptr, error);
    if (!folder)
        return false;
    CommandLine line = with_output(job, job->compiler, PATH_IN(folder, "trainer"));
    line = with_objects(job, with_objects(job, line, network), runtime);
    line = with_flags(arena, line, RUNTIME_LIBRARIES);
    bool linked = run_compilers(job->arena, &line, 1, error) &&
                  install_program(arena, PATH_IN(folder, "trainer"), path, error);
    remove_folder(folder);
    return linked;
}

bool make_trainer(Arena *arena, const Plan *plan, const char *path, Error *error) {
    Compilation linking = {.arena = arena};
    if (!compiler_line(arena, plan->graph->distributed, &linking.compiler, error))
        return false;
    CacheEntry network, runtime;
    if (!obtain(network_job(arena, linking.compiler, plan, false), &network, error))
        return false;
    Compilation runtime_job = {arena,
                               .compiler = with_flags(arena, linking.compiler, RUNTIME_FLAGS)};
    bool made = obtain(runtime_job, &runtime, error);
    if (made) {
        made = link_trainer(&linking, network.folder, runtime.folder, path, error);
        cache_release(&runtime);
    }
    cache_release(&network);
    return made;
}
