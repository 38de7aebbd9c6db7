#include "compiler/commands/commands.h"

#include "compiler/commands/load.h"
#include "compiler/pipeline.h"
#include "compiler/toolchain/make.h"
#include "runtime/support/file.h"

bool command_build(Arena *arena, const Options *options, Error *error) {
    const Network *network = load_description(arena, options, false, error);
    const Plan *plan = network ? plan_trainer(arena, network, options, error) : nullptr;
    return plan && file_check_writable(options->output, error) &&
           make_trainer(arena, plan, options->output, error);
}
