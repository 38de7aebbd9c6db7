#include "compiler/plan/isa.h"

#include <string.h>

#define KIB 1024

const Isa isas[ISA_COUNT] = {
    [ISA_AVX512] = {"avx512", 16, 32, true, false, 48 * KIB, 1024 * KIB, "SIMD_AVX512",
                    "-mavx512f -mfma", "__builtin_cpu_supports(\"avx512f\")",
                    "defined(__GNUC__) && defined(__AVX512F__)"},
    [ISA_AVX2] = {"avx2", 8, 16, true, false, 32 * KIB, 512 * KIB, "SIMD_AVX2", "-mavx2 -mfma",
                  "__builtin_cpu_supports(\"avx2\") && __builtin_cpu_supports(\"fma\")",
                  "defined(__GNUC__) && defined(__AVX2__) && defined(__FMA__)"},
    [ISA_NEON] = {"neon", 4, 32, true, false, 64 * KIB, 1024 * KIB, "SIMD_NEON", "", "true",
                  "defined(__GNUC__) && defined(__aarch64__) && defined(__ARM_NEON)"},
    [ISA_GENERIC] = {"generic", 4, 16, false, false, 32 * KIB, 512 * KIB, "SIMD_GENERIC", "",
                     "true",
                     "defined(__GNUC__) && (defined(__SSE2__) || defined(__wasm_simd128__))"},
    [ISA_SCALAR] = {"scalar", 1, 16, false, false, 32 * KIB, 512 * KIB, "SIMD_SCALAR", "", "true",
                    "1"},
};

static const Isa *native_isa(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f"))
        return &isas[ISA_AVX512];
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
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
    return NULL;
}

const Isa *isa_with_bf16(Arena *arena, const Isa *isa) {
    if (isa != &isas[ISA_AVX512])
        return isa;
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f") && !__builtin_cpu_supports("avx512bf16"))
        return isa;
#endif
    Isa *extended = arena_copy(arena, isa, 1, sizeof *isa);
    extended->has_bf16 = true;
    extended->macro = "SIMD_AVX512_BF16";
    extended->flags = "-mavx512f -mfma -mavx512bf16";
    extended->cpu_test = "__builtin_cpu_supports(\"avx512bf16\")";
    return extended;
}
