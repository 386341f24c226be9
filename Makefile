# Each target sets up what it needs: a virtual environment, pinned packages, Qt's libraries.

PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench screenshots

run: .venv/ready
	$(BIN)/bayesdesk $(PROJECT)

test: .venv/ready
	$(BIN)/pytest -n auto

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/ready
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ONLY)

screenshots: .venv/ready
	$(BIN)/python tests/screenshots.py

.venv/ready: pyproject.toml packaging/constraints.txt packaging/system-libraries.sh
	sh packaging/system-libraries.sh
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check \
		--constraint packaging/constraints.txt --editable '.[dev]'
	touch $@
