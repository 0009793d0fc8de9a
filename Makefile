PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo test lint docs bench

$(BIN)/tw: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

demo: $(BIN)/tw
	$(BIN)/tw demo

test: $(BIN)/tw
	$(BIN)/python -m pytest -n auto

lint: $(BIN)/tw
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(BIN)/tw
	$(BIN)/python docs/make_reference.py

bench: $(BIN)/tw
	$(BIN)/python benchmarks/commands.py $(CITY)
