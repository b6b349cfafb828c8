PYTHON ?= python3
BIN := .venv/bin
NODE_BIN := extension/node_modules/.bin

.PHONY: run test lint build dist chromium

run: build
	$(BIN)/python scripts/need_browser.py chromium --or-kin
	$(BIN)/tabhand start --practice

test: lint chromium
	$(BIN)/pytest -n 2 --dist loadfile

lint: build
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(NODE_BIN)/biome ci
	$(NODE_BIN)/tsc -p extension

build: .venv/installed
	$(BIN)/python scripts/build_extension.py

dist: build
	$(BIN)/python scripts/dist.py

chromium: .venv/installed
	$(BIN)/python scripts/need_browser.py chromium

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
