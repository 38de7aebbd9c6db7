#include "tests/fuzz/harness.h"

#include "runtime/model/model.h"

#include <assert.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

constexpr int SMALL_VALUES = 1 << 20;
constexpr int SMALL_LAYERS = 40;

MemoryFile memory_file(Arena *arena, const void *bytes, size_t length) {
    int descriptor = memfd_create("fuzzed", 0);
    ssize_t written = write(descriptor, bytes, length);
    assert(written == (ssize_t)length);
    return (MemoryFile){descriptor, arena_format(arena, "/dev/fd/%d", descriptor)};
}

Network *fuzzed_network(Arena *arena, const void *text, size_t length) {
    Description description = {
        .path = "fuzzed.nn", .text = arena_text(arena, text, length), .length = length};
    return read_network(arena, &description, stderr);
}

Network *sound_network(Arena *arena, const char *text) {
    Network *network = fuzzed_network(arena, text, strlen(text));
    assert(network);
    return network;
}

// Checking a description costs more than reading most inputs, so each is checked once.
const Network *kept_network(KeptNetwork *kept) {
    if (!kept->network)
        kept->network = sound_network(&kept->arena, kept->text);
    return kept->network;
}

bool is_small(const Network *network) {
    return blueprint_value_count(&network->blueprint) <= SMALL_VALUES &&
           network->layer_count <= SMALL_LAYERS;
}
