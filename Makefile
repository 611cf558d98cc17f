# Needs only Python 3.11 to 3.13 and make. Everything is installed into .venv.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
READY := .venv/ready
export PATH := $(BIN):$(PATH)

.PHONY: setup demo test test-engines lint benchmarks

setup: $(READY)
	@$(BIN)/python -m compileall -q sysid_pipeline  # every stage is a new process, so imports must be quick

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[dev]'
	touch $@

demo: setup
	$(BIN)/sysid run

test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# PhysX is under NVIDIA's own licence. Its tests run only once you have installed it: see docs/simulators.md.
test-engines: setup
	$(BIN)/sysid install-engine newton
	$(BIN)/pytest -m engines --numprocesses 2 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: setup
	for name in rollouts fits long_logs ingest coverage excitation; do $(BIN)/python -m benchmarks.$$name || exit; done
