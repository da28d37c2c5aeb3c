PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable

.PHONY: demo test lint bench lock

demo: .venv/installed
	rm -rf crawls/demo
	$(BIN)/scrapy crawl shark -a topic="coral reefs" -a replay=demo -a out=crawls/demo -a max_pages=30 -s FOCUSED_PROGRESS=0
	$(BIN)/scrapy status crawls/demo
	@echo "To search and browse this crawl, run: $(BIN)/scrapy ui"

test: lint
	$(BIN)/python -m compileall -q focused
	$(BIN)/pytest -q -n 4

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

bench: .venv/installed-dev
	$(BIN)/python -m tests.benchmarks.speed

lock:
	uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "focused needs Python 3.11 or later")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) ".[dev]"
	@touch $@ .venv/installed
