# The everyday commands. Each installs what it needs; docs/building.md has the details.
VENV ?= .venv
TOOLCHAIN ?= build/envs/toolchain
S3_ENV ?= build/envs/s3
DALI_ENV ?= build/envs/dali
TORCH_ENV ?= build/envs/torch
OTHERS_ENV ?= build/envs/others

export VENV TOOLCHAIN ARCHITECTURES CMAKE_ARGS
export PYTHONPATH := $(CURDIR)/python

BIN = $(VENV)/bin
TESTING = scripts/with-gpu-or-emulator build/test
C_FILES = $(shell find include src python plugins examples bench tests -regex '.*\.\(c\|h\|cu\|cuh\|cpp\)')

.PHONY: help demo build test fuzz faults sanitize tensorflow compare bench soak test-large lint format stubs promises docs check-all wheel sdist stage clean
.NOTPARALLEL:

help:
	@sed -n 's/^\([a-z-]*\):.*## /make \1\t/p' Makefile | expand -t 17

demo: ## Run the image training pipeline, on DATA=folder or on generated images
	@scripts/setup
	@scripts/build build/test python_package
	$(BIN)/headrace demo $(if $(DATA),--data "$(DATA)")

build: ## Build the library, the Python extension, the examples and the tests
	@scripts/setup test
	@scripts/build build/test

test: build ## Run the C and Python tests
	@if command -v micromamba > /dev/null; then scripts/conda-env $(S3_ENV) tests/python/environment.yml; fi
	$(TESTING) $(BIN)/ctest --test-dir build/test --output-on-failure --no-tests=error
	PATH="$$PATH:$(abspath $(S3_ENV))/bin" $(TESTING) $(BIN)/python -m pytest -n auto -rs tests/python tests/promises
	$(BIN)/python -m pytest -rs tests/faults
	PYTHONPATH=$$PYTHONPATH:tests $(BIN)/python -m fuzz build/test

fuzz: ## Fuzz the parsers and the operators, or some TARGETS, each for SECONDS=600
	@scripts/setup test fuzz
	@scripts/build build/test python_package
	scripts/fuzz $(or $(SECONDS),600) $(TARGETS)

faults: build ## Fail each allocation, thread start, read, write and CUDA call in turn
	HEADRACE_FAULTS=$(or $(FAULTS),scenarios) $(BIN)/python -m pytest -n auto -rs tests/faults

sanitize: build ## Run the C tests under AddressSanitizer, UBSan and ThreadSanitizer
	scripts/sanitize

tensorflow: build ## Test the one built plugin in the oldest and the newest TensorFlow
	scripts/test-tensorflow oldest newest

compare: build $(OTHERS_ENV)/requirements.txt ## Test against DALI and with the frameworks
	@CONDA_OVERRIDE_CUDA=13.0 scripts/conda-env $(DALI_ENV) tests/dali/environment.yml
	@scripts/conda-env $(TORCH_ENV) tests/frameworks/environment.yml
	status=0; \
	$(TESTING) $(DALI_ENV)/bin/python -m pytest -rs tests/dali || status=1; \
	$(TESTING) $(TORCH_ENV)/bin/python -m pytest -rs tests/frameworks || status=1; \
	$(TESTING) $(OTHERS_ENV)/bin/python -m pytest -rs tests/other_frameworks || status=1; \
	exit $$status

# conda-forge has no PaddlePaddle. CLU comes without Flax, which its iterators do not need.
$(OTHERS_ENV)/requirements.txt: tests/other_frameworks/requirements.txt | build
	$(BIN)/python -m venv $(OTHERS_ENV)
	$(OTHERS_ENV)/bin/pip install --quiet --no-compile -r $<
	$(OTHERS_ENV)/bin/pip install --quiet --no-compile --no-deps clu
	cp $< $@

bench: build ## Time Headrace, DALI and PyTorch's DataLoader on DATA=folder
	$(if $(DATA),,$(error Name a folder of JPEG files: make bench DATA=folder))
	@CONDA_OVERRIDE_CUDA=13.0 scripts/conda-env $(DALI_ENV) tests/dali/environment.yml
	@scripts/conda-env $(TORCH_ENV) tests/frameworks/environment.yml
	$(TORCH_ENV)/bin/python -m bench --data "$(DATA)" --dali $(DALI_ENV)/bin/python

soak: build ## Check that nothing grows in long runs on the CPU, and time the refusals at the limits
	$(BIN)/python -m bench.refusals
	$(BIN)/python -m bench.soak

test-large: build ## Test operators on samples of over 2^31 values; needs 16 GB of memory
	$(BIN)/python -m pytest -rs tests/large

lint: ## Check format, layers and types, and run the linters
	@scripts/setup lint
	@scripts/build build/test python_package
	@scripts/lint $(C_FILES)

format: ## Format all code in place
	@scripts/setup lint
	@$(BIN)/clang-format -i $(C_FILES)
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format

stubs: ## Write the type stubs of fn from the operators' descriptors
	@scripts/setup
	@scripts/build build/test python_package
	$(BIN)/python scripts/manual/write_stubs.py

promises: ## Record additions to the public interfaces, and store files of new formats
	@scripts/setup test
	@scripts/build build/test python_package
	PYTHONPATH=$$PYTHONPATH:tests $(BIN)/python -m promises.interfaces
	PYTHONPATH=$$PYTHONPATH:tests $(BIN)/python -m promises.stored_files

docs: ## Build the manual in build/manual; test its snippets and the type stubs
	@scripts/setup test docs
	@scripts/build build/test python_package
	NO_MKDOCS_2_WARNING=1 $(BIN)/python -m mkdocs build
	$(BIN)/python -m pytest -rs tests/manual

check-all: build ## Test with sanitizers and on other processors, and try each way to install
	scripts/check-all $(STEPS)

wheel: ## Build the portable wheel, in dist/
	@packaging/build-wheel

sdist: ## Build the sdist, the conda recipe and the easyconfig, in dist/
	@packaging/build-sdist

stage: wheel ## Put what scripts/gpu-check needs in build/stage
	@packaging/stage

clean: ## Remove all that was built or downloaded, but the virtual environment
	rm -rf build dist python/headrace/*.so
