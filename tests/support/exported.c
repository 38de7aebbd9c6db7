#include "tests/support/exported.h"

#include "runtime/train/random.h"
#include "tests/support/toolchain.h"
#include "tests/support/training.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define WARNINGS " -Wall -Wextra -Wshadow -Wdouble-promotion -Wconversion -Werror"

typedef struct {
    FILE *data, *inputs, *targets;
    Random random;
} Rows;

static Rows open_rows(void) {
    Rows rows = {open_file("data.csv", "w"),
                 open_file("inputs.txt", "w"),
                 open_file("targets.txt", "w"),
                 {3}};
    return rows;
}

static void close_rows(const Rows *rows) {
    cr_assert(fclose(rows->data) == 0 && fclose(rows->inputs) == 0 && fclose(rows->targets) == 0);
}

// From -1 to 1, in steps that floats hold exactly.
static double draw(Rows *rows) { return (double)(random_next(&rows->random) % 257) / 128 - 1; }

void write_table(int count, bool classes) {
    static const char *const islands[] = {"a", "b", "c", "", "atlantis"};
    static const char *const codes[] = {"0", "1", "2", "nan", "7"};
    static const char *const kinds[] = {"ant", "bee", "cat"};
    Rows rows = open_rows();
    fputs("year,mass,island,depth,kind,size\n", rows.data);
    for (int row = 0; row < count; row++) {
        int kind = row % 4 % 3;
        double year = 2000 + 4 * (kind + draw(&rows)), depth = 2 * draw(&rows) - kind;
        double size = 500 + 40 * (depth + draw(&rows));
        const char *mass =
            row % 7 ? arena_format(&test_arena, "%.7f", 30 + 8 * draw(&rows)) : nullptr;
        fprintf(rows.data, "%.7f,%s,%s,%.7f,%s,%.7f\n", year, mass ? mass : "NA", islands[row % 5],
                depth, kinds[kind], size);
        fprintf(rows.inputs, "%.7f %s %s %.7f\n", year, mass ? mass : "nan", codes[row % 5], depth);
        fprintf(rows.targets, "%.7f\n", classes ? kind : size);
    }
    close_rows(&rows);
}

void write_signals(int count, int width, int classes) {
    Rows rows = open_rows();
    for (int row = 0; row < count; row++) {
        int class = classes ? row % classes : 0;
        for (int i = 0; i < width; i++) {
            double value = 5 + 2 * draw(&rows) + (i % 3 == class) + 3 * (2 * i >= width);
            fprintf(rows.data, "%s%.7f", i ? "," : "", value);
            fprintf(rows.inputs, "%.7f\n", value);
        }
        fputs(classes ? arena_format(&test_arena, ",%d\n", class) : "\n", rows.data);
        fprintf(rows.targets, "%d\n", class);
    }
    close_rows(&rows);
}

void train_model(const char *description) {
    write_text("net.nn", description);
    expect_success(TRAIN_NET("--epochs", "1", "-o", "model"));
}

static const char *compiler_line(BuildKind kind) {
    bool needs_avx2 = kind == WITH_AVX2 || kind == WITH_FAST_MATH;
    if (needs_avx2 && !(X86_HAS("avx2") && X86_HAS("fma")))
        cr_skip_test("this CPU lacks avx2");
    if (kind == WITH_AVX512 && X86_HAS("avx512f"))
        return "gcc -O1 -march=native" WARNINGS;
    if (kind == WITH_AVX512 && !file_exists("/usr/include/simde/x86/avx512.h"))
        cr_skip_test("avx512 needs a CPU that has it, or SIMDe");
    return (const char *[]){
        [WITH_TCC] = "tcc -Wall -Werror",
        [WITH_C99] = "gcc -Og -std=c99 -pedantic -U__SSE2__ -U__ARM_NEON" WARNINGS,
        [WITH_GENERIC] = "clang-22 -O0 -std=c99 -pedantic -fsanitize=address" WARNINGS,
        [WITH_AVX2] = "gcc -O1 -std=c99 -pedantic -mavx2 -mfma" WARNINGS,
        [WITH_CPLUSPLUS] = "g++ -Og -x c++ -std=c++11 -pedantic" WARNINGS,
        [WITH_FAST_MATH] = "clang-22 -O2 -ffast-math -mavx2 -mfma" WARNINGS,
        [WITH_NEON] = "aarch64-linux-gnu-gcc -Og -static" WARNINGS,
        [WITH_AVX512] =
            "clang-22 -O0 -Wno-psabi -D__AVX512F__ -isystem '" SOURCE_DIR "/tests/numeric/simde'",
    }[kind];
}

void build_export(BuildKind kind, const char *flags) {
    const char *line = arena_format(
        &test_arena, "%s %s -DHAS_EXPORT -I. '%s/tests/cli/export/driver.c' out/net.c -o %s -lm",
        compiler_line(kind), flags, SOURCE_DIR, kind == WITH_NEON ? "arm" : "driver");
    unlink("arm");
    Outcome outcome = RUN("sh", "-c", line);
    if (outcome.status == 127)
        cr_skip_test("%s", outcome.err);
    expect_success(outcome);
}

char *run_export(const char *job) {
    return (file_exists("arm") ? RUN_OK("qemu-aarch64", "arm", job) : RUN_OK("./driver", job)).out;
}

Numbers numbers_in(const char *text) {
    Numbers numbers = {ARENA_NEW(&test_arena, double, strlen(text) / 2 + 1), 0};
    while (*text) {
        char *end;
        double value = strtod(text, &end);
        if (end > text) {
            numbers.values[numbers.count++] = value;
            text = end;
        } else {
            text += *text == '"' ? strcspn(text + 1, "\"") + 2 : 1;
        }
    }
    return numbers;
}

Numbers predictions(const char *model, bool probabilities) {
    const char *option = probabilities ? "--probabilities" : nullptr;
    return numbers_in(from_line(RUN_OK("bakeprop", "predict", model, "data.csv", option).out, 2));
}

void assert_close(const char *what, Numbers actual, Numbers expected, double share) {
    cr_assert(actual.count == expected.count && actual.count > 0, "%s: %zu numbers, not %zu", what,
              actual.count, expected.count);
    double lowest = INFINITY, highest = -INFINITY;
    for (size_t i = 0; i < expected.count; i++) {
        lowest = fmin(lowest, expected.values[i]);
        highest = fmax(highest, expected.values[i]);
    }
    cr_assert(highest > lowest, "%s: the expected values are all alike", what);
    for (size_t i = 0; i < expected.count; i++) {
        double allowed = share * (highest - lowest) + 8 * FLT_EPSILON * fabs(expected.values[i]);
        cr_assert(fabs(actual.values[i] - expected.values[i]) <= allowed,
                  "%s: number %zu is %.9g, not %.9g", what, i, actual.values[i],
                  expected.values[i]);
    }
}

void assert_predicts(bool probabilities) {
    static const char *const jobs[] = {"predict", "predict_with", "predict_batch"};
    Numbers expected = predictions("model", probabilities);
    for (int i = 0; i < COUNT_OF(jobs); i++)
        assert_close(jobs[i], numbers_in(run_export(jobs[i])), expected, 2e-5);
}
