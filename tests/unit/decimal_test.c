#include "runtime/score/decimal.h"

#include "runtime/model/finite.h"
#include "runtime/train/random.h"
#include "tests/support/sandbox.h"

#include <stdio.h>
#include <stdlib.h>

Test(decimal, prints_familiar_numbers_plainly) {
    const char *const texts[] = {"0",        "0.3",    "-0.7",          "1",
                                 "120000",   "0.0001", "1.5e-05",       "1e+20",
                                 "16777216", "1e-45",  "3.4028235e+38", "-12.25"};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        char text[DECIMAL_BYTES];
        cr_assert(decimal_of_float(text, strtof(texts[i], nullptr)) == (int)strlen(texts[i]), "%s",
                  text);
        cr_assert(strcmp(text, texts[i]) == 0, "%s for %s", text, texts[i]);
    }
}

Test(decimal, any_float_reads_back_exactly) {
    Random random = {1};
    for (int i = 0; i < 200000; i++) {
        uint32_t bits = (uint32_t)random_next(&random);
        float value;
        memcpy(&value, &bits, sizeof value);
        char text[DECIMAL_BYTES];
        if (!is_finite(value))
            continue;
        decimal_of_float(text, value);
        if (strtof(text, nullptr) != value || (float)strtod(text, nullptr) != value)
            cr_fatal("%a was printed as %s", value, text);
    }
}

Test(decimal, keeps_the_digits_that_the_tolerance_asks_for) {
    char text[DECIMAL_BYTES];
    decimal_near(text, 1700000000.1234567, 0.0004);
    cr_assert(strcmp(text, "1700000000.1235") == 0, "%s", text);
    decimal_near(text, 99.9999999, 1e-5);
    cr_assert(strcmp(text, "100") == 0, "%s", text);
}
