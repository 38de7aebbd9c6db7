// A failure as a value. A function that can fail takes an Error last and returns false or null.
#ifndef RUNTIME_SUPPORT_ERROR_H
#define RUNTIME_SUPPORT_ERROR_H

#include "runtime/support/memory.h"

typedef struct {
    char place[4352];   // "data.csv:12", or empty
    char message[2048]; // empty if the failure has been reported already, as diagnostics are
    char hint[1024];    // what to do about it, or empty
    bool wrong_usage;   // exit status 2 instead of 1
} Error;

// Each returns false, so that `return fail(error, ...)` reads as one thought.
[[gnu::format(printf, 2, 3)]] bool fail(Error *error, const char *format, ...);
[[gnu::format(printf, 4, 5)]] bool fail_at(Error *error, const char *path, size_t line,
                                           const char *format, ...); // line 0: the file as a whole
[[gnu::format(printf, 2, 3)]] bool fail_usage(Error *error, const char *format, ...);
[[gnu::format(printf, 2, 3)]] bool with_hint(Error *error, const char *format, ...);

// Prints it on standard error, and returns the exit status.
int error_report(const Error *error);

#endif
