# Exported trees, against predict.

.PHONY: sweep-export test-databases

sweep-export: $(VENV)/.installed ## Compare 500 random trees' Python, SQL and explain with predict
	$(PY) -m tests.sweep.exports

# On Debian: apt-get install postgresql default-jre-headless
test-databases: $(VENV)/.installed ## Run exported SQL on PostgreSQL and Spark, started on loopback
	$(PY) -m pip install --quiet "psycopg[binary]>=3.2,<4" "pyspark>=4,<5"
	$(PY) -m pytest tests/models/rpart/in_databases.py
