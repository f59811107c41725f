# Needs only Python 3.11 or later, Rust and make. Everything else goes into .venv.
PYTHON ?= python3
BIN := .venv/bin
SOURCES := Cargo.toml Cargo.lock $(shell find rust -name '*.rs')
export VIRTUAL_ENV := $(CURDIR)/.venv
export PYO3_PYTHON := $(VIRTUAL_ENV)/bin/python
export PATH := $(VIRTUAL_ENV)/bin:$(PATH)

.PHONY: demo test lint bench wheel check-wheel

demo: .venv/built
	$(BIN)/sentisel top examples/reviews.jsonl --class neg=1,2 --class pos=4,5 \
		--method saig --stop-words english -k 10

test: .venv/built .venv/group-test
	cargo test --locked
	$(BIN)/pytest -q

lint: .venv/built .venv/group-test .venv/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	cargo fmt --check
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	cargo clippy --locked --all-targets --all-features -- -D warnings
	cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings

# For example: make bench BENCH="benches/test_count.py -k imdb"
BENCH ?= benches/test_count.py
bench: .venv/built .venv/group-test .venv/group-bench
	$(BIN)/pytest -q --benchmark-quiet $(BENCH)

# An abi3 manylinux wheel and an sdist, in dist/.
wheel: .venv/group-release
	rm -rf dist
	$(BIN)/maturin build --release --locked --zig --compatibility manylinux2014 --out dist
	$(BIN)/maturin sdist --out dist

check-wheel: wheel
	scripts/check-install dist/*.whl

.venv/pip:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q "pip>=25.1"
	touch $@

.venv/group-%: pyproject.toml | .venv/pip
	$(BIN)/python -m pip install -q --group $*
	touch $@

.venv/built: pyproject.toml $(SOURCES) | .venv/group-build
	$(BIN)/maturin develop --release --locked -q
	touch $@
