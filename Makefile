# `make demo` and `make test` set up all that they need inside this folder.
UV := $(shell command -v uv 2>/dev/null || echo .tools/bin/uv)

.PHONY: demo test test-all lint install lessons docs

demo: install
	@.venv/bin/halfpoint forecast candidates-2022 --after-round 9 --model candidates

PYTEST := OPENBLAS_NUM_THREADS=1 .venv/bin/pytest -n auto --maxprocesses 4 --dist worksteal

test: install
	$(PYTEST) -m "not long"

test-all: install
	$(PYTEST)

lint: install
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

docs: install
	OPENBLAS_NUM_THREADS=1 NO_MKDOCS_2_WARNING=1 .venv/bin/mkdocs build
	@echo "The manual is in build/docs/index.html"

install: | $(UV)
	@$(UV) sync --quiet

.tools/bin/uv:
	@echo "Setting up; the first time takes a minute." >&2
	@python3 -m venv .tools
	@.tools/bin/python -m pip install --quiet uv

lessons: install
	$(UV) run --with jupyterlab jupyter lab examples
