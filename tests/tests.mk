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
