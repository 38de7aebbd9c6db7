# Each tests/KIND/NAME_test.c is a Criterion program, $(BUILD)/tests/KIND/NAME_test.
TEST_SOURCES := $(wildcard tests/*/*_test.c)
TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/%)
TEST_SUPPORT := $(call objects_of,$(wildcard tests/support/*.c))
TEST_FLAGS = -DSOURCE_DIR='"$(CURDIR)"' -DBUILD_DIR='"$(abspath $(BUILD))"'

$(BUILD)/tests/%.o: PROJECT_FLAGS += $(TEST_FLAGS)

$(BUILD)/tests/libsupport.a: $(TEST_SUPPORT)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/tests/%_test: $(BUILD)/tests/%_test.o $(BUILD)/tests/libsupport.a $(BUILD)/libbakeprop.a
	$(CC) -fopenmp $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcriterion $(LIBRARIES)

CLANG_PACKAGES = clang-22 libclang-rt-22-dev libomp-22-dev
PACKAGES_FOR_test = $(BUILD_PACKAGES) libcriterion-dev $(CLANG_PACKAGES) g++ tcc \
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user libsimde-dev gcc-arm-none-eabi \
    libnewlib-arm-none-eabi qemu-system-arm libopenmpi-dev openmpi-bin chromium python3 \
    bsdutils util-linux cmake dpkg-dev groff-base vim
PACKAGES_FOR_golden = $(BUILD_PACKAGES) libcriterion-dev
PACKAGES_FOR_bench = $(BUILD_PACKAGES) g++ $(CLANG_PACKAGES) libeigen3-dev dataset-fashion-mnist time
PACKAGES_FOR_parity = $(BUILD_PACKAGES)

# These spend their time in generated code and other programs, where our sanitizers see nothing.
UNSANITIZED_TESTS = %/network_test %/functions_test %/examples_test %/mpi_test %/install_test \
    %/embedding_test
SANITIZED = $(BUILD)/sanitized
SANITIZED_PROGRAMS = $(filter-out $(UNSANITIZED_TESTS),$(TEST_SOURCES:%.c=$(SANITIZED)/%))
SANITIZER_FLAGS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
GOLDEN_PROGRAMS = $(patsubst %.c,$(BUILD)/%,$(shell grep -l assert_golden $(TEST_SOURCES)))

.PHONY: test golden

# The programs run from here, not from the inner make, whose CFLAGS would reach generated code.
test: packages
	@$(MAKE) $(PARALLEL) --silent WERROR=-Werror all $(TEST_PROGRAMS)
	@sh tests/run.sh $(TEST_PROGRAMS)
	@$(MAKE) $(PARALLEL) --silent WERROR=-Werror BUILD=$(SANITIZED) CFLAGS='$(SANITIZER_FLAGS)' \
	    all $(SANITIZED_PROGRAMS)
	@mkdir -p $(BUILD)/cache && rm -rf $(SANITIZED)/cache && ln -s ../cache $(SANITIZED)/cache
	@sh tests/run.sh $(SANITIZED_PROGRAMS)

golden: packages
	@$(MAKE) $(PARALLEL) --silent all $(GOLDEN_PROGRAMS)
	@REFRESH_GOLDEN=1 sh tests/run.sh $(GOLDEN_PROGRAMS)
