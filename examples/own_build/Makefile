# Trains again and exports again whenever the description or its data changes.
BAKEPROP ?= bakeprop
CFLAGS ?= -O2

which_arm: main.c generated/spirals.c
	$(CC) $(CFLAGS) -Igenerated -o $@ $^ -lm

generated/%.c generated/%.h: %.safetensors
	$(BAKEPROP) export $< -o generated

spirals.safetensors: ../spirals.nn ../spirals.csv
	$(BAKEPROP) train $^ -o $@
