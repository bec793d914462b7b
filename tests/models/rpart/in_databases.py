"""Exported SQL on a real PostgreSQL and on Spark, both started here on loopback.

`make test-databases` runs this. A missing server or Java is a failure.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from psycopg import sql
from pyspark.sql import SparkSession

import parity
from tests.models.rpart.export_cases import deep_case, expected, hostile_case, records, typed_case
from tests.sweep.exports import export_case

pytestmark = pytest.mark.filterwarnings("ignore::parity.ParityWarning")


def titanic_case():
    train, test = parity.load_dataset("titanic_train"), parity.load_dataset("titanic_test")
    formula = "Survived ~ factor(Pclass) + Sex + Age + I(SibSp + Parch) + log(Fare) + Embarked"
    return parity.rpart(formula, train, method="class", cp=0.002, xval=0), test


CASES = {case.__name__: case for case in (titanic_case, deep_case, hostile_case, typed_case)}
CASES |= {f"sweep {seed}": lambda seed=seed: export_case(seed) for seed in (2, 3, 4, 9)}
POSTGRES_TYPES = {
    pa.types.is_floating: "double precision",
    pa.types.is_integer: "bigint",
    pa.types.is_boolean: "boolean",
    pa.types.is_date: "date",
    pa.types.is_timestamp: "timestamp",
    pa.types.is_duration: "interval",
}


def outputs(tree):
    classes = [("class", None), ("prob", tree.ylevels[0])] if tree.ylevels else [("vector", None)]
    return [("node", None), *classes]


@pytest.fixture(scope="module")
def postgres():
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    programs = Path(next(filter(None, found), None) or pytest.fail("PostgreSQL is missing")).parent
    user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, timeout=300)

        run("initdb", "-U", "tests", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
        try:
            with psycopg.connect(host="127.0.0.1", port=port, user="tests", dbname="postgres") as c:
                yield c
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
        with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as session:
            yield session


@pytest.mark.parametrize("name", CASES)
def test_postgres(postgres, name):
    tree, new = CASES[name]()
    new = new.assign(row=range(len(new)))
    columns = [
        sql.Identifier(field.name)
        + sql.SQL(
            next((f" {t}" for test, t in POSTGRES_TYPES.items() if test(field.type)), " text")
        )
        for field in pa.Schema.from_pandas(new, preserve_index=False)
    ]
    with postgres.transaction(force_rollback=True):
        postgres.execute(sql.SQL("CREATE TABLE t ({})").format(sql.SQL(", ").join(columns)))
        with postgres.cursor().copy("COPY t FROM STDIN") as copy:
            for record in records(new):
                copy.write_row(list(record.values()))
        for type, level in outputs(tree):
            query = f'SELECT {tree.to_sql("postgres", type, level)} FROM t ORDER BY "row"'
            theirs = [value for (value,) in postgres.execute(query)]
            assert theirs == expected(tree, new, type, level), type


@pytest.mark.parametrize("name", CASES)
def test_spark(spark, name, tmp_path):
    tree, new = CASES[name]()
    table = pa.Table.from_pandas(new, preserve_index=False)
    pq.write_table(table, tmp_path / "t.parquet", coerce_timestamps="us")
    spark.read.parquet(str(tmp_path / "t.parquet")).createOrReplaceTempView("t")
    selected = ", ".join(tree.to_sql("spark", *output) for output in outputs(tree))
    rows = spark.sql(f"SELECT {selected} FROM t").collect()
    for at, (type, level) in enumerate(outputs(tree)):
        assert [row[at] for row in rows] == expected(tree, new, type, level), type
