// NumPy's NPY: a magic string, a version, a length, and then a header such as
// {'descr': '<f4', 'fortran_order': False, 'shape': (60000, 784), }
#include "runtime/data/formats/array.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

constexpr int MAGIC_BYTES = 6;
constexpr int LENGTH_PLACE = 8;
constexpr int SHORTEST_FILE = 12;
constexpr int HEADER_BYTES_LIMIT = 1 << 16;

static bool recognises(const Source *source) {
    return strncmp(source_bytes(source), "\x93NUMPY", MAGIC_BYTES) == 0;
}

static const char *read_header(Reader *reader) {
    const uint8_t *bytes = (const uint8_t *)source_bytes(&reader->source);
    size_t available = source_available(&reader->source), length = 0;
    if (available < SHORTEST_FILE)
        return nullptr;
    size_t start = LENGTH_PLACE + (bytes[MAGIC_BYTES] == 1 ? 2 : 4);
    for (size_t i = start; i > LENGTH_PLACE; i--)
        length = length << 8 | bytes[i - 1];
    reader->array.header_bytes = start + length;
    if (length > HEADER_BYTES_LIMIT || start + length > available)
        return nullptr;
    return arena_text(&reader->arena, (const char *)bytes + start, length);
}

// What follows the key, or "".
static const char *value_of(const char *header, const char *key) {
    const char *found = strstr(header, key), *colon = found ? strchr(found, ':') : nullptr;
    return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

static bool read_type(const char *text, ElementType *type) {
    if (strnlen(text, 5) < 5 || !strchr("<>|=", text[1]) || !strchr("buif", text[2]) ||
        !strchr(text[2] == 'f' ? "248" : "1248", text[3]) || text[4] != text[0])
        return false;
    *type = (ElementType){text[2] == 'b' ? 'u' : text[2], text[3] - '0', text[1] == '>'};
    return true;
}

// The number of sizes, or 0.
static int read_shape(const char *text, uint64_t *sizes) {
    if (*text++ != '(')
        return 0;
    int count = 0;
    while (count < ARRAY_RANK_LIMIT && isdigit((unsigned char)*text)) {
        char *end = nullptr;
        sizes[count++] = strtoull(text, &end, 10);
        text = end + strspn(end, "L, ");
    }
    return *text == ')' ? count : 0;
}

static bool open_npy(Reader *reader, const Expectation *, Error *error) {
    const char *path = reader->source.path, *header = read_header(reader);
    if (!header || !*value_of(header, "fortran_order"))
        return fail_at(error, path, 0, "its NPY header is cut short or damaged");
    if (!read_type(value_of(header, "descr"), &reader->array.type)) {
        fail_at(error, path, 0, "its elements are not plain integers or floats");
        return with_hint(error, "save it with `astype(numpy.float32)`, or text as CSV");
    }
    uint64_t sizes[ARRAY_RANK_LIMIT];
    int count = read_shape(value_of(header, "shape"), sizes);
    if (count == 0)
        return fail_at(error, path, 0, "its shape does not have 1 to %d sizes", ARRAY_RANK_LIMIT);
    reader->array.column_major = count > 1 && *value_of(header, "fortran_order") == 'T';
    return array_start(reader, sizes, count, error);
}

const Format NPY_FORMAT = {"NPY", true, recognises, open_npy, array_next, nullptr};
