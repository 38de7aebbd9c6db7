# make fuzz [FUZZ_SECONDS=60] [FUZZERS='data model'] [FUZZ_SEED=n]
FUZZ_SECONDS ?= 60
FUZZERS ?= $(patsubst tests/fuzz/%_fuzzer.c,%,$(wildcard tests/fuzz/*_fuzzer.c))
FUZZED = $(BUILD)/fuzz
PACKAGES_FOR_fuzz = $(BUILD_PACKAGES) $(CLANG_PACKAGES)

$(BUILD)/%_fuzzer: $(BUILD)/tests/fuzz/%_fuzzer.o $(BUILD)/tests/fuzz/harness.o \
    $(BUILD)/libbakeprop.a
	$(CC) -fopenmp $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBRARIES)

# The planner's searches compare numbers that no input spells out, and tracing those is slow.
ifneq ($(findstring fuzzer-no-link,$(CFLAGS)),)
$(BUILD)/compiler/plan/%.o: override CFLAGS += -fno-sanitize-coverage=trace-cmp
endif

.PHONY: fuzz
fuzz: packages
	@$(MAKE) $(PARALLEL) --silent all
	@$(MAKE) $(PARALLEL) --silent WERROR=-Werror BUILD=$(FUZZED) CC=clang-22 \
	    CFLAGS='$(SANITIZER_FLAGS) -fsanitize=fuzzer-no-link -Wno-pass-failed' \
	    $(FUZZERS:%=$(FUZZED)/%_fuzzer)
	@sh tests/fuzz/seed.sh $(BUILD)/bakeprop $(FUZZED)/corpus
	@for name in $(FUZZERS); do \
	    echo "Fuzzing $$name for $(FUZZ_SECONDS) s"; \
	    $(FUZZED)/$${name}_fuzzer $(FUZZED)/corpus/$$name -max_total_time=$(FUZZ_SECONDS) \
	        $(FUZZ_SEED:%=-seed=%) -max_len=4096 -timeout=20 -close_fd_mask=3 -verbosity=0 \
	        -print_funcs=0 -print_final_stats=1 -artifact_prefix=$(FUZZED)/$$name- || exit; \
	done
