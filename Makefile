PYTHON ?= python3
BIN := .venv/bin
BENCH ?= $(patsubst tests/benchmarks/bench_%.py,%,$(wildcard tests/benchmarks/bench_*.py))

.PHONY: run test check bench screenshots setup pins

run: setup
	$(BIN)/bneditor $(FILE)

test: setup
	$(BIN)/python -c "from bnengine.inference.runtime import load_all; load_all()"
	$(BIN)/pytest -q -n 2

check: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# compiled-knowledge, one of the peers, needs Python 3.12 or later.
bench: .venv-bench/installed
	for name in $(BENCH); do .venv-bench/bin/python -m tests.benchmarks.bench_$$name || exit; done

.venv-bench/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install -q -c constraints.txt -e '.[dev]' 'compiled-knowledge; python_version >= "3.12"'
	@touch $@

screenshots: setup
	$(BIN)/python -m tests.screenshots

setup: .venv/installed
	@sh packaging/qt-libraries.sh

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'bneditor needs Python 3.11 or later.')"
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	@touch $@

# After changing a dependency: pins what a fresh install gives.
pins:
	$(PYTHON) -m venv --clear .venv-pins
	.venv-pins/bin/pip install -q -e '.[dev]'
	.venv-pins/bin/pip freeze --exclude-editable > constraints.txt
	rm -rf .venv-pins

-include packaging/package.mk
