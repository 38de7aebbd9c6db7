// Every data reader, as init, train and predict call it. The first byte picks the options, and
// whatever follows LABELS_MARK is the file of --labels.
#include "tests/fuzz/harness.h"

#include "compiler/init/describe.h"
#include "compiler/init/guess.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LABELS_MARK "@labels@"

enum { HEADER = 1, NO_HEADER = 2, LATIN_1 = 4, FILL = 8, NAME_TARGET = 16, STREAMED_ROWS = 7 };

static void stream_rows(const DataRequest *request, const Signature *signature,
                        const Schema *schema, bool targets) {
    Error error = {};
    RowStream *stream =
        row_stream_open(request, signature, schema, targets, targets ? nullptr : "1", &error);
    if (!stream)
        return;
    for (Batch batch = {}; row_stream_next(stream, STREAMED_ROWS, &batch, &error) && batch.rows;)
        continue;
    row_stream_close(stream);
}

static void read_for(Arena *arena, const Network *network, const Options *options) {
    const Signature *signature = &network->blueprint.signature;
    DataRequest request = data_request(options, options->data, options->labels);
    Schema schema = {};
    Error error = {};
    Dataset *dataset = dataset_learn(arena, &request, signature, &schema, &error);
    if (!dataset)
        return;
    size_t count = dataset_rows(dataset);
    uint32_t *rows = ARENA_NEW(arena, uint32_t, count);
    for (size_t row = 0; row < count; row++)
        rows[row] = (uint32_t)row;
    if (count)
        dataset_fit(arena, dataset, rows, count, &schema);
    if (count && dataset_prepare(dataset, &schema, true, &error)) {
        float *staged = allocate(dataset_batch(dataset).stride, sizeof *staged);
        dataset_stage(dataset, &rows[count - 1], 1, staged);
        free(staged);
        dataset_checksum(dataset);
        stream_rows(&request, signature, &schema, true);
        stream_rows(&request, signature, &schema, false);
    }
    dataset_free(dataset);
}

// What init writes must be sound. Null if it refuses the file.
static const Network *guessed_network(Arena *arena, const Options *options) {
    char *text = nullptr;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    Survey survey;
    Error error = {};
    bool described = survey_file(arena, &survey, options, &error) &&
                     guess_columns(arena, &survey, &error) &&
                     describe_survey(arena, &survey, out, &error);
    survey_close(&survey);
    fclose(out);
    const Network *network = described ? sound_network(arena, text) : nullptr;
    free(text);
    return network;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static KeptNetwork networks[] = {
        {.text = "input 2\ndense 2 softmax"},
        {.text = "input 2\ndense 1"},
        {.text = "input 1x2x2\ndense 2 sigmoid"},
        {.text = "input 3\ndense 3\ntarget input"},
    };
    if (length == 0)
        return 0;
    Arena arena = {};
    const uint8_t choice = bytes[0], *start = bytes + 1, *end = bytes + length;
    const uint8_t *mark = memmem(start, end - start, LABELS_MARK, strlen(LABELS_MARK));
    const uint8_t *rest = mark ? mark + strlen(LABELS_MARK) : end;
    MemoryFile data = memory_file(&arena, start, (mark ? mark : end) - start);
    MemoryFile labels = memory_file(&arena, rest, end - rest);
    Options options = {.data = data.path,
                       .labels = mark ? labels.path : nullptr,
                       .header = choice & HEADER,
                       .no_header = (choice & (HEADER | NO_HEADER)) == NO_HEADER,
                       .encoding = choice & LATIN_1 ? "latin1" : nullptr,
                       .fill = choice & FILL,
                       .target = choice & NAME_TARGET ? "3" : nullptr};

    const Network *guessed = guessed_network(&arena, &options);
    if (guessed && is_small(guessed))
        read_for(&arena, guessed, &options);
    read_for(&arena, kept_network(&networks[(choice >> 5) % COUNT_OF(networks)]), &options);

    close(data.descriptor);
    close(labels.descriptor);
    arena_free(&arena);
    return 0;
}
