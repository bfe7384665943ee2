PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
OLDEST := $(VENV)-oldest
NEWEST_PYTHON ?= python3.14
QUICK_TESTS := tests/graph tests/read tests/mpl tests/api/test_geometry.py

.PHONY: picture test test-oldest test-newest test-browser lint gallery benchmark

picture: $(VENV)/installed
	$(BIN)/isoplot "x^2 + y^2 = 1" --xlim -2 2 --ylim -2 2 -o circle.png

test: $(VENV)/installed
	$(BIN)/pytest -q -n auto --maxprocesses 4

test-oldest: $(OLDEST)/installed
	$(OLDEST)/bin/pytest -q -n auto --maxprocesses 4 $(QUICK_TESTS)

test-newest:
	$(MAKE) test PYTHON=$(NEWEST_PYTHON) VENV=$(VENV)-newest

# It needs Chromium on the PATH, or named by CHROMIUM, and leaves screenshots in build/browser.
test-browser: $(VENV)/installed
	$(BIN)/pip install --quiet --editable ".[browser]"
	$(BIN)/python tests/explore/in_browser.py build/browser

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

gallery: $(VENV)/installed
	$(BIN)/python gallery/build.py

benchmark: $(VENV)/installed
	$(BIN)/pip install --quiet --editable ".[benchmark]"
	$(BIN)/python -m benchmarks

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable ".[test,lint]"
	touch $@

# Each dependency is pinned to the lower bound that pyproject.toml declares. The oldest matplotlib
# calls names that a newer pyparsing warns about.
$(OLDEST)/installed: pyproject.toml
	$(PYTHON) -m venv $(OLDEST)
	sed -n 's/^ *"\(.*\)>=\(.*\)",$$/\1==\2/p' pyproject.toml > $(OLDEST)/pins.txt
	echo "pyparsing<3.3" >> $(OLDEST)/pins.txt
	$(OLDEST)/bin/pip install --quiet --constraint $(OLDEST)/pins.txt --editable ".[test]"
	touch $@
