FASHION = /usr/share/datasets/fashion-mnist
PACKAGES_FOR_demo = $(BUILD_PACKAGES)
PACKAGES_FOR_fashion = $(BUILD_PACKAGES) dataset-fashion-mnist

.PHONY: demo fashion

demo: packages
	@$(MAKE) $(PARALLEL) --silent all
	$(BUILD)/bakeprop train examples/spirals.nn examples/spirals.csv -o $(BUILD)/spirals.safetensors
	$(BUILD)/bakeprop eval $(BUILD)/spirals.safetensors examples/spirals.csv

fashion: packages
	@$(MAKE) $(PARALLEL) --silent all
	$(BUILD)/bakeprop train examples/fashion.nn $(FASHION)/train-images-idx3-ubyte.gz \
	    --labels $(FASHION)/train-labels-idx1-ubyte.gz -o $(BUILD)/fashion.safetensors
	$(BUILD)/bakeprop eval $(BUILD)/fashion.safetensors $(FASHION)/t10k-images-idx3-ubyte.gz \
	    --labels $(FASHION)/t10k-labels-idx1-ubyte.gz
