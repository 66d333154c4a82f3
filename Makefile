PYTHON ?= python3
BIN := .venv/bin
TOO_OLD := Python 3.11 or later is needed. Name one, as in: make demo PYTHON=python3.12

.PHONY: demo test lint wheel-check benchmarks

demo: .venv/demo.ready
	$(BIN)/arena run

test: .venv/test.ready
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal

lint: .venv/dev.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# An editable install hides a file that the wheel lacks, so play from the wheel, somewhere else.
wheel-check: $(BIN)/pip
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && \
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir "$$scratch" . && \
	$(BIN)/python -m venv "$$scratch/venv" && cd "$$scratch" && \
	venv/bin/pip install --quiet ./*.whl && venv/bin/arena run --seeds 2 --out run && \
	venv/bin/arena new adversary my-attack --package && venv/bin/pip install --quiet ./my-attack && \
	venv/bin/arena list | grep my-attack && venv/bin/arena check my-attack && \
	venv/bin/arena run -a my-attack --seeds 2

benchmarks: .venv/demo.ready
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/sphere.py
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/worst.py
	$(BIN)/python benchmarks/paper.py
	$(BIN)/python benchmarks/report.py
	$(BIN)/python benchmarks/leaderboard.py
	$(BIN)/python benchmarks/gradient.py
	$(BIN)/python benchmarks/search.py
	for part in floor variants time memory; do $(BIN)/python benchmarks/robust.py $$part || exit; done
	$(BIN)/python benchmarks/tables.py load
	$(BIN)/python benchmarks/properties.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("$(TOO_OLD)")'
	$(PYTHON) -m venv .venv

.venv/demo.ready: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/%.ready: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
