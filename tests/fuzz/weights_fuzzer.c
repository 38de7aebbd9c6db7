// Weights in JSON, as import and --init read them and match them to a network.
#include "tests/fuzz/harness.h"

#include "runtime/model/weights.h"

#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static KeptNetwork receiver = {.text = XOR_NETWORK};
    Arena arena = {};
    MemoryFile file = memory_file(&arena, bytes, length);
    const Blueprint *blueprint = &kept_network(&receiver)->blueprint;
    Weights weights;
    if (weights_load(&arena, file.path, blueprint, &weights, &(Error){})) {
        weights_apply(&weights, blueprint,
                      ARENA_NEW(&arena, float, blueprint_value_count(blueprint)));
        tensors_to_json(stdout, &weights.source, false);
    }
    close(file.descriptor);
    arena_free(&arena);
    return 0;
}
