#include "tests/support/description.h"

#include <stdlib.h>

Reading read_description(Description description) {
    char *bytes = nullptr;
    size_t length = 0;
    FILE *stream = open_memstream(&bytes, &length);
    description.path = description.path ? description.path : "test.nn";
    description.length = description.length ? description.length : strlen(description.text);
    Network *network = read_network(&test_arena, &description, stream);
    fclose(stream);
    Reading reading = {network, arena_text(&test_arena, bytes, length)};
    free(bytes);
    return reading;
}

Network *network_of(const char *text) {
    Reading reading = read_description((Description){.text = text});
    cr_assert(reading.network != nullptr, "%s", reading.errors);
    return reading.network;
}

void assert_one_error(const char *text, const char *part) {
    Reading reading = read_description((Description){.text = text, .for_training = true});
    cr_assert(reading.network == nullptr, "accepted: %.200s", text);
    assert_contains(reading.errors, part);
    const char *first = strstr(reading.errors, " error: ");
    cr_assert(first && !strstr(first + 1, " error: "), "%s", reading.errors);
}
