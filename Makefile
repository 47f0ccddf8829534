BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --disable-pip-version-check --only-binary :all:
COMPILE := uv pip compile --quiet --universal --python-version 3.15 --only-binary :all: --no-header --no-annotate
CHECK_VERSION := import sys; sys.exit(sys.version_info < (3, 15))
PYTHON ?= $(shell python3 -c '$(CHECK_VERSION)' 2>/dev/null && echo python3 || echo python3.15)
# pip is missing from a half-built .venv, and from one whose interpreter was upgraded in place.
IS_VENV_USABLE := $(shell $(BIN)/python -c 'import pip; $(CHECK_VERSION)' 2>/dev/null && echo yes)

.PHONY: run test lint bench pin FORCE

run: .venv/run.done  ## Open the dashboard.
	$(BIN)/python -m vibcore serve $(ARGS)

test: .venv/dev.done  ## Run the tests. Those in a browser need Chromium or Chrome on the PATH.
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/dev.done  ## Check style, types and the direction of imports.
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/bench.done  ## Measure accuracy and speed.
	$(BIN)/python -m benchmarks $(ARGS)

pin:  ## Pin the latest release of each library in the requirements files. Needs uv.
	$(COMPILE) --upgrade pyproject.toml -o requirements.txt
	$(COMPILE) --upgrade pyproject.toml --extra dev -c requirements.txt -o requirements-dev.txt
	$(COMPILE) --upgrade pyproject.toml --extra bench -c requirements-dev.txt -o requirements-bench.txt

.venv/pyvenv.cfg: $(if $(IS_VENV_USABLE),,FORCE)
	@$(PYTHON) -c '$(CHECK_VERSION)' 2>/dev/null || { \
		echo "Vibcore needs Python 3.15 or later, and $(PYTHON) is missing or older." \
			"Install it, or give its path: make run PYTHON=/path/to/python3.15" >&2; exit 1; }
	@echo "Building .venv with $$($(PYTHON) --version)."
	@$(PYTHON) -m venv --clear .venv

.venv/run.done: requirements.txt pyproject.toml .venv/pyvenv.cfg
	$(INSTALL) -r requirements.txt -e .
	@touch $@

.venv/dev.done: requirements-dev.txt .venv/run.done
	$(INSTALL) -r requirements-dev.txt
	@touch $@

.venv/bench.done: requirements-bench.txt .venv/dev.done
	$(INSTALL) -r requirements-bench.txt
	@touch $@
