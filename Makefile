PYTHON ?= python3
# The release that the tests and benchmarks ran on. Any from 2.11 may be named instead.
TORCH ?= torch==2.13.0
BIN = .venv/bin
# A Node that was fetched comes before the machine's own.
WITH_NODE = PATH="$(CURDIR)/.venv/node/bin:$$PATH"

.PHONY: setup quick-setup run test test-js lint lint-js format node chromium

setup: .venv/.app

# The development environment in a fifth of the time. uv ignores pip's settings, so it is not the
# default, and pip still chooses the build of torch.
quick-setup: .venv/bin/pip
	$(BIN)/pip install --no-deps uv '$(TORCH)'
	$(BIN)/uv pip install --quiet --python $(BIN)/python '$(TORCH)' -e '.[dev]'
	touch .venv/.app .venv/.dev

run: .venv/.app
	$(BIN)/gdvm app $(if $(PORT),--port $(PORT))

test: .venv/.dev test-js chromium
	$(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder

test-js: node
	$(WITH_NODE) npm test

lint: .venv/.dev lint-js
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-js: node_modules/.package-lock.json
	$(WITH_NODE) npm run lint

format: .venv/.dev node_modules/.package-lock.json
	$(BIN)/ruff format .
	$(WITH_NODE) npm run format

node chromium: .venv/.dev
	$(WITH_NODE) $(BIN)/python -m scripts.fetch_tool $@

node_modules/.package-lock.json: package-lock.json | node
	$(WITH_NODE) npm ci

.venv/bin/pip:
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit("GDVM Lab needs Python 3.11 to 3.14. Name one: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml requirements.txt | .venv/bin/pip
	$(BIN)/pip install '$(TORCH)' -e .
	touch $@

.venv/.dev: .venv/.app requirements-dev.txt
	$(BIN)/pip install -r requirements-dev.txt
	touch $@
