// Exports of `network net`, built around tests/cli/export/driver.c and compared with the trainer.
#ifndef TESTS_SUPPORT_EXPORTED_H
#define TESTS_SUPPORT_EXPORTED_H

#include "tests/support/sandbox.h"

// The columns of write_table. Its target is the class `kind` or the number `size`.
#define TABLE_INPUTS                                                                               \
    "input {\nyear: number\nmass: number(missing = mean)\n"                                        \
    "island: category(\"a\", \"b\", \"c\", missing = zeros, unknown = zeros)\ndepth: number\n}\n"
#define TARGET_KIND "target {\nkind: category(\"ant\", \"bee\", \"cat\")\n}\n"
#define TARGET_SIZE "target {\nsize: number\n}\n"

// Each writes data.csv, and the same rows for the driver.
void write_table(int count, bool classes);
void write_signals(int count, int width, int classes); // no classes: no target column

// Writes net.nn and trains it for an epoch into `model`.
void train_model(const char *description);
#define EXPORT(...) RUN_OK("bakeprop", "export", "model", "-o", "out", __VA_ARGS__)

typedef enum {
    WITH_TCC,
    WITH_C99,
    WITH_GENERIC,
    WITH_AVX2,
    WITH_CPLUSPLUS,
    WITH_FAST_MATH,
    WITH_NEON,
    WITH_AVX512,
    BUILD_KINDS,
} BuildKind;

// Any warning fails the test. Skips it if this machine cannot build or run that kind.
void build_export(BuildKind kind, const char *flags);
char *run_export(const char *job);

typedef struct {
    double *values;
    size_t count;
} Numbers;

// Every number in the text that is not between quotes.
Numbers numbers_in(const char *text);
// What `bakeprop predict` gives for data.csv.
Numbers predictions(const char *model, bool probabilities);
// The error may be that share of the expected values' spread, beside a float's own rounding.
void assert_close(const char *what, Numbers actual, Numbers expected, double share);
// All three ways to predict agree with `bakeprop predict`.
void assert_predicts(bool probabilities);

#endif
