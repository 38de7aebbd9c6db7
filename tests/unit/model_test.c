#include "runtime/model/model.h"

#include "runtime/model/placement.h"
#include "runtime/model/safetensors.h"
#include "runtime/model/weights.h"
#include "tests/support/sandbox.h"

SANDBOXED_SUITE(model);

static const Parameter parameters[] = {{"layer1", "weight", 2, {2, 3}, INIT_ZEROS, true},
                                       {"layer1", "bias", 1, {2}, INIT_ZEROS, true}};
static const Blueprint blueprint = {
    .name = "net",
    .description = "input 3\ndense 2 softmax # \"bakeprop_checksum\":\"\n",
    .architecture = "input 3\nlayer1: dense 2 softmax\n",
    .signature = {.input = {1, 3, 1, 1}, .output_width = 2, .output_kind = OUTPUT_SOFTMAX},
    .parameters = parameters,
    .parameter_count = 2};

static Model sample_model(void) {
    static const char *const classes[] = {"a \"b\"\n", "é\\"};
    static const float values[] = {1, 2, 3, 4, 5, 6, 7, 8};
    Schema schema = schema_from_signature(&test_arena, &blueprint.signature);
    schema.classes = classes;
    schema.input_scaling.offsets[2] = 1e9 + 0.125;
    return model_of(&test_arena, &blueprint, &schema,
                    arena_copy(&test_arena, values, COUNT_OF(values), sizeof(float)));
}

// Returns the reason for a refusal, or "".
static const char *save_and_load(Model *model) {
    Error error = {};
    cr_assert(model_save(model, "model", &error), "%s", error.message);
    if (model_load(&test_arena, "model", model, &error))
        model_match(model, "model", &blueprint, &error);
    return arena_format(&test_arena, "%s", error.message);
}

Test(model, comes_back_as_it_was_saved) {
    Model model = sample_model();
    cr_assert(strcmp(save_and_load(&model), "") == 0);
    cr_assert(strcmp(model.description, blueprint.description) == 0);
    cr_assert(strcmp(model.schema.classes[0], "a \"b\"\n") == 0);
    cr_assert(model.schema.input_scaling.offsets[2] == 1e9 + 0.125);
    cr_assert(model.tensors[0].values[5] == 6 && model.tensors[1].values[1] == 8);
}

static bool decodes(Contents contents) {
    Arena arena = {};
    Error error;
    bool decoded = model_decode(&arena, "model", contents, &(Model){}, &error);
    arena_free(&arena);
    return decoded;
}

Test(model, refuses_every_truncation_and_every_flipped_bit) {
    Model model = sample_model();
    save_and_load(&model);
    Contents whole;
    whole.bytes = read_bytes("model", &whole.length);
    cr_assert(decodes(whole));
    cr_assert(decodes((Contents){whole.bytes, whole.length + 1}) == false);
    for (size_t i = 0; i < whole.length; i++) {
        if (decodes((Contents){whole.bytes, i}))
            cr_fatal("its first %zu bytes were accepted", i);
        for (int bit = 1; bit < 256; bit *= 2) {
            whole.bytes[i] ^= (char)bit;
            if (decodes(whole))
                cr_fatal("byte %zu was accepted with bit %d flipped", i, bit);
            whole.bytes[i] ^= (char)bit;
        }
    }
}

Test(model, trusts_nothing_just_because_the_checksum_holds) {
    Model model = sample_model();
    model.schema.class_count = 1;
    assert_contains(save_and_load(&model), "do not fit");
    model = sample_model();
    model.input_width = 2;
    assert_contains(save_and_load(&model), "2 inputs");
    model = sample_model();
    model.schema.inputs = &(Column){.name = "lone"};
    model.schema.input_count = 1;
    assert_contains(save_and_load(&model), "do not fill");
    model = sample_model();
    model.schema.input_scaling.divisors[0] = 0;
    assert_contains(save_and_load(&model), "scaling.input_divisor");
    model = sample_model();
    model.tensors[0].shape[1] = 2;
    assert_contains(save_and_load(&model), "is 2x2, and the network's is 2x3");
    model = sample_model();
    model.name = "../x();";
    assert_contains(save_and_load(&model), "metadata is damaged");
    model = sample_model();
    model.architecture = "input 3\nlayer1: dense 2 sigmoid\n";
    assert_contains(save_and_load(&model), "`layer1: dense 2 sigmoid` where");
}

Test(model, refuses_a_later_format) {
    Safetensors file = {.metadata = json_pack("{ss}", "bakeprop_format", "2")};
    Error error;
    cr_assert(safetensors_write(&file, "model", &error));
    safetensors_close(&file);
    cr_assert(model_load(&test_arena, "model", &(Model){}, &error) == false);
    assert_contains(error.message, "format 2");
}

static bool load_state_dict(const char *header, const void *data, size_t length, Weights *weights) {
    FILE *file = open_file("weights", "wb");
    fwrite(&(uint64_t){strlen(header)}, 8, 1, file);
    fputs(header, file);
    fwrite(data, 1, length, file);
    fclose(file);
    return weights_load(&test_arena, "weights", &blueprint, weights, &(Error){});
}

#define ENTRY(name, type, shape, range)                                                            \
    "\"" name "\":{\"dtype\":\"" type "\",\"shape\":[" shape "],\"data_offsets\":[" range "]}"

Test(model, converts_a_state_dicts_types) {
    const uint16_t data[] = {0x3c00, 0xc100, 0x0001, 0x7bff, 0, 0x3555, 0x3f80, 0xc049, 9, 0, 0, 0};
    Weights weights;
    cr_assert(load_state_dict("{" ENTRY("0.weight", "F16", "2,3", "0,12") "," ENTRY(
                                  "0.bias", "BF16", "2", "12,16") "," ENTRY("0.num_batches_tracked",
                                                                            "I64", "", "16,24") "}",
                              data, sizeof data, &weights));
    const float expected[] = {1, -2.5f, 0x1p-24f, 65504, 0, 0.333251953125f, 1, -3.140625f};
    float values[8];
    weights_apply(&weights, &blueprint, values);
    for (int i = 0; i < 8; i++)
        cr_assert(values[i] == expected[i], "%d: %g", i, values[i]);
}

Test(model, refuses_counts_and_offsets_that_lie) {
#define WITH_BIAS(shape, range)                                                                    \
    "{" ENTRY("0.weight", "F64", "2,3", "0,48") "," ENTRY("0.bias", "F64", shape, range) "}"
    const char *const headers[] = {
        WITH_BIAS("2", "48,64"),  WITH_BIAS("2", "56,72"),
        WITH_BIAS("2", "-16,0"),  WITH_BIAS("2", "48,56"),
        WITH_BIAS("-2", "64,48"), WITH_BIAS("2147483647,2147483647,4", "48,64")};
    const double data[8] = {};
    for (int i = 0; i < COUNT_OF(headers); i++)
        cr_assert(load_state_dict(headers[i], data, sizeof data, &(Weights){}) == (i == 0), "%d",
                  i);
}

Test(model, placement_transposes_and_skips_padding) {
    Placement placement = {1, {2, 3, 1, 1}, {1, 4, 0, 0}, .moments = 1, .moment_stride = 12};
    float memory[24] = {}, back[6];
    placement_write(&placement, 1, (float[]){1, 2, 3, 4, 5, 6}, memory);
    const float expected[24] = {[13] = 1, 4, [17] = 2, 5, [21] = 3, 6};
    for (int i = 0; i < 24; i++)
        cr_assert(memory[i] == expected[i], "%d", i);
    placement_read(&placement, 1, memory, back);
    for (int i = 0; i < 6; i++)
        cr_assert(back[i] == i + 1);
}
