# Needs only Python 3.11 or later, Rust and make. Everything else goes into .venv.
PYTHON ?= python3
BIN := .venv/bin
SOURCES := Cargo.toml Cargo.lock $(shell find rust -name '*.rs')
export VIRTUAL_ENV := $(CURDIR)/.venv
export PYO3_PYTHON := $(VIRTUAL_ENV)/bin/python
export PATH := $(VIRTUAL_ENV)/bin:$(PATH)

.PHONY: demo test lint bench wheel check-wheel check-cpus check-targets check-oldest check-memory

demo: .venv/built
	$(BIN)/sentisel themes examples/meal_kits.csv --class detractor=0..6 --class promoter=9..10 \
		--within brand --trend date:quarter

test: .venv/built .venv/group-test
	cargo test --locked
	$(BIN)/pytest -q

lint: .venv/built .venv/group-test .venv/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	cargo fmt --check
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	cargo clippy --locked --all-targets --all-features -- -D warnings
	RUSTFLAGS="--cfg fuzzing" cargo clippy --locked --manifest-path fuzz/Cargo.toml -- -D warnings

# For example: make bench BENCH="benches/test_count.py -k imdb"
BENCH ?= benches/test_count.py
bench: .venv/built .venv/group-test .venv/scattertext
	$(BIN)/pytest -q --benchmark-quiet $(BENCH)

# An abi3 manylinux wheel and an sdist, in dist/.
wheel: .venv/group-release
	rm -rf dist
	$(BIN)/python scripts/licence-notices
	$(BIN)/maturin build --release --locked --zig --compatibility manylinux2014 --out dist
	$(BIN)/maturin sdist --out dist

check-wheel: wheel
	scripts/check-install dist/*.whl

# The second half needs qemu-user. Nehalem has no AVX, and is as old as NumPy's wheels allow.
CORE_TESTS := tests/counting/test_count.py tests/analyzer/test_tokens.py tests/counting/test_inputs.py tests/test_estimators.py
check-cpus: .venv/built .venv/group-test
	for level in $$($(BIN)/python -c "from sentisel_fast import _core; print(*_core.simd_levels())"); do \
		SENTISEL_SIMD=$$level $(BIN)/pytest -q $(CORE_TESTS) tests/models/test_classifier.py || exit; \
	done
	env -u OPENBLAS_CORETYPE SENTISEL_EXAMPLES=20 qemu-x86_64 -cpu Nehalem $(BIN)/python -m pytest -q \
		tests/counting/test_count.py tests/analyzer/test_tokens.py tests/test_estimators.py \
		-k "plain or offset or review_tokens or replaces"

# Needs valgrind. For example: make check-memory TESTS=read::
check-memory:
	cargo test --locked --lib \
		--config 'target."cfg(unix)".runner="valgrind -q --error-exitcode=1"' $(TESTS)

# Needs these Rust targets. Clippy links nothing, so the C of zstd and xz is skipped, and with it any SDK.
TARGETS ?= aarch64-apple-darwin x86_64-apple-darwin x86_64-pc-windows-msvc
check-targets: | .venv/pip
	for target in $(TARGETS); do \
		cargo clippy --locked --all-targets --all-features --target $$target \
			--config "target.$$target.zstd.rustc-link-lib=[]" \
			--config "target.$$target.lzma.rustc-link-lib=[]" -- -D warnings || exit; \
	done

# IPython imports from the environment that VIRTUAL_ENV names.
check-oldest: wheel
	$(PYTHON) -m venv --clear target/oldest
	target/oldest/bin/python -m pip install -q "pip>=25.1"
	$(PYTHON) scripts/oldest-requirements > target/oldest/pins.txt
	target/oldest/bin/python -m pip install -q --group test dist/*.whl -r target/oldest/pins.txt
	VIRTUAL_ENV=$(CURDIR)/target/oldest target/oldest/bin/pytest -q tests

.venv/pip:
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install -q "pip>=25.1"
	@touch $@

.venv/group-%: pyproject.toml | .venv/pip
	@$(BIN)/python -m pip install -q --group $*
	@touch $@

# Its own requirements would put an old SciPy in place of the one that is measured.
.venv/scattertext: .venv/group-bench
	@$(BIN)/python -m pip install -q --no-deps scattertext
	@touch $@

.venv/built: pyproject.toml $(SOURCES) | .venv/group-build
	@echo "Building sentisel_fast, which takes a few minutes the first time."
	@$(BIN)/maturin develop --release --locked > .venv/build.log 2>&1 || { cat .venv/build.log; false; }
	@touch $@
