PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test test-fast lint

demo: $(VENV)/.with-local
	$(BIN)/chartbench-e demo

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-fast: $(VENV)/.with-all
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not model and not browser and not slow"

lint: $(VENV)/.with-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p _chartbench -m chartbench_e
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.with-local: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --editable ".[local]"
	touch $@

$(VENV)/.with-all: setup.cfg | $(BIN)/pip
	$(BIN)/pip install --editable ".[local,ray,inspect,dev]"
	touch $@ $(VENV)/.with-local
