PYTHON ?= python3
VENV ?= .venv
# Empty, for the newest releases in place of the tested ones.
CONSTRAINTS ?= -c constraints.txt
BIN := $(VENV)/bin

.PHONY: demo test check houses pictures install

demo: $(VENV)/.installed
	$(BIN)/audit phase0 demo

test: $(VENV)/.installed-test
	$(BIN)/pytest -q -n auto --maxprocesses 4

check: $(VENV)/.installed-check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs HOUSE_AUDIT_TEST_DATA and HOUSE_AUDIT_TEST_EXPECTED: see docs/architecture.md.
houses: $(VENV)/.installed-test
	$(BIN)/pytest -q -n auto --maxprocesses 4 -m houses

pictures: demo
	cp audit-out/report/houses/demo/demo/plan.png docs/pictures/plan.png
	cp audit-out/report/plots/inventory_types.png docs/pictures/inventory.png

install: $(VENV)/.installed

# Scanning the demo compiles the geometry kernels, so that no later command has to.
$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q $(CONSTRAINTS) -e .
	$(BIN)/python -c "import audit; audit.calibrate(audit.scan('demo'), drives=20)"
	touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	$(BIN)/pip install -q $(CONSTRAINTS) -e ".[$*]"
	touch $@
