PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: picture test lint gallery benchmark

picture: $(VENV)/installed
	$(BIN)/isoplot "x^2 + y^2 = 1" --xlim -2 2 --ylim -2 2 -o circle.png

test: $(VENV)/installed
	$(BIN)/pytest -q -n auto --maxprocesses 4

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

gallery: $(VENV)/installed
	$(BIN)/python gallery/build.py

benchmark: $(VENV)/installed
	$(BIN)/python -m benchmarks

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable ".[test,lint]"
	touch $@
