#include "tests/support/toolchain.h"

static Toolchain neon_toolchain([[maybe_unused]] const char *compiler) {
#ifdef __aarch64__
    return (Toolchain){"neon", compiler, .flags = {"-O2"}};
#else
    return (Toolchain){"neon", "aarch64-linux-gnu-gcc", "qemu-aarch64", {"-Og", "-static"}, true};
#endif
}

static Toolchain avx512_toolchain(const char *compiler) {
    if (X86_HAS("avx512vl"))
        return (Toolchain){"avx512", compiler, .flags = {"-O2", "-march=native"}};
    if (!file_exists("/usr/include/simde/x86/avx512.h"))
        cr_skip_test("avx512 needs a CPU that has it, or SIMDe");
    return (Toolchain){
        "avx512", "clang-22", .emulated = true,
        .flags = {"-O0", "-Wno-psabi", "-isystem", SOURCE_DIR "/tests/numeric/simde"}};
}

static void skip_without(const char *program) {
    if (program && RUN(program, "--version").status != 0)
        cr_skip_test("%s is not installed", program);
}

Toolchain choose_toolchain(int isa, unsigned seed) {
    const char *compiler = (seed + isa) % 2 ? "clang-22" : "gcc";
    Toolchain chain = {isa == 0 ? "scalar" : "generic", compiler, .flags = {"-Og"}};
    if (isa == 2 && !X86_HAS("avx2"))
        cr_skip_test("this CPU lacks avx2");
    if (isa == 2)
        chain = (Toolchain){"avx2", compiler, .flags = {"-O2", "-mavx2", "-mfma"}};
    else if (isa == 3)
        chain = neon_toolchain(compiler);
    else if (isa == 4)
        chain = avx512_toolchain(compiler);
    skip_without(chain.compiler);
    skip_without(chain.emulator);
    return chain;
}

void build_driver(const Toolchain *chain, const char *const *arguments, const char *title) {
    const char *line[32] = {chain->compiler, "-std=c99", "-D_GNU_SOURCE", "-Wall",   "-Wextra",
                            "-Werror",       "-I",       SOURCE_DIR,      "-odriver"};
    int count = 0;
    while (line[count])
        count++;
    while (*arguments)
        line[count++] = *arguments++;
    line[count++] = "-lm";
    for (const char *const *flag = chain->flags; *flag; flag++)
        line[count++] = *flag;
#ifdef __SANITIZE_ADDRESS__
    if (!chain->emulated && strcmp(chain->compiler, "gcc") == 0) {
        line[count++] = "-fsanitize=address,undefined";
        line[count++] = "-fno-sanitize-recover";
        line[count++] = "-O0";
    }
#endif
    Outcome outcome = finish_program(start_program(line));
    cr_assert(outcome.status == 0, "%.3000s\n%s", outcome.err, title);
}

const char *run_driver(const Toolchain *chain, const char *const arguments[3], const char *title) {
    const char *line[] = {chain->emulator, "./driver",   arguments[0],
                          arguments[1],    arguments[2], nullptr};
    Outcome outcome = finish_program(start_program(line + !chain->emulator));
    cr_assert(outcome.status == 0, "status %d: %.3000s\n%s", outcome.status, outcome.err, title);
    return outcome.out;
}
