# Every target sets up what it needs, without root. `make help` lists them.
PYTHON ?= python3
VENV := .venv
PY := $(VENV)/bin/python
PARITY := $(VENV)/bin/parity
WORKERS := -n auto --maxprocesses 4 --dist worksteal
PYTEST := $(PY) -m pytest $(WORKERS)
# What the tests compare with, beyond the packages that every private R has.
R_PACKAGES := caret randomForest caTools tidymodels ipred pROC ROCR e1071 haven readr data.table \
	stringr tidyr forcats lubridate purrr plyr reshape2 yaml ranger fs writexl nanoparquet \
	gridExtra tree gbm ISLR2

.PHONY: help demo test test-long test-blas lint r test-wheel sweep sweep-tree sweep-forest sweep-gbm bench

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 16

demo: $(VENV)/.usable ## Compare Python, R and scikit-learn on the Titanic data
	$(PARITY) r install
	$(PARITY) compare "Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked" titanic_train --cp 0.005 --seed 1

test: r ## Run the tests against live R
	$(PYTEST) --r=live -m "not long"

test-long: r ## Run the long tests: ports of whole labs, of R's help pages and of idioms, and the manual's examples
	$(PYTEST) --r=live -m long --dist loadfile

# OpenBLAS picks its code by the processor, and each kind rounds in its own way.
test-blas: r ## Run the tests that touch BLAS as on other processors
	for core in Haswell Sandybridge; do OPENBLAS_CORETYPE=$$core $(PYTEST) --r=live -m blas || exit; done

lint: $(VENV)/.installed ## Check style, types and the layering of packages
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

test-wheel: r ## Install from a wheel and from a git URL, and use each outside the checkout
	sh tests/installed.sh "$(abspath $(PY))"

sweep: r ## Compare 10,000 random fits with R, bit for bit
	$(PY) -m tests.sweep

sweep-tree: r ## Compare 3,000 random fits of the package tree with R, bit for bit
	$(PY) -m tests.models.tree.sweep

sweep-forest: r ## Compare 5,000 random forests with R, bit for bit
	$(PY) -m tests.models.forest.sweep

sweep-gbm: r ## Compare 3,000 random fits of gbm with R, bit for bit
	$(PY) -m tests.models.gbm.sweep

bench: r ## Time parity, R and the other rivals; with BESIDE=DIR, another checkout too
	$(PY) -m pip install --quiet -e ".[bench]"
	status=0; for part in speed reading train deviance_trees forests boosting scoring exports \
		$(if $(BESIDE),"first_fit --beside $(BESIDE)" "ports --beside $(BESIDE)" "beside $(BESIDE)",first_fit ports); \
		do $(PY) -m benchmarks.$$part || status=1; done; exit $$status

r: $(VENV)/.installed
	$(PARITY) r install $(addprefix --with ,$(R_PACKAGES))

$(VENV)/.usable: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(PY) -m pip install --quiet -e .
	touch $@

$(VENV)/.installed: $(VENV)/.usable
	$(PY) -m pip install --quiet -e ".[dev]"
	touch $@

include make/*.mk
