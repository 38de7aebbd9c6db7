// A description is refused, or else goes through every pass. Its length picks the instruction set.
#include "tests/fuzz/harness.h"

#include "compiler/emit/module.h"
#include "compiler/pipeline.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    Arena arena = {};
    const Network *network = fuzzed_network(&arena, bytes, length);
    if (network) {
        Options options = {.isa = isas[length % ISA_COUNT].name, .mpi = length % 7 == 0};
        const Plan *plan = plan_trainer(&arena, network, &options, &(Error){});
        assert(plan);
        emit_module(&arena, plan, true);
        emit_module_header(&arena, network);
    }
    arena_free(&arena);
    return 0;
}
