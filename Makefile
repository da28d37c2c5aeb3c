PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
LOWEST := build/lowest
EXTRAS := ddgs mcp parquet redis render scrapyd trafilatura
LOCKED := --quiet --constraint requirements.lock

# uv installs several times as fast as pip. It does not read pip's configuration, so pip takes over where only a mirror answers.
# onnxruntime has no build for Alpine, and no marker can say so. uv can leave a package out, and pip cannot.
EXCLUDES := $(if $(wildcard /etc/alpine-release),--excludes .ci/not-on-alpine.txt)
install = $(BIN)/python -m pip install $(LOCKED) uv && \
	$(UV) pip install $(LOCKED) --python $(BIN)/python --compile-bytecode $(EXCLUDES) --editable $(1) || \
	$(BIN)/python -m pip install $(LOCKED) --editable $(1)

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
	$(UV) pip install --quiet --python $(LOWEST) --compile-bytecode --editable ".[dev]"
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
	$(call install,.)
	@touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/python
	$(call install,".[dev]")
	@touch $@ .venv/installed
