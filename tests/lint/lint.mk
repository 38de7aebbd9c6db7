PACKAGES_FOR_lint = $(PACKAGES_FOR_test) clang-format-22 clang-tidy-22 shellcheck libeigen3-dev

CODE_FOLDERS = compiler runtime examples tests
FORMATTED = $(foreach kind,*.c *.h *.cpp,$(call files_under,$(CODE_FOLDERS),$(kind)))
# Headers are tidied through the files that include them, and compiler/export/parts through an export.
EXPORTED = $(patsubst %,$(BUILD)/lint/%.c,spirals projectile deliveries)
TIDIED = $(filter %.c,$(FORMATTED)) $(firstword $(EXPORTED))
TIDY = clang-tidy-22 --quiet --config-file=.clang-tidy
TIDY_FLAGS = $(PROJECT_FLAGS) $(TEST_FLAGS) -I$(BUILD)/lint -fno-caret-diagnostics

# The vector headers compile only for one instruction set at a time.
SIMD_SETS = SCALAR GENERIC $(if $(filter x86_64,$(shell uname -m)),AVX2 AVX512 AVX512_BF16,NEON)
SIMD_FLAGS_AVX2 = -mavx2 -mfma
SIMD_FLAGS_AVX512 = -mavx512f -mfma
SIMD_FLAGS_AVX512_BF16 = $(SIMD_FLAGS_AVX512) -mavx512bf16

.PHONY: lint lint-format lint-shell

lint: packages
	@$(MAKE) $(PARALLEL) --silent --keep-going --output-sync lint-format lint-shell lint-python \
	    $(TIDIED:%=tidy/%) $(SIMD_SETS:%=tidy-simd/%)

lint-format:
	clang-format-22 --dry-run --Werror $(FORMATTED)

lint-shell:
	shellcheck .ci/run $(call files_under,$(CODE_FOLDERS),*.sh)
	shellcheck --shell=bash compiler/packaging/completion.bash

$(EXPORTED): $(BUILD)/lint/%.c: $(BUILD)/bakeprop
	@mkdir -p $(@D)
	$< train examples/$*.nn examples/$*.csv --epochs 1 -o $(@D)/$*.safetensors
	$< export $(@D)/$*.safetensors --gradient --trainable -o $(@D)

$(addprefix tidy/,$(filter examples/%,$(TIDIED))): $(EXPORTED)

# An export pastes in whole headers, need not call all that they define, and casts its input to float
# whether or not it is a double.
tidy/$(BUILD)/%: TIDY_FLAGS += -Wno-unused-function
tidy/$(BUILD)/%: TIDY += --checks=-readability-redundant-casting

# The driver takes its sizes from a job file that its own test has written.
tidy/tests/numeric/driver/driver.c: TIDY += \
    --checks='-clang-analyzer-optin.taint.*,-clang-analyzer-security.ArrayBound'

# Firmware reaches its registers by their addresses.
tidy/examples/embedding/firmware.c: TIDY += \
    --checks=-performance-no-int-to-ptr,-clang-analyzer-core.FixedAddressDereference

tidy/%: % | $(GRAMMAR_SOURCES)
	$(TIDY) $< -- $(TIDY_FLAGS)

tidy-simd/%:
	$(TIDY) tests/lint/simd.c -- $(TIDY_FLAGS) -DSIMD_$* $(SIMD_FLAGS_$*)
