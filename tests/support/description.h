// Descriptions read in the test's own process.
#ifndef TESTS_SUPPORT_DESCRIPTION_H
#define TESTS_SUPPORT_DESCRIPTION_H

#include "compiler/front/front.h"
#include "tests/support/sandbox.h"

typedef struct {
    Network *network;
    const char *errors;
} Reading;

Reading read_description(Description description);

// The text must be sound, or must get exactly one error, which holds `part`.
Network *network_of(const char *text);
void assert_one_error(const char *text, const char *part);

#endif
