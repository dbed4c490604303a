PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
LOWEST := .venv-lowest
EVERYTHING := .[local,realistic,ray,inspect,dev]

# What `export` writes for. Each tool gets an environment of its own.
TOOLS := .venv-tools
TOOL_NAMES := llamafactory ms_swift verl lmms_eval
llamafactory := llamafactory==0.9.5
ms_swift := ms-swift==4.6.0 qwen-vl-utils
verl := verl==0.9.1 qwen-vl-utils
lmms_eval := lmms-eval==0.7.3 "filelock<4"

.PHONY: demo test test-fast test-lowest check-tools lint

demo: $(VENV)/.with-local
	$(BIN)/chartbench-e demo

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-fast: $(VENV)/.with-all
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not model and not browser and not slow"

test-lowest: $(LOWEST)/.with-all
	$(LOWEST)/bin/pytest $(PYTEST_ARGS)

check-tools: $(TOOL_NAMES:%=$(TOOLS)/%/.with-tool)
	for tool in $(TOOL_NAMES); do \
	  $(TOOLS)/$$tool/bin/pytest tests/integrations/export/tools/check_$$tool.py || exit; \
	done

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
	$(BIN)/pip install --editable "$(EVERYTHING)"
	touch $@ $(VENV)/.with-local

# Each `name>=version` line of setup.cfg becomes the constraint `name==version`.
$(LOWEST)/.with-all: setup.cfg
	$(PYTHON) -m venv $(LOWEST)
	sed -n 's/^ *\([[:alnum:]._-]*\)>=\([[:alnum:].]*\).*/\1==\2/p' setup.cfg > $(LOWEST)/constraints.txt
	$(LOWEST)/bin/pip install --constraint $(LOWEST)/constraints.txt --editable "$(EVERYTHING)"
	touch $@

$(TOOLS)/%/.with-tool: setup.cfg
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install $($*) pytest --editable ".[local,realistic]"
	touch $@
