# Every target sets up what it needs, without root. `make help` lists them.
PYTHON ?= python3
VENV := .venv
PY := $(VENV)/bin/python
PARITY := $(VENV)/bin/parity
WORKERS := -n auto --maxprocesses 4 --dist worksteal
PYTEST := $(PY) -m pytest $(WORKERS)
# What the tests compare with, beyond the packages that every private R has.
R_PACKAGES := caret randomForest caTools tidymodels ipred pROC ROCR e1071 haven readr data.table \
	stringr tidyr forcats lubridate purrr plyr reshape2 yaml ranger writexl nanoparquet gridExtra

.PHONY: help demo test lint r test-wheel sweep sweep-forest bench

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 16

demo: r ## Compare Python, R and scikit-learn on the Titanic data
	$(PARITY) compare "Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked" titanic_train --cp 0.005 --seed 1

test: r ## Run the tests against live R
	$(PYTEST) --r=live

lint: $(VENV)/.installed ## Check style, types and the layering of packages
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

test-wheel: r ## Install from a wheel and from a git URL, and use each outside the checkout
	sh tests/installed.sh "$(abspath $(PY))"

sweep: r ## Compare 10,000 random fits with R, bit for bit
	$(PY) -m tests.sweep

sweep-forest: r ## Compare 5,000 random forests with R, bit for bit
	$(PY) -m tests.models.forest.sweep

bench: r ## Time parity, R and the other rivals
	$(PY) -m pip install --quiet -e ".[bench]"
	status=0; for part in speed reading train forests scoring; do $(PY) -m benchmarks.$$part || status=1; done; exit $$status

r: $(VENV)/.installed
	$(PARITY) r install $(addprefix --with ,$(R_PACKAGES))

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(PY) -m pip install --quiet -e ".[dev]"
	touch $@

include make/*.mk
