PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
LOWEST := build/lowest
EXTRAS := ddgs mcp parquet redis render scrapyd trafilatura

ifeq ($(wildcard /etc/alpine-release),)
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable
else
# onnxruntime has no build for Alpine, and no marker can say so. uv can leave a package out, and pip cannot.
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock uv && \
	$(UV) pip install --quiet --python .venv --excludes .ci/not-on-alpine.txt --constraint requirements.lock --editable
endif

.PHONY: demo test quick lint models lowest platforms bench harvest lock

demo: .venv/installed
	rm -rf crawls/demo
	$(BIN)/scrapy crawl shark -a topic="coral reefs" -a replay=demo -a out=crawls/demo -a max_pages=30 -s FOCUSED_PROGRESS=0
	$(BIN)/scrapy status crawls/demo
	@echo "To search and browse this crawl, run: $(BIN)/scrapy ui"

test: lint
	$(BIN)/python -m compileall -q focused
	$(BIN)/pytest -q -n 4

quick: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/pytest -q -n 2 --quick

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

models: .venv/installed-dev
	$(BIN)/scrapy download model
	$(BIN)/scrapy download model -s FOCUSED_ENCODER=multilingual

# The tests, with the oldest version that pyproject.toml allows of each library that focused uses.
lowest: .venv/installed-dev
	$(UV) venv --quiet --clear --python $(BIN)/python $(LOWEST)
	$(UV) pip install --quiet --python $(LOWEST) --resolution lowest-direct -r pyproject.toml $(EXTRAS:%=--extra %)
	$(UV) pip install --quiet --python $(LOWEST) --editable ".[dev]"
	$(LOWEST)/bin/pytest -q -n 4 $(TESTS)

platforms: .venv/installed-dev
	UV=$(UV) .ci/platforms

bench: .venv/installed-dev
	$(BIN)/python -m tests.benchmarks.speed

harvest: .venv/installed-dev
	$(BIN)/python -m tests.benchmarks.debian $(SPIDERS)

lock:
	uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --constraint .ci/constraints.txt --output-file requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "focused needs Python 3.11 or later")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) ".[dev]"
	@touch $@ .venv/installed
