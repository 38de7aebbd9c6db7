#include "compiler/toolchain/make.h"

#include "compiler/embedded.h"
#include "compiler/emit/module.h"
#include "compiler/emit/writer.h"
#include "compiler/toolchain/cache.h"
#include "compiler/toolchain/cc.h"
#include "compiler/toolchain/folder.h"
#include "runtime/support/file.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <stdint.h>
#include <string.h>

#define PATH_IN(folder, name) arena_format(job->arena, "%s/%s", folder, name)

typedef struct {
    Arena *arena;
    CommandLine compiler; // with every flag that the job needs
    const char *code;     // of the network, or null for the runtime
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

static CommandLine line_for(const Compilation *job, const char *sources, const char *source,
                            const char *output) {
    const char *words[] = {"-I", sources, PATH_IN(sources, source), "-o", output};
    CommandLine line = job->compiler;
    for (int i = 0; i < COUNT_OF(words); i++)
        line = with_word(job->arena, line, words[i]);
    return line;
}

static const char *object_path(const Compilation *job, const char *folder,
                               const EmbeddedFile *file) {
    return arena_format(job->arena, "%s/%d.o", folder, (int)(file - embedded_files));
}

static bool compile(const char *folder, void *context, Error *error) {
    const Compilation *job = context;
    const char *sources = PATH_IN(folder, "sources");
    CommandLine *lines = nullptr;
    int count = 0;
    if (job->code)
        ARENA_PUSH(job->arena, lines, count,
                   line_for(job, sources, "network.c", PATH_IN(folder, "network")));
    for (const EmbeddedFile *file = embedded_files; file->path && !job->code; file++)
        if (is_runtime_source(file->path))
            ARENA_PUSH(job->arena, lines, count,
                       line_for(job, sources, file->path, object_path(job, folder, file)));
    bool made = write_embedded(job->arena, sources, "runtime/", error) &&
                (!job->code || write_source(PATH_IN(sources, "network.c"), job->code, error)) &&
                run_compilers(lines, count, error);
    remove_folder(sources);
    return made;
}

static Compilation flagged(Compilation job, const char *flags) {
    job.compiler = with_flags(job.arena, job.compiler, flags);
    return job;
}

static bool obtain(Compilation job, CacheEntry *entry, Error *error) {
    return cache_obtain(job.arena, key_of(&job), compile, &job, entry, error);
}

// The layouts stay those of the whole plan, so the results do not depend on what the cache holds.
static const char *inference_alone(Arena *arena, Plan plan) {
    plan.routines[PROGRAM_LEARN].kernel_count = plan.routines[PROGRAM_UPDATE].kernel_count = 0;
    return emit_module(arena, &plan, false);
}

const CompiledNetwork *make_loaded_network(Arena *arena, const Plan *plan, Purpose purpose,
                                           Error *error) {
    Compilation job = {.arena = arena, .code = emit_module(arena, plan, false)};
    if (!compiler_line(arena, false, &job.compiler, error))
        return nullptr;
    job = flagged(job,
                  arena_format(arena, NETWORK_FLAGS " %s -pipe -fPIC -shared", plan->isa->flags));
    CacheEntry entry;
    if (purpose != TO_INFER || !cache_find(arena, key_of(&job), &entry)) {
        if (purpose == TO_INFER)
            job.code = inference_alone(arena, *plan);
        if (!obtain(job, &entry, error))
            return nullptr;
    }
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
    CommandLine line = with_word(arena, job->compiler, "-o");
    line = with_word(arena, line, PATH_IN(folder, "trainer"));
    line = with_word(arena, line, PATH_IN(network, "network"));
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (is_runtime_source(file->path))
            line = with_word(arena, line, object_path(job, runtime, file));
    line = with_flags(arena, line, RUNTIME_LIBRARIES);
    bool linked = run_compilers(&line, 1, error) &&
                  install_program(arena, PATH_IN(folder, "trainer"), path, error);
    remove_folder(folder);
    return linked;
}

bool make_trainer(Arena *arena, const Plan *plan, const char *path, Error *error) {
    Compilation runtime_job = {.arena = arena};
    if (!compiler_line(arena, plan->graph->distributed, &runtime_job.compiler, error))
        return false;
    Compilation network_job = {arena, runtime_job.compiler, emit_module(arena, plan, true)};
    CacheEntry network, runtime;
    if (!obtain(flagged(network_job, arena_format(arena, NETWORK_FLAGS " %s -c", plan->isa->flags)),
                &network, error))
        return false;
    bool made = obtain(flagged(runtime_job, RUNTIME_FLAGS " -c"), &runtime, error);
    if (made) {
        made = link_trainer(&runtime_job, network.folder, runtime.folder, path, error);
        cache_release(&runtime);
    }
    cache_release(&network);
    return made;
}
