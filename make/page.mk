# The comparison with scikit-learn: its page in a browser, and the causes over 1,000 random cases.

.PHONY: test-page causes

test-page: $(VENV)/.installed ## Test the comparison page and the validation report in headless Chromium (CHROMIUM names the program)
	$(PY) -m pytest tests/check/compare/page_in_browser.py tests/check/report/report_in_browser.py

causes: $(VENV)/.installed ## Count the differences from scikit-learn that get a cause
	$(PY) benchmarks/causes.py
