PYTHON ?= python3
BIN := .venv/bin
TOO_OLD := Python 3.11 or later is needed. Name one, as in: make demo PYTHON=python3.12

.PHONY: demo test lint wheel-check speed benchmarks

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

# Every time in docs/speed.md. It needs a machine that is doing nothing else.
speed: .venv/test.ready
	$(BIN)/python -m compileall -q arena adversaries learners
	$(BIN)/python benchmarks/runs.py
	$(BIN)/python benchmarks/commands.py
	$(BIN)/python benchmarks/players.py
	$(BIN)/python benchmarks/gradient.py time
	$(BIN)/python benchmarks/robust.py time
	$(BIN)/python benchmarks/robust.py memory
	$(BIN)/python benchmarks/tables.py load
	$(BIN)/python benchmarks/report.py

benchmarks: speed
	$(BIN)/python benchmarks/sphere.py
	$(BIN)/python benchmarks/worst.py
	$(BIN)/python benchmarks/paper.py
	$(BIN)/python benchmarks/leaderboard.py
	$(BIN)/python benchmarks/gradient.py
	$(BIN)/python benchmarks/search.py
	$(BIN)/python benchmarks/robust.py floor
	$(BIN)/python benchmarks/robust.py variants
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
