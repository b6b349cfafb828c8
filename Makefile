PYTHON ?= python3
BIN := .venv/bin
NODE_BIN := extension/node_modules/.bin
APP_SERVERS := tests/app_servers/node_modules/.package-lock.json
WEB_EXT := tests/firefox/node_modules/.package-lock.json
# Tests that fail get one more run, alone, since a real browser on two busy cores has its bad moments.
twice = $(BIN)/pytest --cache-clear $(1) $(2) || { test $$? = 1 && $(BIN)/pytest --last-failed $(1); }

.PHONY: run test test-firefox test-dist conformance lint docs bench dist build chromium
.NOTPARALLEL:

run: build
	$(BIN)/python scripts/need_browser.py chromium --or-kin
	$(BIN)/tabhand start --practice

test: lint chromium $(APP_SERVERS)
	$(call twice,,-n 2 --dist loadfile)

test-firefox: .venv/installed build $(APP_SERVERS) $(WEB_EXT)
	NO_UPDATE_NOTIFIER=1 $(dir $(WEB_EXT)).bin/web-ext lint --no-config-discovery \
		--source-dir native_host/tabhand_host/bundle/firefox
	$(BIN)/python scripts/need_browser.py firefox
	$(call twice,-m firefox)

test-dist: .venv/installed build chromium
	$(BIN)/pytest -m dist tests/install

lint: .venv/installed build
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(NODE_BIN)/biome ci
	$(NODE_BIN)/tsc -p extension

# MCP's own client scenarios. They need Node 22.
conformance: .venv/installed $(APP_SERVERS)
	PYTHONPATH=tests node -r ./tests/servers/loopback.cjs tests/app_servers/node_modules/.bin/conformance client \
		--suite all --expected-failures tests/servers/conformance.yml \
		--command "$(BIN)/python tests/servers/conformance_client.py"

docs: .venv/installed build chromium
	$(BIN)/python scripts/tool_reference.py
	PYTHONPATH=tests $(BIN)/python scripts/screenshot.py

bench: .venv/installed build chromium $(APP_SERVERS)
	@for script in tests/bench/*.py; do echo "== $$script"; PYTHONPATH=tests $(BIN)/python $$script || exit; done

dist: .venv/installed build
	$(BIN)/python scripts/dist.py

build: .venv/runnable
	$(BIN)/python scripts/build_extension.py

chromium: .venv/runnable
	$(BIN)/python scripts/need_browser.py chromium

# `make run` does without the tools for development.
.venv/runnable: pyproject.toml | $(BIN)/pip
	@echo "Installing Tabhand's packages into .venv…"
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed: pyproject.toml | $(BIN)/pip
	@echo "Installing Tabhand's packages and the tools for development into .venv…"
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ .venv/runnable

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Tabhand needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

tests/%/node_modules/.package-lock.json: tests/%/package-lock.json
	cd $(<D) && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
