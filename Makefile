# Each target sets up what it needs. To choose the interpreter: make test PYTHON=python3.15
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

# With the folders too, so that removing a file also counts as a change.
CSRC := csrc csrc/isa $(wildcard csrc/*.[ch] csrc/isa/*.c)
C_SOURCES := $(wildcard csrc/*.[ch] csrc/isa/*.c tests/*/*.[ch])
LOCK := requirements.lock
PACKAGE := pyproject.toml $(LOCK) setup.py build_ffi.py $(CSRC)
INSTALL_LOCKED = $(BIN)/pip install --quiet --constraint $(LOCK) --build-constraint $(LOCK)

.PHONY: demo test lint format lock docs serve bench test-c test-neon test-windows test-gcc test-clang clean

demo: $(VENV)/.installed
	$(BIN)/tsir reduce demo-cbf --keep 30%

# Tests that need archive data skip unless TSIR_DATA names its folder. ARGS="-n 0" runs them in turn.
test: $(VENV)/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/clang-format --dry-run --Werror $(C_SOURCES)
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.installed-dev
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(C_SOURCES)

# Existing pins are kept where they still fit. ARGS=--upgrade takes the latest releases.
lock: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python $(BIN)/python --no-annotate \
		--custom-compile-command "make lock" --output-file $(LOCK) \
		pyproject.toml --all-extras --group dev $(ARGS)

# Both write to site/, so the MkDocs build, which is the complete one, runs last.
docs: $(VENV)/.installed-dev
	$(BIN)/zensical build --strict --clean
	$(BIN)/mkdocs build --strict

serve: $(VENV)/.installed-dev
	$(BIN)/mkdocs serve

bench:
	$(PYTHON) benchmarks/run.py $(ARGS)

clean:
	rm -rf .venv $(VENV)/.installed* build dist site *.egg-info .*_cache .cache tsir_ref/_core*.so
	find tsir_ref tests -name __pycache__ -prune -exec rm -r {} +

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(BIN)/uv: | $(BIN)/pip
	$(INSTALL_LOCKED) uv

$(VENV)/.installed: $(PACKAGE) | $(BIN)/pip
	$(INSTALL_LOCKED) --editable .
	@touch $@

$(VENV)/.installed-dev: $(PACKAGE) | $(BIN)/pip
	$(INSTALL_LOCKED) --no-compile --editable ".[plot,dask,docs]" --group dev
	@touch $@ $(VENV)/.installed

# The C tests call no Python.
C_FLAGS = -Wall -Wextra -Werror -ffp-contract=off -pthread -Icsrc
C_UNITS = csrc/dispatch.c $(wildcard csrc/isa/*.c) tests/c/test_kernels.c
C_FILES = $(CSRC) $(wildcard tests/c/*) Makefile
SANITIZE = -g -fsanitize=address,undefined -fno-sanitize-recover=all

test-c: build/c/sanitized
	$<

# NEON from an x86 machine. Needs Debian's gcc-aarch64-linux-gnu and qemu-user.
test-neon: build/c/aarch64
	qemu-aarch64 $< neon

# Windows from an x86 machine, by the Zig that pip builds with there. Needs Debian's wine and wine64.
test-windows: build/c/windows.exe
	wine $<

build/zig/bin/python-zig: pyproject.toml
	$(PYTHON) -m venv build/zig
	build/zig/bin/pip install --quiet "$$(grep -o 'ziglang==[0-9.*]*' $<)"
	@touch $@

build/c/windows.exe: $(C_FILES) build/zig/bin/python-zig
	@mkdir -p $(@D)
	build/zig/bin/python-zig cc -target x86_64-windows-gnu -O3 $(C_FLAGS) $(C_UNITS) -o $@

build/c/sanitized: $(C_FILES)
	@mkdir -p $(@D)
	$(CC) -O1 $(SANITIZE) $(C_FLAGS) $(C_UNITS) -lm -o $@

build/c/aarch64: $(C_FILES)
	@mkdir -p $(@D)
	aarch64-linux-gnu-gcc -O3 -static $(C_FLAGS) $(C_UNITS) -lm -o $@

# As optimised as the extension: some warnings, and aliasing faults, appear only then.
test-gcc test-clang: test-%: build/c/optimized-%
	$<

build/c/optimized-%: $(C_FILES)
	@mkdir -p $(@D)
	$* -O3 $(C_FLAGS) $(C_UNITS) -lm -o $@
