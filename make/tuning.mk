# The splitters, the scores and train, against caret and its neighbours.

.PHONY: sweep-tuning

sweep-tuning: r ## Compare 500 random cases of each splitter and score, and 1,000 of train, with R
	$(PY) -m tests.tuning.sweep
