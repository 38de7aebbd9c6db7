# Everything that needs Python: parity with PyTorch, the benchmarks, and their own lint.
PEERS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/bakeprop-peers
PEER_PACKAGES = python pytorch-cpu jax 'jaxlib=*=cpu*' optax scikit-learn pandas safetensors \
    onnx onnxruntime onnxruntime-cpp
PYTHON_LINTERS ?= $(if $(wildcard $(PEERS)/bin/mypy),$(PEERS),$(PEERS)-linters)
PEER_PYTHON = BAKEPROP='$(abspath $(BUILD))/bakeprop' '$(PEERS)/bin/python'

# $(call conda_environment,FOLDER,PACKAGES)
define conda_environment
@conda=$$(command -v micromamba || command -v mamba || command -v conda) || \
    { echo 'This needs micromamba, mamba or conda.' >&2; exit 1; }; \
echo "Installing from conda-forge into $(1): $(2)"; \
"$$conda" create --yes --quiet --prefix '$(1)' --override-channels --channel conda-forge $(2)
endef

.PHONY: parity bench lint-python

$(PEERS)/bin/python:
	$(call conda_environment,$(PEERS),$(PEER_PACKAGES))

$(PEERS)-linters/bin/mypy:
	$(call conda_environment,$(PEERS)-linters,ruff mypy)

# make parity [SEED=first] [COUNT=networks]
parity: $(BUILD)/bakeprop | $(PEERS)/bin/python
	@$(PEER_PYTHON) -m tests.parity.parity $(SEED:%=--seed %) $(COUNT:%=--count %)

# make bench [SECTIONS='workloads cores'] [ONLY='tiny mnist'] [ALONE=1] [SEED=n]
# ALONE=1 times only bakeprop, beside the peers' figures from the last full run.
bench: $(BUILD)/bakeprop | $(PEERS)/bin/python
	@$(PEER_PYTHON) -m tests.bench.bench $(SECTIONS) --folder '$(BUILD)/bench' \
	    $(ONLY:%=--only %) $(SEED:%=--seed %) $(if $(ALONE),--alone)

lint-python: | $(PYTHON_LINTERS)/bin/mypy
	'$(PYTHON_LINTERS)/bin/ruff' check --line-length 100 --select E,F,W,I,B,UP,SIM,ANN tests examples
	'$(PYTHON_LINTERS)/bin/ruff' format --line-length 100 --check tests examples
	'$(PYTHON_LINTERS)/bin/mypy' --disallow-untyped-defs --no-site-packages \
	    --ignore-missing-imports --explicit-package-bases tests/parity tests/bench examples/embedding
