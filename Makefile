# Each target sets up what it needs: a virtual environment, pinned packages, Qt's libraries.

PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint snapshots calibrate bench screenshots installers smoke

run: .venv/ready
	$(BIN)/bayesdesk $(PROJECT)

test: .venv/ready
	sh packaging/system-libraries.sh r-base-core  # the tests run the R scripts that are exported
	$(BIN)/pytest -n auto

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

snapshots: .venv/ready
	RENEW_SNAPSHOTS=1 $(BIN)/pytest -n auto tests/snapshots

calibrate: .venv/ready
	PYTHONPATH=tests $(BIN)/python -m calibration $(ARGS)

bench: .venv/ready
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ONLY)

screenshots: .venv/ready
	$(BIN)/python tests/screenshots.py
	$(BIN)/python tests/primer_figures.py

# These two need Debian or a relative on x86-64, and micromamba. See docs/installing.md.
installers: build/tools/ready
	sh packaging/system-libraries.sh binutils gcc-mingw-w64-x86-64-win32 imagemagick \
		librsvg2-bin nsis xz-utils zip
	build/tools/bin/python packaging/installers.py $(ONLY)

smoke: build/tools/ready
	sh packaging/system-libraries.sh debootstrap gcc-mingw-w64-x86-64-win32 imagemagick \
		unzip wine wine64 xdotool xvfb xz-utils
	build/tools/bin/python packaging/smoke.py $(ONLY)

build/tools/ready: packaging/constraints.txt
	sh packaging/system-libraries.sh
	$(PYTHON) -m venv build/tools
	build/tools/bin/python -m pip install --quiet --disable-pip-version-check \
		--constraint packaging/constraints.txt uv xlsxwriter
	touch $@

.venv/ready: pyproject.toml packaging/constraints.txt packaging/system-libraries.sh
	sh packaging/system-libraries.sh
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check \
		--constraint packaging/constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q bayesdesk
	touch $@
