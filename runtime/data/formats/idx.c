// IDX, the format of MNIST: two zero bytes, a type, a rank, and then big-endian sizes and values.
#include "runtime/data/formats/array.h"

constexpr int MAGIC_BYTES = 4;
constexpr int SIZE_BYTES = 4;

static const ElementType TYPES[] = {
    [0x08] = {'u', 1, true}, [0x09] = {'i', 1, true}, [0x0B] = {'i', 2, true},
    [0x0C] = {'i', 4, true}, [0x0D] = {'f', 4, true}, [0x0E] = {'f', 8, true},
};

static bool recognises(const Source *source) {
    const uint8_t *magic = (const uint8_t *)source_bytes(source);
    return source_available(source) >= MAGIC_BYTES && magic[0] == 0 && magic[1] == 0 &&
           magic[2] < COUNT_OF(TYPES) && TYPES[magic[2]].size && magic[3] >= 1 &&
           magic[3] <= ARRAY_RANK_LIMIT;
}

static bool open_idx(Reader *reader, const Expectation *, Error *error) {
    const uint8_t *header = (const uint8_t *)source_bytes(&reader->source);
    int rank = header[3];
    reader->array.type = TYPES[header[2]];
    reader->array.header_bytes = MAGIC_BYTES + SIZE_BYTES * rank;
    if (source_available(&reader->source) < reader->array.header_bytes)
        return fail_at(error, reader->source.path, 0, "its IDX header is cut short");
    uint64_t sizes[ARRAY_RANK_LIMIT] = {};
    for (int i = 0; i < SIZE_BYTES * rank; i++)
        sizes[i / SIZE_BYTES] = sizes[i / SIZE_BYTES] << 8 | header[MAGIC_BYTES + i];
    return array_start(reader, sizes, rank, error);
}

const Format IDX_FORMAT = {"IDX", true, recognises, open_idx, array_next, nullptr};
