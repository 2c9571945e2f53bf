PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run demo test browser postgres faults corpus installed links evidence limits screenshots bench live docs pins

run: .venv/run.ready
	@$(BIN)/footnote setup --if-needed
	@$(BIN)/footnote serve

# Through the environment and unexpanded, so that quotation marks and $ in a question stay as they were typed.
unexport Q SOURCES
demo: export DEMO_QUESTION := $(value Q)
demo: export DEMO_SOURCES := $(value SOURCES)
demo: .venv/run.ready
	@$(BIN)/python -m demo

test: .venv/dev.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/pytest -q -n 4

# Needs Chromium on the PATH.
browser: .venv/dev.ready .venv/browser.ready
	$(BIN)/pytest -q -o addopts=--import-mode=importlib tests/browser

# These two start a PostgreSQL server of their own.
postgres: .venv/dev.ready
	$(BIN)/pytest -q -n 3 -o addopts=--import-mode=importlib tests/postgres

faults: .venv/run.ready
	$(BIN)/python -m benchmarks.faults $(ARGS)

corpus: .venv/dev.ready
	DATA=$(DATA) $(BIN)/pytest -q -s -o addopts=--import-mode=importlib tests/corpus

# Installs a built wheel, then the last commit by its git URL, each outside the checkout, and tests the commands there.
installed: .venv/dev.ready
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir "$$scratch" .; \
	for source in "$$scratch"/*.whl "git+file://$(CURDIR)"; do \
	  $(PYTHON) -m venv --clear "$$scratch/venv"; \
	  "$$scratch/venv/bin/pip" install --quiet "$$source"; \
	  TESTED_COMMAND="$$scratch/venv/bin/footnote" $(BIN)/pytest -q -n 4 tests/test_cli.py \
	    tests/jobs/test_answering.py::test_mention_gets_a_cited_report_in_its_thread; \
	done

links: .venv/browser.ready
	$(BIN)/python -m benchmarks.links $(DATA) $(ARGS)

evidence: .venv/run.ready
	$(BIN)/python -m benchmarks.evidence $(DATA)

limits: .venv/dev.ready
	$(BIN)/python -m benchmarks.limits $(ARGS)

screenshots: .venv/browser.ready
	$(BIN)/python -m benchmarks.screenshots

bench: .venv/dev.ready
	$(BIN)/python -m benchmarks.bench $(ARGS)

live: .venv/run.ready
	$(BIN)/python -m live $(ARGS)

docs: .venv/run.ready
	$(BIN)/python -m docs.generate

pins:
	uv pip compile --quiet --universal --all-extras --python-version 3.11 --no-header --no-annotate pyproject.toml -o constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Footnote needs Python 3.11 or newer: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/run.ready: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	@touch $@

.venv/%.ready: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[$*]'
	@touch $@ .venv/run.ready
