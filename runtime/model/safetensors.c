#include "runtime/model/safetensors.h"

#include <limits.h>
#include <math.h>
#include <stdckdint.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "safetensors is little-endian");

#define FORMAT_VERSION "1"
#define FORMAT_KEY "bakeprop_format"
#define CHECKSUM_KEY "bakeprop_checksum"
// Our headers start this way. The checksum's digits follow, and cover every other byte.
#define HEADER_START "{\"__metadata__\":{\"" CHECKSUM_KEY "\":\""

constexpr int LENGTH_BYTES = 8;
constexpr int HEADER_BYTES_LIMIT = 100000000; // as in the format's own library
constexpr int CHECKSUM_AT = LENGTH_BYTES + sizeof HEADER_START - 1;
constexpr int CHECKSUM_DIGITS = 8;

static size_t element_bytes(const char *type) {
    static const struct {
        const char *type;
        size_t bytes;
    } types[] = {{"F32", 4}, {"F64", 8}, {"F16", 2}, {"BF16", 2}, {"I64", 8},
                 {"I32", 4}, {"I16", 2}, {"I8", 1},  {"U8", 1},   {"BOOL", 1}};
    for (int i = 0; i < COUNT_OF(types); i++)
        if (strcmp(types[i].type, type) == 0)
            return types[i].bytes;
    return 0;
}

static size_t element_count(const StoredTensor *tensor) {
    size_t count = 1;
    for (int i = 0; i < tensor->rank; i++)
        count *= (size_t)tensor->shape[i];
    return count;
}

static size_t tensor_bytes(const StoredTensor *tensor) {
    return element_count(tensor) * element_bytes(tensor->type);
}

static uLong checksum_around_digits(const char *start, size_t length) {
    size_t after = CHECKSUM_AT + CHECKSUM_DIGITS;
    uLong before = crc32_z(0, (const Bytef *)start, CHECKSUM_AT);
    return crc32_z(before, (const Bytef *)start + after, length - after);
}

static void put_checksum(char *digits, uLong checksum) {
    for (int i = CHECKSUM_DIGITS - 1; i >= 0; i--, checksum >>= 4)
        digits[i] = "0123456789abcdef"[checksum & 15];
}

static bool checksum_holds(Contents contents) {
    if (contents.length < CHECKSUM_AT + CHECKSUM_DIGITS)
        return false;
    char digits[CHECKSUM_DIGITS];
    put_checksum(digits, checksum_around_digits(contents.bytes, contents.length));
    return memcmp(digits, contents.bytes + CHECKSUM_AT, CHECKSUM_DIGITS) == 0;
}

// Fills in all but the name and the bytes, and gives the data's range.
static bool read_entry(Arena *arena, json_t *entry, StoredTensor *tensor, json_int_t range[2]) {
    json_t *shape = nullptr;
    const char *type = nullptr;
    if (json_unpack(entry, "{s:s, s:o, s:[II!]}", "dtype", &type, "shape", &shape, "data_offsets",
                    &range[0], &range[1]) != 0 ||
        !json_is_array(shape) || json_array_size(shape) > TENSOR_RANK_LIMIT)
        return false;
    tensor->type = arena_text(arena, type, strlen(type));
    tensor->rank = (int)json_array_size(shape);
    json_int_t bytes = (json_int_t)element_bytes(type);
    for (int i = 0; i < tensor->rank; i++) {
        json_int_t extent = json_integer_value(json_array_get(shape, i));
        if (extent < 1 || extent > INT_MAX || ckd_mul(&bytes, bytes, extent))
            return false;
        tensor->shape[i] = (int)extent;
    }
    return bytes > 0 && range[0] >= 0 && range[1] >= range[0] && range[1] - range[0] == bytes;
}

static bool read_tensors(Arena *arena, const char *path, json_t *header, Contents data,
                         Safetensors *file, Error *error) {
    file->tensors = ARENA_NEW(arena, StoredTensor, json_object_size(header));
    size_t claimed = 0;
    const char *name;
    json_t *entry;
    json_object_foreach(header, name, entry) {
        if (strcmp(name, "__metadata__") == 0)
            continue;
        StoredTensor *tensor = &file->tensors[file->tensor_count++];
        json_int_t range[2];
        if (!read_entry(arena, entry, tensor, range))
            return fail_at(error, path, 0, "tensor `%s` has a damaged or unsupported entry", name);
        if ((size_t)range[1] > data.length)
            return fail_at(error, path, 0, "it is cut short: tensor `%s` lacks %zu of its bytes",
                           name, (size_t)range[1] - data.length);
        tensor->name = arena_text(arena, name, strlen(name));
        tensor->bytes = data.bytes + range[0];
        claimed += tensor_bytes(tensor);
        if (claimed > data.length)
            return fail_at(error, path, 0, "it is damaged: its tensors overlap");
    }
    return claimed == data.length ||
           fail_at(error, path, 0, "it is damaged: %zu bytes belong to no tensor",
                   data.length - claimed);
}

static bool check_seal(const Safetensors *file, const char *path, Contents contents, Error *error) {
    if (!checksum_holds(contents))
        return fail_at(error, path, 0, "it is damaged or was altered: its checksum does not match");
    const char *version = safetensors_text(file, FORMAT_KEY);
    if (version && strcmp(version, FORMAT_VERSION) == 0)
        return true;
    fail_at(error, path, 0, "it has format %.20s, and this version reads format " FORMAT_VERSION,
            version ? version : "0");
    return with_hint(error, "use a later bakeprop");
}

bool safetensors_open(Arena *arena, const char *path, Contents contents, Safetensors *file,
                      Error *error) {
    *file = (Safetensors){};
    uint64_t length = 0;
    if (contents.length > LENGTH_BYTES && contents.bytes[LENGTH_BYTES] == '{')
        memcpy(&length, contents.bytes, LENGTH_BYTES);
    if (length == 0 || length > HEADER_BYTES_LIMIT)
        return fail_at(error, path, 0, "it is not a safetensors file, or its start is damaged");
    if (length > contents.length - LENGTH_BYTES)
        return fail_at(error, path, 0, "it is cut short, inside its header");
    json_t *header =
        json_loadb(contents.bytes + LENGTH_BYTES, length, JSON_REJECT_DUPLICATES, nullptr);
    if (!header)
        return fail_at(error, path, 0, "it is damaged: its header is not JSON");
    file->metadata = json_incref(json_object_get(header, "__metadata__"));
    Contents data = {contents.bytes + LENGTH_BYTES + length,
                     contents.length - LENGTH_BYTES - length};
    bool sound = read_tensors(arena, path, header, data, file, error) &&
                 (!safetensors_is_ours(file) || check_seal(file, path, contents, error));
    json_decref(header);
    if (!sound)
        safetensors_close(file);
    return sound;
}

void safetensors_close(Safetensors *file) {
    json_decref(file->metadata);
    file->metadata = nullptr;
}

static char *header_text(const Safetensors *file) {
    json_t *metadata = json_pack("{ss ss}", CHECKSUM_KEY, "00000000", FORMAT_KEY, FORMAT_VERSION);
    json_object_update(metadata, file->metadata);
    json_t *header = json_pack("{so}", "__metadata__", metadata);
    json_int_t end = 0;
    for (int i = 0; i < file->tensor_count; i++) {
        const StoredTensor *tensor = &file->tensors[i];
        json_t *shape = json_array();
        for (int axis = 0; axis < tensor->rank; axis++)
            json_array_append_new(shape, json_integer(tensor->shape[axis]));
        json_int_t start = end;
        end += (json_int_t)tensor_bytes(tensor);
        json_object_set_new(header, tensor->name,
                            json_pack("{ss so s[II]}", "dtype", tensor->type, "shape", shape,
                                      "data_offsets", start, end));
    }
    char *text = json_dumps(header, JSON_COMPACT);
    json_decref(header);
    if (!text)
        out_of_memory();
    return text;
}

bool safetensors_write(const Safetensors *file, const char *path, Error *error) {
    NewFile output;
    if (!new_file_open(&output, path, false, error))
        return false;
    char *text = header_text(file);
    uint64_t length = (strlen(text) + 7) / 8 * 8; // blanks after it align the data
    char *start = allocate(LENGTH_BYTES + length + 1, 1);
    memcpy(start, &length, LENGTH_BYTES);
    snprintf(start + LENGTH_BYTES, length + 1, "%-*s", (int)length, text);

    uLong checksum = checksum_around_digits(start, LENGTH_BYTES + length);
    for (int i = 0; i < file->tensor_count; i++)
        checksum = crc32_z(checksum, file->tensors[i].bytes, tensor_bytes(&file->tensors[i]));
    put_checksum(start + CHECKSUM_AT, checksum);

    fwrite(start, 1, LENGTH_BYTES + length, output.stream);
    for (int i = 0; i < file->tensor_count; i++)
        fwrite(file->tensors[i].bytes, 1, tensor_bytes(&file->tensors[i]), output.stream);
    free(start);
    free(text);
    return new_file_commit(&output, error);
}

// Either key will do, so that damage to one cannot pass the file off as a stranger's.
bool safetensors_is_ours(const Safetensors *file) {
    return json_object_get(file->metadata, FORMAT_KEY) ||
           json_object_get(file->metadata, CHECKSUM_KEY);
}

const char *safetensors_text(const Safetensors *file, const char *key) {
    return json_string_value(json_object_get(file->metadata, key));
}

const void *safetensors_find(const Safetensors *file, const char *name, const char *type,
                             size_t count) {
    for (int i = 0; i < file->tensor_count; i++) {
        const StoredTensor *tensor = &file->tensors[i];
        if (strcmp(tensor->name, name) == 0 && strcmp(tensor->type, type) == 0 &&
            element_count(tensor) == count)
            return tensor->bytes;
    }
    return nullptr;
}

static float from_f64(const char *bytes) {
    double value;
    memcpy(&value, bytes, sizeof value);
    return (float)value;
}

static float from_f16(const char *bytes) {
    uint16_t bits;
    memcpy(&bits, bytes, sizeof bits);
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 31  ? INFINITY
                 : exponent == 0 ? ldexpf((float)fraction, -24)
                                 : ldexpf((float)(fraction + 1024), exponent - 25);
    return bits >> 15 ? -size : size;
}

static float from_bf16(const char *bytes) {
    float value = 0;
    memcpy((char *)&value + 2, bytes, 2);
    return value;
}

float *stored_tensor_floats(Arena *arena, const StoredTensor *tensor) {
    size_t count = element_count(tensor), step = element_bytes(tensor->type);
    if (strcmp(tensor->type, "F32") == 0)
        return arena_copy(arena, tensor->bytes, count, sizeof(float));
    float (*convert)(const char *) = strcmp(tensor->type, "F64") == 0    ? from_f64
                                     : strcmp(tensor->type, "F16") == 0  ? from_f16
                                     : strcmp(tensor->type, "BF16") == 0 ? from_bf16
                                                                         : nullptr;
    if (!convert)
        return nullptr;
    float *values = ARENA_NEW(arena, float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = convert((const char *)tensor->bytes + i * step);
    return values;
}
