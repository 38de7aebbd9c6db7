// A model as show, import and predict read it, with its checksum mended as a stranger could.
#include "tests/fuzz/harness.h"

#include "compiler/commands/load.h"
#include "runtime/model/weights.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define CHECKSUM_START "\"bakeprop_checksum\":\""

constexpr int CHECKSUM_DIGITS = 8;

static void mend_checksum(Arena *arena, char *bytes, size_t length) {
    char *digits = memmem(bytes, length, CHECKSUM_START, strlen(CHECKSUM_START));
    size_t before = digits ? digits - bytes + strlen(CHECKSUM_START) : length;
    size_t after = before + CHECKSUM_DIGITS;
    if (after > length)
        return;
    uLong checksum = crc32_z(0, (const Bytef *)bytes, before);
    checksum = crc32_z(checksum, (const Bytef *)bytes + after, length - after);
    memcpy(bytes + before, arena_format(arena, "%08lx", checksum), CHECKSUM_DIGITS);
}

// The schema is what steers a reader, so a damaged one shows only there.
static void read_rows(Arena *arena, const Network *network, const Model *model) {
    static const char table[] = "0,1,0\n1,1,1\n";
    MemoryFile file = memory_file(arena, table, strlen(table));
    for (int targets = 0; targets < 2; targets++) {
        Error error = {};
        RowStream *stream = row_stream_open(&(DataRequest){.path = file.path, .fill = true},
                                            &network->blueprint.signature, &model->schema, targets,
                                            nullptr, &error);
        if (stream) {
            row_stream_next(stream, 2, &(Batch){}, &error);
            row_stream_close(stream);
        }
    }
    close(file.descriptor);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static KeptNetwork receiver = {.text = XOR_NETWORK};
    Arena arena = {};
    char *mended = arena_text(&arena, (const char *)bytes, length);
    mend_checksum(&arena, mended, length);
    MemoryFile file = memory_file(&arena, mended, length);
    Model model;
    Error error = {};
    const Network *network = load_model(&arena, &(Options){.model = file.path}, &model, &error);
    if (network) {
        tensors_to_json(stdout, &model, true);
        read_rows(&arena, network, &model);
    }
    Weights weights;
    weights_load(&arena, file.path, &kept_network(&receiver)->blueprint, &weights, &error);
    close(file.descriptor);
    arena_free(&arena);
    return 0;
}
