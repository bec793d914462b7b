# Tests against other Rs than the private one: none at all, and the system's.

SYSTEM_VENV := .venv-system-r
# R 4.5 and newer also take rpy2 3.6.
SYSTEM_RPY2 ?= rpy2==3.5.17

.PHONY: test-no-r test-system-r

# An empty PARITY_HOME hides the private R, so every answer must come from a recording.
test-no-r: $(VENV)/.installed ## Run the tests that need no R, from recorded answers
	home=$$(mktemp -d) && trap 'rm -rf "$$home"' EXIT && \
	PARITY_HOME="$$home" PARITY_R=private $(PYTEST) --r=replay -m "not live_r"

# On Debian: apt-get install r-base-core r-cran-rpart r-cran-survival
test-system-r: $(SYSTEM_VENV)/.installed ## Test the bridge against the R on PATH
	PARITY_R=system $(SYSTEM_VENV)/bin/parity r status
	PARITY_R=system $(SYSTEM_VENV)/bin/python -m pytest --r=live tests/bridge tests/check/plugin/test_plugin.py

$(SYSTEM_VENV)/.installed: pyproject.toml | $(VENV)/.installed
	@command -v R >/dev/null || { echo "test-system-r needs an R on PATH, with rpart and survival" >&2; exit 1; }
	$(PY) -m venv $(SYSTEM_VENV)
	$(SYSTEM_VENV)/bin/python -m pip install --quiet -e . "$(SYSTEM_RPY2)" hypothesis pytest pytest-xdist
	touch $@
