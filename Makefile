# Needs only Python 3.11 to 3.13 and make, and for `lint` and `vendor`, Node 20. Python packages go into .venv.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
READY := .venv/ready
VENDOR := sysid_pipeline/report/frontend/vendor
FRAMEWORKS := .venv/frameworks
RELEASED := f345c52
LEROBOT := .venv/lerobot
OLDEST_PYTHON := .venv/python3.8
export PATH := $(BIN):$(PATH)

.PHONY: setup demo manual vendor test test-page test-real test-installation test-engines test-lerobot install-engines install-lerobot fuzz lint constraints benchmarks

setup: $(READY)
	@$(BIN)/python -m compileall -q sysid_pipeline  # every stage is a new process, so imports must be quick

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: setup
	$(BIN)/sysid run

test: setup
	$(BIN)/pytest --numprocesses 2 --dist worksteal

test-page: setup
	$(BIN)/pytest -m page --numprocesses 2 --dist worksteal

test-real: setup
	$(BIN)/pytest -m real --numprocesses 2 --dist worksteal

test-installation: setup
	$(BIN)/pytest -m installation --numprocesses 2

# PhysX is under NVIDIA's own licence. Its tests run only once you have installed it: see docs/simulators.md.
test-engines: setup install-engines
	$(BIN)/pytest -m engines --numprocesses 2 --dist loadfile

install-engines: $(READY) $(FRAMEWORKS)/ready
	$(BIN)/sysid install-engine newton
	$(BIN)/sysid install-engine warp

# The exports are tested in mjlab and against Isaac Lab's config classes, which need none of its simulators.
# pip fetches PyTorch, because its settings may lead to a smaller build than uv would take. uv is quicker for the rest.
$(FRAMEWORKS)/ready: | $(READY)
	$(PYTHON) -m venv $(FRAMEWORKS)
	$(FRAMEWORKS)/bin/pip install --quiet --no-deps --no-compile torch==2.13.0
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(FRAMEWORKS)/bin/python \
		torch==2.13.0 mjlab==1.6.1 gymnasium==1.4.0 lazy-loader==0.6
	$(FRAMEWORKS)/bin/pip install --quiet --no-deps --no-compile --ignore-requires-python isaaclab==3.0.0
	touch $@

test-lerobot: setup install-lerobot
	$(BIN)/pytest -m lerobot

install-lerobot: $(LEROBOT)/ready $(OLDEST_PYTHON)/ready

# LeRobot needs Python 3.12, which micromamba gets from conda-forge. Its arms need few of its dependencies.
$(LEROBOT)/ready:
	micromamba create --quiet --yes --prefix $(LEROBOT) --channel conda-forge python=3.12 pytorch-cpu=2.13.0 pip
	$(LEROBOT)/bin/pip install --quiet --no-deps lerobot==0.7.1
	$(LEROBOT)/bin/pip install --quiet --no-warn-conflicts numpy==2.5.4 draccus==0.11.6 pyserial==3.5 rustypot==1.16.0 huggingface-hub==2.8.0
	$(LEROBOT)/bin/pip install --quiet --no-deps --target $(LEROBOT)/0.4.3 \
		lerobot==0.4.3 feetech-servo-sdk==1.0.0 deepdiff==9.3.0 orderly-set==5.5.0
	touch $@

# The oldest that a robot's own computer may have, for the player.
$(OLDEST_PYTHON)/ready:
	micromamba create --quiet --yes --prefix $(OLDEST_PYTHON) --channel conda-forge python=3.8 numpy
	touch $@

# Run the guides' commands on the public recordings, and renew their printed output and the pictures.
manual: setup
	$(BIN)/python -m benchmarks.manual $(SYSID_DATASETS)

# The property tests of the parsers, on fresh random input and for longer.
fuzz: setup
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m hypothesis --hypothesis-profile fuzz \
		tests/test_tables.py tests/test_logs.py tests/test_byte_templates.py tests/test_physics_attributes.py tests/test_usd.py

node_modules: package.json package-lock.json
	npm ci --silent
	touch $@

# Each NAME.d.ts there lists what the page uses of a library. This bundles that, at package.json's versions.
vendor: node_modules
	for name in preact three uplot; do \
		npx esbuild --bundle --minify --format=esm --legal-comments=none --log-level=warning \
			--outfile=$(VENDOR)/$$name.js < $(VENDOR)/$$name.d.ts || exit; done
	cp node_modules/uplot/dist/uPlot.min.css $(VENDOR)/uplot.css
	for name in htm preact three uplot; do cp node_modules/$$name/LICENSE $(VENDOR)/LICENSE.$$name; done

lint: setup node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx biome ci --error-on-warnings
	npx tsc

# Pin the newest versions that pyproject.toml allows. Run every test before committing the result.
constraints:
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt

benchmarks: setup
	for name in "rollouts --avx2" fits limbs growth interfaces "commands $(SYSID_DATASETS) $(RELEASED)" page long_logs ingest coverage wrong_models left_out_kinds "gentle_to_hard $(SYSID_DATASETS)" drift transfer "designs $(SYSID_DATASETS)" "renamed_logs $(SYSID_DATASETS) 200 2000" "owners_logs $(CLONES)" stiff_arms "calibration $(SYSID_DATASETS)" "torque_models $(CLONES)" "machines $(CLONES)"; do $(BIN)/python -m benchmarks.$$name || exit; done
