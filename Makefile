# `make` builds build/bakeprop and installs nothing. docs/development.md lists the other targets.
BUILD ?= build
CFLAGS ?= -O2 -g
PROJECT_FLAGS = -std=c23 -D_GNU_SOURCE -Wall -Wextra $(WERROR) -fopenmp -I. -I$(BUILD)
LIBRARIES = -lcsv -ljansson -lutf8proc -lz -lm -ldl
BUILD_PACKAGES = gcc libc6-dev bison flex libcsv-dev libjansson-dev libutf8proc-dev zlib1g-dev

# For a $(MAKE) inside a recipe: every core, unless the user has said how many.
PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

files_under = $(sort $(shell find $(1) -type f -name '$(2)'))
objects_of = $(patsubst %.c,$(BUILD)/%.o,$(1))

RUNTIME_FILES := $(call files_under,runtime,*)
LIBRARY_SOURCES := $(filter-out %/main.c,$(call files_under,compiler runtime,*.c))
GRAMMAR_SOURCES := $(BUILD)/grammar/parser.c $(BUILD)/grammar/lexer.c
GENERATED_SOURCES := $(GRAMMAR_SOURCES) $(BUILD)/embedded_files.c
LIBRARY_OBJECTS := $(call objects_of,$(LIBRARY_SOURCES)) $(GENERATED_SOURCES:.c=.o)

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/bakeprop

$(BUILD)/bakeprop: $(BUILD)/compiler/main.o $(BUILD)/libbakeprop.a
	$(CC) -fopenmp $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/libbakeprop.a: $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/%.o: %.c | $(GRAMMAR_SOURCES)
	@mkdir -p $(@D)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/%.o: $(BUILD)/%.c | $(GRAMMAR_SOURCES)
	$(CC) $(PROJECT_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/grammar/parser.c: grammar/parser.y | $(BUILD)/tools-found
	@mkdir -p $(@D)
	bison -Wall $(WERROR) --header=$(@:.c=.h) -o $@ $<

$(BUILD)/grammar/lexer.c: grammar/lexer.l | $(BUILD)/tools-found
	@mkdir -p $(@D)
	flex --header-file=$(@:.c=.h) -o $@ $<

$(BUILD)/embedded_files.c: compiler/embed.sh grammar/prelude.nn $(wildcard compiler/export/parts/*) $(RUNTIME_FILES)
	@mkdir -p $(@D)
	@sh $^ > $@

$(BUILD)/embedded_files.o: PROJECT_FLAGS += --embed-dir=.

clean:
	rm -rf $(BUILD)

include examples/examples.mk
include tests/tests.mk
include tests/peers.mk
include tests/fuzz/fuzz.mk
include tests/lint/lint.mk
include compiler/packaging/install.mk
include compiler/packaging/prerequisites.mk
-include $(wildcard $(LIBRARY_OBJECTS:.o=.d) $(BUILD)/compiler/main.d $(BUILD)/tests/*/*.d)
