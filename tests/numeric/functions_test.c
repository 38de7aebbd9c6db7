// The errors that runtime/simd/functions.h states, across the whole range of floats.
// FUNCTION_STRIDE=1 tries every float.
#include "tests/support/toolchain.h"

#include <stdlib.h>

SANDBOXED_SUITE(functions);

static void check_errors(int isa, const char *macro, int lanes) {
    static const struct {
        const char *name;
        double bound;
    } stated[] = {{"exp", 3e-7},      {"log", 3e-7},  {"log1p", 4e-7}, {"tanh", 5e-7},
                  {"erf", 6e-7},      {"sin", 3e-7},  {"cos", 3e-7},   {"sigmoid", 4e-7},
                  {"softplus", 4e-7}, {"power", 4e-7}};
    Toolchain chain = choose_toolchain(isa, 0);
    build_driver(&chain,
                 (const char *[]){macro, (SOURCE_DIR "/tests/numeric/driver/functions.c"), nullptr},
                 macro);
    const char *stride = getenv("FUNCTION_STRIDE");
    if (!stride || chain.emulated)
        stride = chain.emulated ? "100003" : "4099";
    const char *errors = run_driver(&chain, (const char *[3]){stride}, macro);
    cr_assert(eq(dbl, json_field(errors, "lanes"), lanes));
    for (int i = 0; i < COUNT_OF(stated); i++)
        cr_expect(le(dbl, json_field(errors, stated[i].name), stated[i].bound), "%s", errors);
}

Test(functions, scalar) { check_errors(0, "-DSIMD_SCALAR", 1); }
Test(functions, generic) { check_errors(1, "-DSIMD_GENERIC", 4); }
Test(functions, avx2) { check_errors(2, "-DSIMD_AVX2", 8); }
Test(functions, neon) { check_errors(3, "-DSIMD_NEON", 4); }
Test(functions, avx512) { check_errors(4, "-DSIMD_AVX512", 16); }
