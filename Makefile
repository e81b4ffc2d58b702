# Needs Python 3.14+, pip and make. Everything is installed inside this folder.
PYTHON ?= python3
UV := .tools/bin/uv
SYNC := $(UV) sync --quiet --frozen --inexact --python $(PYTHON)
BIN := .venv/bin

.PHONY: examples install develop test lint portfolio clean

examples: install  ## install, and prove the examples
	@set -e; for problem in examples/*.p; do $(BIN)/prove $$problem --budget 30 --no-memory; echo; done

install: $(UV)  ## put `prove` and `proofrace` in .venv/bin
	$(SYNC) --no-dev

develop: $(UV)
	$(SYNC)

test: develop  ## install, and run the tests
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/pytest

lint: develop
	$(UV) lock --check --python $(PYTHON)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

portfolio: install  ## rebuild the default portfolio from the committed runs
	$(BIN)/proofrace train matrix/runs.jsonl.xz --cores 2 --out portfolios/data/portfolio.json

clean:
	rm -rf .tools .venv build dist *.egg-info

$(UV):
	$(PYTHON) -m pip install --quiet --target .tools 'uv>=0.14'
