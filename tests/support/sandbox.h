// A scratch folder for each test, and programs run inside it.
#ifndef TESTS_SUPPORT_SANDBOX_H
#define TESTS_SUPPORT_SANDBOX_H

#include "runtime/support/memory.h"

#include <criterion/criterion.h>
#include <criterion/new/assert.h>
#include <stdio.h>
#include <string.h>
#include <sys/types.h>

// A suite whose tests each start in an empty working directory, with this build's bakeprop first
// on PATH. SOURCE_DIR and BUILD_DIR are absolute paths that the Makefile defines.
#define SANDBOXED_SUITE(name) TestSuite(name, .init = sandbox_enter, .fini = sandbox_leave)
void sandbox_enter(void);
void sandbox_leave(void);

extern Arena test_arena; // lasts for the test

FILE *open_file(const char *path, const char *mode); // or the test fails
void write_bytes(const char *path, const void *bytes, size_t length);
void write_text(const char *path, const char *text);
char *read_bytes(const char *path, size_t *length);
char *read_text(const char *path);
bool file_exists(const char *path);
bool files_are_equal(const char *a, const char *b);

typedef struct {
    int status; // 128 + the signal, if one ended it
    char *out, *err;
} Outcome;

// No shell is involved. Standard input is empty.
pid_t start_program(const char *const *arguments);
Outcome finish_program(pid_t process);
Outcome expect_success(Outcome outcome);
#define START(...) start_program((const char *[]){__VA_ARGS__, nullptr})
#define RUN(...) finish_program(START(__VA_ARGS__))
#define RUN_OK(...) expect_success(RUN(__VA_ARGS__))

void assert_contains(const char *text, const char *part);
// Exit status 1, with `part` on standard error.
void assert_refused(Outcome outcome, const char *part);
// The number under `key` in a JSON object, as `eval --json` and --log write them.
double json_field(const char *object, const char *key);
// Compares with a file under tests/golden, or rewrites that file under `make golden`.
void assert_golden(const char *name, const char *actual);

#endif
