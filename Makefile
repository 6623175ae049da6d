# `make run` and `make test` set up everything that they need. `make run ARGS=quick` passes options.
PYTHON ?= python3
BIN := .venv/bin
ENVIRONMENT := .venv/installed
C_FILES := $(shell find examples targets tests -name '*.[ch]')
# Many tests wait for a deadline to pass, so there is one more worker than processors.
# They start qrig hundreds of times, and without bytecode each start would compile it anew.
# Stealing keeps a module's tests together, so that its fixtures are seldom made twice.
PYTEST = PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -ra --dist=worksteal \
  --numprocesses=$$(($$(nproc) + 1)) --maxprocesses=4

.PHONY: run check test lint format algorithms setup test-tools estimators

run: setup
	$(BIN)/qrig run $(ARGS)

test: setup lint test-tools estimators
	$(PYTEST) $(ARGS)

# Lint, and the tests that need no image.
check: lint test-tools estimators
	$(PYTEST) -m 'not builds' $(ARGS)

lint: $(ENVIRONMENT) .tools/bin/actionlint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@$(BIN)/clang-format --dry-run --Werror $(C_FILES) && echo "clang-format: no changes"
	@if [ -x .tools/bin/actionlint ]; then .tools/bin/actionlint .github/workflows/*.yml \
	  harness/qrig/tools/lab/starter/nightly.yml; \
	  else echo "actionlint: skipped, since it is not installed"; fi

format: $(ENVIRONMENT)
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	@$(BIN)/clang-format -i $(C_FILES)

algorithms: $(ENVIRONMENT)
	$(BIN)/python scripts/generate_algorithm_headers.py

setup: $(ENVIRONMENT)
	$(BIN)/qrig doctor --install

.venv/installed: pyproject.toml
	@sh scripts/ensure-python.sh $(PYTHON)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

# For `qrig assess`. Debug information would only slow the build.
estimators: $(ENVIRONMENT)
	@$(BIN)/python -c 'import sp800_90b' 2>/dev/null || { \
	  $(BIN)/python -m qrig.tools.assess.library && echo "Compiling NIST's estimators, once" && \
	  CFLAGS='-O2 -g0' CXXFLAGS='-O2 -g0' $(BIN)/pip install --quiet --use-pep517 --editable '.[assess]'; }

test-tools: $(ENVIRONMENT) .tools/bin/labgrid-client .tools/bin/qkdsec
	$(BIN)/python scripts/install_test_packages.py
	[ -x .tools/nginx/bin/nginx ] || sh scripts/ensure-tools.sh nginx

.tools/bin/actionlint:
	sh scripts/ensure-tools.sh actionlint

.tools/bin/labgrid-client:
	sh scripts/ensure-tools.sh labgrid $(PYTHON)

.tools/bin/qkdsec:
	sh scripts/ensure-tools.sh qkdsec $(PYTHON)
