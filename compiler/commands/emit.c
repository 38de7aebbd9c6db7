#include "compiler/commands/commands.h"

#include "compiler/commands/load.h"
#include "compiler/embedded.h"
#include "compiler/emit/module.h"
#include "compiler/emit/writer.h"
#include "compiler/pipeline.h"
#include "compiler/toolchain/cc.h"
#include "compiler/toolchain/folder.h"
#include "compiler/toolchain/make.h"

#include <string.h>

// No identifier has a hyphen, so no trainer can have this name.
#define SOURCES "bakeprop-src"

static const char *makefile(Arena *arena, const Plan *plan) {
    Writer writer = {.arena = arena}, *out = &writer;
    const char *name = plan->graph->network->blueprint.name;
    verbatim(out, FORMAT(out, "# %s, compiled by bakeprop. `make` builds the trainer.\n", name));
    verbatim(out, "# It needs GCC 16 or Clang 22, in CC (in OMPI_CC for MPI).\n");
    if (plan->graph->distributed)
        verbatim(out, "MPICC ?= mpicc\noverride CC = $(MPICC) -DBAKEPROP_MPI\n");
    verbatim(out,
             "FLAGS = " LEADING_FLAGS " $(CFLAGS) " TRAILING_FLAGS " -I" SOURCES "\nRUNTIME =");
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (is_runtime_source(file->path))
            verbatim(out, FORMAT(out, " \\\n    " SOURCES "/%.*s.o", (int)strlen(file->path) - 2,
                                 file->path));
    verbatim(out, FORMAT(out,
                         "\n\n./%s: " SOURCES "/network.o $(RUNTIME)\n"
                         "\t$(CC) $(FLAGS) $(LDFLAGS) -o $@ $^ " RUNTIME_LIBRARIES "\n\n" SOURCES
                         "/network.o: %s.c\n\t$(CC) $(FLAGS) " NETWORK_FLAGS " %s -c -o $@ $<\n\n"
                         "$(RUNTIME): %%.o: %%.c\n\t$(CC) $(FLAGS) " RUNTIME_FLAGS " -c -o $@ $<\n",
                         name, name, plan->isa->flags));
    return out->text;
}

bool command_emit(Arena *arena, const Options *options, Error *error) {
    const Network *network = load_description(arena, options, false, error);
    const Plan *plan = network ? plan_trainer(arena, network, options, error) : nullptr;
    if (!plan)
        return false;
    const char *name = network->blueprint.name;
    const GeneratedFile files[] = {
        {arena_format(arena, "%s.c", name), emit_module(arena, plan, true)},
        {arena_format(arena, "%s.h", name), emit_module_header(arena, network)},
        {"Makefile", makefile(arena, plan)},
    };
    return write_generated(arena, options->output, files, COUNT_OF(files), error) &&
           write_embedded(arena, arena_format(arena, "%s/" SOURCES, options->output), "runtime/",
                          error);
}
