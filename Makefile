# Needs only Python 3.11 or newer. uv is used if it is on the PATH, and fetched into .tools if not.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.tools/uv/bin/uv)

.PHONY: demo test lint setup

demo: | $(UV)
	$(UV) sync --frozen --inexact --no-dev
	.venv/bin/streamseg demo $(ARGS)

test: setup
	sh tests/install-programs
	.venv/bin/pytest --numprocesses=2 $(ARGS)

lint: setup
	$(UV) lock --check
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports --no-logo

setup: | $(UV)
	$(UV) sync --frozen

.tools/uv/bin/uv:
	$(PYTHON) -m venv .tools/uv && .tools/uv/bin/pip install --quiet uv \
		|| $(PYTHON) -m pip install --quiet --upgrade --target .tools/uv uv
