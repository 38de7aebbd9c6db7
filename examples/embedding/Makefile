# Each target trains a network from the folder above, exports it into build/, and calls it.
BAKEPROP ?= bakeprop
CFLAGS ?= -O2 -Wall -Wextra
CXXFLAGS ?= -O2 -Wall -Wextra
CORTEX_M4 = -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16

.PHONY: c cpp python cortex-m4 clean
.SECONDARY:

c: build/promise
	build/promise

cpp: build/aim
	build/aim

python: build/libprojectile.so
	python3 throw.py $<

cortex-m4: build/firmware.elf
	qemu-system-arm -machine mps2-an386 -display none -monitor none -serial stdio -no-reboot \
	    -kernel $<

build/%.safetensors: ../%.nn ../%.csv
	@mkdir -p build
	$(BAKEPROP) train $^ -o $@

build/projectile.c: EXPORT_FLAGS = --gradient
build/%.c: build/%.safetensors
	$(BAKEPROP) export $< -o build $(EXPORT_FLAGS)

build/promise: promise.c build/deliveries.c
	$(CC) $(CFLAGS) -Ibuild -o $@ $^ -lm

build/aim: aim.cpp build/projectile.c
	$(CXX) $(CXXFLAGS) -Ibuild -o $@ -x c++ $^

build/libprojectile.so: build/projectile.c
	$(CC) $(CFLAGS) -shared -fPIC -o $@ $^ -lm

build/firmware.elf: firmware.c build/spirals.c firmware.ld
	arm-none-eabi-gcc $(CORTEX_M4) -O2 -std=c99 -Wall -Wextra -Wdouble-promotion -nostartfiles \
	    -T firmware.ld -Ibuild -o $@ $(filter %.c,$^) -lm

clean:
	rm -rf build
