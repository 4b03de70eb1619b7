PYTHON ?= python3
BIN := .venv/bin

# The tests start the command hundreds of times, and would compile it anew each time.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock --editable

.PHONY: demo test lint surface chaos bench bundle clean

demo: .venv/installed
	$(BIN)/chargewatch demo

test: .venv/ready
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4

lint: .venv/ready
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Records additions to the public surface. A line that this removes is a broken promise.
surface: .venv/installed
	$(BIN)/python -m tests.public_surface

chaos: .venv/installed
	$(BIN)/python -m evals.chaos $(ARGS)

bench: .venv/installed
	$(BIN)/python -m evals.benchmarks $(ARGS)

# Wheels for this platform and Python, with their hashes, that install with no index.
bundle: .venv/installed
	rm -rf dist/bundle
	$(BIN)/pip wheel --quiet --disable-pip-version-check --wheel-dir dist/bundle --constraint requirements.lock .
	cd dist/bundle && ../../$(BIN)/pip hash *.whl | paste - - \
	  | sed -E 's/^([^-]+)-([^-]+)-.*(--hash)/\1==\2 \3/' > requirements.txt
	@echo "Copy dist/bundle, then in it: pip install --no-index --find-links . --require-hashes -r requirements.txt"

clean:
	rm -rf .venv dist out

.venv/installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "chargewatch needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	@echo "Installing chargewatch in .venv, once."
	$(INSTALL) .
	touch $@

# Only tests and lint need the development tools, which are the larger download.
.venv/ready: .venv/installed
	$(INSTALL) '.[dev]'
	touch $@
