#include "tests/support/description.h"

#include <stdlib.h>

SANDBOXED_SUITE(diagnostics);

Test(diagnostics, files_with_many_errors) {
    const char *names[] = {"syntax", "names", "formulas", "shapes"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        char *file = arena_format(&test_arena, "%s.nn", names[i]);
        char *text =
            read_text(arena_format(&test_arena, SOURCE_DIR "/tests/golden/diagnostics/%s", file));
        Reading reading = read_description((Description){file, text, .for_training = true});
        assert_golden(arena_format(&test_arena, "diagnostics/%s.txt", names[i]), reading.errors);
    }
}

Test(diagnostics, one_fault_gives_one_error) {
    static const char *const cases[][2] = {
        {"", "1:1: error: the network has no input"},
        {"input 2", "has no layers"},
        {"inptu 2\ndense 1", "did you mean `input`?"},
        {"input 2x\ndense 1", "should end before this"},
        {"input 1x2x3x4\ndense 1", "N, CxL or CxHxW"},
        {"input 0x10\ndense 1", "from 1 to"},
        {"input {\n a: number\nh: dense 1", "never closed"},
        {"inptu {\n a: number\n}\ndense 1", "did you mean `input`?"},
        {"input { a: number }\ntarget { a: number }\ndense 1", "`a` is declared twice"},
        {"input 2\ndense 1 softmax", "dense 1 sigmoid"},
        {"input 2\ndense 2 softmax\ndropout 0.1", "move it before the last layer"},
        {"input 2\ndense 2\nloss cross_entropy", "end with `softmax`"},
        {"input 2\ndense 2 softmax\nloss binary_cross_entropy", "`loss cross_entropy`"},
        {"input 2\ndense 1\nloss perceptron", "`step`"},
        {"input 2\ndense 1 step\nloss mse", "`loss perceptron`"},
        {"input 2\ndense 1\nloss huber(0)", "does not grow with the error"},
        {"input 2\ndense 1\nloss f\ndefine loss f(y, t) = y > t", "has no gradient"},
        {"input 2\ndense 1(frozen = true)", "remove `frozen = true`"},
        {"input 2\ndense 2\nbatch_norm\nbatch 1", "`layer_norm`"},
        {"input 1x4x4\nconv 2(5)", "a window of 1x5x5 does not fit an input of 1x4x4"},
        {"input 1x4x4\nconv 2 softmax", "this layer gives 2x2x2"},
        {"input 3x8\nconv 1\nmax_pool 7\ndense 1", "a window of 1x7 does not fit an input of 1x6"},
        {"input 4\ndense 3\ntarget input", "gives 3, but `target input` needs 4"},
        {"input 4\ndense 4 sigmoid\ntarget input\nscale standard", "use `scale range`"},
        {"input 2\ntarget { t: category(1, 2, 3) }\ndense 2 softmax", "`dense 3 softmax`"},
        {"input 2\ntarget { t: category(1, 2, 3) }\ndense 3", "`dense 3 softmax`"},
        {"input 2\ntarget { t: category(1, 2) }\ndense 2 sigmoid", "`dense 1 sigmoid`"},
        {"input 2\ntarget { t: number }\ndense 3 softmax", "`category(...)`"},
        {"input 2\ntarget { t: number, u: number }\ndense 1", "`dense 2`"},
        {"input 2\ntarget { t: category(1, 2, 3), u: number }\ndense 2 sigmoid", "the only target"},
        {"input 2\ntarget { t: category(1, 2), u: number }\ndense 2", "`dense 2 sigmoid`"},
        {"input 2\ndense 1 f\ndefine activation f(x) = (-2)^x", "gradient of `f` is not finite"},
        {"input 2\ndense 1 f\ndefine f(x) = x", "3:9: error"},
        {"input 2\ndense 1\nlos f\ndefine loss f(y, t) = y * t", "did you mean `loss`?"},
        {"input 2\ndense 1\ndropout 0.99999999\ndense 1", "below 1"},
        {"input 2\ndense 1\noptimizer adam(epsilon = 1e-50)", "above 0"},
        {"input { \"a\\0\": number }\ndense 1", "escape"},
        {"input 2 # caf\xE9\ndense 1", "1:14: error: byte 0xE9 is not UTF-8"},
        {"input { \"caf\xE9\": number }\ndense 1", "1:13: error: byte 0xE9"},
        {"\xFF\xFEi", "UTF-16"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_one_error(cases[i][0], cases[i][1]);
}

Test(diagnostics, a_nul_is_located) {
    const char text[] = "input 2\ndense\0 1";
    Reading reading = read_description((Description){.text = text, .length = sizeof text - 1});
    assert_contains(reading.errors, "test.nn:2:6: error: found a NUL byte");
}

Test(diagnostics, a_description_cannot_steer_the_terminal) {
    Reading reading = read_description((Description){.text = "input 2\ndense 1 \"\033[2J\""});
    assert_contains(reading.errors, "unknown activation `\uFFFD[2J`");
    cr_assert(strchr(reading.errors, '\033') == nullptr);
}

// `before`, then the pattern with each number from 1 to `count` for its %d, then `after`.
static char *repeated(const char *before, const char *pattern, int count, const char *after) {
    size_t size = strlen(before) + (strlen(pattern) + 24) * count + strlen(after) + 1;
    char *text = arena_allocate(&test_arena, size, 1), *end = stpcpy(text, before);
    for (int i = 1; i <= count; i++)
        end += sprintf(end, pattern, i, i - 1, i - 1);
    stpcpy(end, after);
    return text;
}

Test(diagnostics, what_is_at_a_limit_is_read) {
    cr_assert(eq(int,
                 network_of(repeated("input 2\n", "dense 2 gelu\n", LAYER_LIMIT, ""))->layer_count,
                 LAYER_LIMIT));
    Network *wide = network_of(repeated("input {\n", "c%d: number\n", COLUMN_LIMIT, "}\ndense 1"));
    cr_assert(eq(int, wide->layers[0].input.channels, COLUMN_LIMIT));
    wide = network_of(repeated("input { c: category(", "%d, ", CATEGORY_LIMIT, ") }\ndense 1"));
    cr_assert(eq(int, wide->layers[0].input.channels, CATEGORY_LIMIT));
}

Test(diagnostics, what_is_past_a_limit_is_refused) {
    const char *head = "input 2\ndense 1 f0\ndefine activation f0(x) = x";
    assert_one_error(repeated("input 2\n", "dense 2\n", LAYER_LIMIT + 1, ""), "1000 layers");
    assert_one_error(repeated("input {\n", "c%d: number\n", COLUMN_LIMIT + 1, "}\ndense 1"),
                     "columns");
    assert_one_error(repeated("input { c: category(", "%d, ", CATEGORY_LIMIT + 1, ") }\ndense 1"),
                     "categories");
    assert_one_error(repeated("", ",", TOKEN_LIMIT + 1, ""), "tokens");
    assert_one_error(repeated("", "a", TOKEN_BYTES_LIMIT + 1, ""), "bytes long");
    assert_one_error(repeated(head, "+x", 20000, ""), "nested at most");
    assert_one_error(repeated(head, "^x", 20000, ""), "nested too deeply");
    assert_one_error(repeated(head, "\ndefine activation f%d(x) = f%d(sin(f%d(x)))", 60, ""),
                     "calls written out");
    assert_one_error(repeated(head, "\ndefine activation f%d(x) = x", DEFINITION_LIMIT, ""),
                     "definitions");
    assert_one_error("input 99999999999999999999x2\ndense 1", "16777216 values");
    assert_one_error("input 1x4096x4096\nconv 2\ndense 1", "2x4094x4094");
    assert_one_error("input 1x4x4\nconv 2(padding = 65536, stride = 65536)", "1x131076x131076");
    assert_one_error("input 100000\ndense 100000\ndense 100000\ndense 1", "parameters");
    assert_one_error("input 100000\ndense 1\nbatch 20000", "`batch 10737`");
    assert_contains(read_description((Description){.text = repeated("", "$\n", 500, "")}).errors,
                    "only 100 are shown");
}

// Any damage gives either a network or a located error.
Test(diagnostics, damaged_descriptions) {
    const char *sound = "input { a: number(missing = mean), \"é\": category(-1, \"x\\n\") }\n"
                        "define activation f(x, k = 2) = if(x > 0, x^k, -elu(x / k))\n"
                        "h: dense 4(init = he) f(3)\ndropout 0.1\nbatch_norm\nadd h relu\n"
                        "dense 2 softmax\ntarget { t: category(a, b) }\noptimizer sgd(0.1)\n";
    const char replacements[] = "(){}:,=\"\\\n #-^0x9\xC3\xFF";
    unsigned short seed[3] = {1};
    network_of(sound);
    for (int trial = 0; trial < 2000; trial++) {
        char *text = arena_format(&test_arena, "%s", sound);
        for (int edit = 0; edit <= trial % 4; edit++)
            text[nrand48(seed) % strlen(sound)] = replacements[nrand48(seed) % sizeof replacements];
        Reading reading = read_description((Description){.text = text});
        cr_assert(reading.network ? !reading.errors[0] : !strncmp(reading.errors, "test.nn:", 8),
                  "%s", text);
    }
}
