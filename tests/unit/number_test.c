#include "runtime/data/number.h"
#include "tests/support/sandbox.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void assert_like_strtod(const char *text) {
    double ours = NAN, theirs = strtod(text, nullptr);
    if (!parse_number(text, '.', &ours) || ours != theirs || signbit(ours) != signbit(theirs))
        cr_fatal("%s gave %a, not %a", text, ours, theirs);
}

Test(number, random_decimals_round_as_strtod_does) {
    unsigned short seed[3] = {1, 2, 3};
    char text[64];
    for (int i = 0; i < 200000; i++) {
        double value = (erand48(seed) - 0.5) * pow(10, (double)(nrand48(seed) % 60) - 30);
        snprintf(text, sizeof text, i % 2 ? "%.*g" : "%.*e", (int)(nrand48(seed) % 22), value);
        assert_like_strtod(text);
    }
}

Test(number, decimals_next_to_a_tie_round_as_strtod_does) {
    unsigned short seed[3] = {4, 5, 6};
    char text[64];
    for (int i = 0; i < 100000; i++) {
        double low = 1 + erand48(seed) * 1000;
        snprintf(text, sizeof text, "%.19Lg", ((long double)low + nextafter(low, INFINITY)) / 2);
        assert_like_strtod(text);
    }
}

Test(number, edges) {
    const char *texts[] = {"-0",
                           "+1",
                           ".5",
                           "5.",
                           "9007199254740993",
                           "1e-400",
                           "1E400",
                           "4e-324",
                           "0.000000000000000000000000123",
                           "18446744073709551616",
                           "1e99999999999999999999"};
    for (int i = 0; i < COUNT_OF(texts); i++)
        assert_like_strtod(texts[i]);
}

Test(number, text_is_no_number) {
    const char *texts[] = {"", "-", ".", "1e", "1e+", "0x10", "inf", "nan", "1,5", "1 2", "--1"};
    double value = 0;
    for (int i = 0; i < COUNT_OF(texts); i++)
        cr_assert(not(parse_number(texts[i], '.', &value)), "%s", texts[i]);
    cr_assert(parse_number("−1,5", ',', &value));
    cr_assert(eq(dbl, value, -1.5));
}
