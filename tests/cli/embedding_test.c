// Each program in examples/embedding builds without a warning, and gives the right answer.
#include "tests/support/exported.h"
#include "tests/support/training.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void enter_embedding(void) {
    sandbox_enter();
    const char *examples = SOURCE_DIR "/examples/.";
    RUN_OK("cp", "-R", examples, ".");
    cr_assert(chdir("embedding") == 0);
    RUN_OK("rm", "-rf", "build");
    unsetenv("MAKEFLAGS");
}

TestSuite(embedding, .init = enter_embedding, .fini = sandbox_leave);

static char *make(const char *target, const char *needed) {
    if (RUN(needed, "--version").status != 0)
        cr_skip_test("%s is not installed", needed);
    unsetenv("CFLAGS");
    Outcome outcome = RUN_OK("timeout", "120", "make", "-s", target);
    cr_assert(strstr(outcome.err, "warning") == nullptr, "%.4000s", outcome.err);
    return outcome.out;
}

Test(embedding, from_c) {
    Numbers minutes = numbers_in(make("c", "cc"));
    write_text("data.csv", "km,vehicle\n4,bike\n4,van\n");
    assert_close("minutes", minutes, predictions("build/deliveries.safetensors", false), 0.01);
}

// From 2 m up at 45 degrees, 60 = v^2 / 2g * (1 + sqrt(1 + 8g / v^2)) gives v = 23.87.
Test(embedding, from_cpp) {
    Numbers speed = numbers_in(make("cpp", "g++"));
    cr_assert(speed.count == 1);
    cr_assert(epsilon_eq(dbl, speed.values[0], 23.87, 0.5));
}

Test(embedding, from_python) {
    Numbers flights = numbers_in(make("python", "python3"));
    write_text("data.csv", "speed,angle,height\n20,30,2\n20,45,2\n20,60,2\n");
    assert_close("flights", flights, predictions("build/projectile.safetensors", false), 1e-4);
}

Test(embedding, on_a_cortex_m4_with_no_heap_and_no_doubles) {
    if (RUN("arm-none-eabi-gcc", "--version").status != 0)
        cr_skip_test("arm-none-eabi-gcc is not installed");
    char *classes = make("cortex-m4", "qemu-system-arm");
    const char *rows = "x,y\n";
    for (int i = -8; i <= 8; i++)
        rows = arena_format(&test_arena, "%s%g,0.125\n", rows, i / 8.0);
    write_text("data.csv", rows);
    char *expected = RUN_OK("bakeprop", "predict", "build/spirals.safetensors", "data.csv").out;
    cr_assert(eq(str, classes, (char *)from_line(expected, 2)));

    // This processor does double arithmetic only by calling __aeabi_dadd, __aeabi_f2d and the like.
    static const char *const barred[] = {"alloc", "sbrk", "__aeabi_d", "2d\n"};
    const char *symbols = RUN_OK("arm-none-eabi-nm", "build/firmware.elf").out;
    assert_contains(symbols, "spirals_classify");
    for (int i = 0; i < COUNT_OF(barred); i++)
        cr_assert(strstr(symbols, barred[i]) == nullptr, "%s", symbols);
}
