#include "compiler/plan/isa.h"

#include <string.h>

constexpr int KIB = 1024;

// Without -mavx512vl, Clang has only 16 registers for a vector whose first lane it reads.
const Isa isas[ISA_COUNT] = {
    [ISA_AVX512] = {"avx512", .lanes = 16, .registers = 32, .has_fma = true, .has_masks = true,
                    .l1_bytes = 48 * KIB, .l2_bytes = 1024 * KIB, .macro = "SIMD_AVX512",
                    .flags = "-mavx512vl -mfma -mbmi",
                    .cpu_test = "__builtin_cpu_supports(\"avx512vl\")",
                    .available = "defined(__GNUC__) && defined(__AVX512F__)"},
    [ISA_AVX2] = {"avx2", .lanes = 8, .registers = 16, .has_fma = true, .has_masks = true,
                  .l1_bytes = 32 * KIB, .l2_bytes = 512 * KIB, .macro = "SIMD_AVX2",
                  .flags = "-mavx2 -mfma -mbmi",
                  .cpu_test = "__builtin_cpu_supports(\"avx2\") && __builtin_cpu_supports(\"fma\") "
                              "&& __builtin_cpu_supports(\"bmi\")",
                  .available = "defined(__GNUC__) && defined(__AVX2__) && defined(__FMA__)"},
    [ISA_NEON] = {"neon", .lanes = 4, .registers = 32, .has_fma = true, .l1_bytes = 64 * KIB,
                  .l2_bytes = 1024 * KIB, .macro = "SIMD_NEON", .flags = "", .cpu_test = "true",
                  .available = "defined(__GNUC__) && defined(__aarch64__) && defined(__ARM_NEON)"},
    [ISA_GENERIC] = {"generic", .lanes = 4, .registers = 16, .l1_bytes = 32 * KIB,
                     .l2_bytes = 512 * KIB, .macro = "SIMD_GENERIC", .flags = "",
                     .cpu_test = "true",
                     .available =
                         "defined(__GNUC__) && (defined(__SSE2__) || defined(__wasm_simd128__))"},
    [ISA_SCALAR] = {"scalar", .lanes = 1, .registers = 16, .l1_bytes = 32 * KIB,
                    .l2_bytes = 512 * KIB, .macro = "SIMD_SCALAR", .flags = "", .cpu_test = "true",
                    .available = "1"},
};

static const Isa *native_isa(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512vl"))
        return &isas[ISA_AVX512];
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi"))
        return &isas[ISA_AVX2];
#elif defined(__aarch64__)
    return &isas[ISA_NEON];
#endif
    return &isas[ISA_GENERIC];
}

const Isa *isa_named(const char *name, Error *error) {
    if (!name || strcmp(name, "native") == 0)
        return native_isa();
    for (int i = 0; i < ISA_COUNT; i++)
        if (strcmp(name, isas[i].name) == 0)
            return &isas[i];
    fail_usage(error, "there is no instruction set `%s`", name);
    with_hint(error, "--isa takes native, avx512, avx2, neon, generic or scalar");
    return nullptr;
}

const Isa *isa_with_bf16(Arena *arena, const Isa *isa) {
    if (isa != &isas[ISA_AVX512])
        return isa;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512vl") && !__builtin_cpu_supports("avx512bf16"))
        return isa;
#endif
    Isa *extended = arena_copy(arena, isa, 1, sizeof *isa);
    extended->has_bf16 = true;
    extended->macro = "SIMD_AVX512_BF16";
    extended->flags = "-mavx512vl -mfma -mbmi -mavx512bf16";
    extended->cpu_test = "__builtin_cpu_supports(\"avx512bf16\")";
    return extended;
}
