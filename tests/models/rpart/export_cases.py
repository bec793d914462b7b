"""Run a tree's exports on new rows, and compare them with `predict`."""

import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

import parity

HOSTILE = [
    'a"b', "it's", "back\\slash", "`tick`", "x); DROP TABLE t; --", "line\nbreak",
    "é 日本", "%s {0}", "/* c */", "\\'", '""" + 1', "?", ":name", "$1",
]  # fmt: skip


def outputs(tree):
    """Return each (type, level) that the tree can export."""
    levels = tree.ylevels[:1] + tree.ylevels[-1:]
    classes = [("class", None), *(("prob", level) for level in levels)] if levels else []
    return [("node", None), ("vector", None), *classes]


def expected(tree, new, type, level=None):
    predicted = tree.predict(new, type, unseen="missing")
    return (predicted if level is None else predicted[level]).tolist()


def records(new):
    """Return the rows as a program without pandas would hold them."""
    return pa.Table.from_pandas(new, preserve_index=False).to_pylist()


def by_python(tree, new, type, level=None):
    module = {}
    exec(tree.to_python(type, level), module)
    return [module["predict"](row) for row in records(new)]


def by_sqlite(tree, new, type, level=None):
    with closing(sqlite3.connect(":memory:")) as database:
        new.to_sql("t", database, index=False)
        query = f"SELECT {tree.to_sql('sqlite', type, level)} FROM t ORDER BY rowid"
        return [value for (value,) in database.execute(query)]


_DUCKDB = duckdb.connect(config={"threads": 1})


def by_duckdb(tree, new, type, level=None):
    _DUCKDB.register("t", pa.Table.from_pandas(new, preserve_index=False))
    query = f"SELECT {tree.to_sql('duckdb', type, level)} FROM t"
    return [value for (value,) in _DUCKDB.execute(query).fetchall()]


RUNNERS = (by_python, by_sqlite, by_duckdb)


def failures(tree, new):
    """Name each export, and `explain`, that departs from `predict` on these rows."""
    found = [
        f"{run.__name__} {type} {level}"
        for type, level in outputs(tree)
        for run in RUNNERS
        if run(tree, new, type, level) != expected(tree, new, type, level)
    ]
    ends = [tree.explain(new.iloc[[at]], unseen="missing").node for at in range(len(new))]
    return found if ends == expected(tree, new, "node") else [*found, "explain"]


def with_gaps(table, seed=1, share=0.3):
    gaps = np.random.default_rng(seed).random(table.shape) < share
    return table.mask(gaps)


def deep_case():
    """A tree 30 deep, with a surrogate at every node."""
    x = np.arange(40.0)
    table = pd.DataFrame({"x": x / 7, "z": -x * 0.1})
    y = (-1.0) ** x * 1.3**x
    tree = parity.rpart("y ~ x + z", table.assign(y=y), minsplit=2, minbucket=1, cp=-1, xval=0)
    assert tree.depth.max() == 30
    return tree, pd.concat([table, with_gaps(table)], ignore_index=True)


def hostile_case():
    """Names, levels and classes that would be code if they were pasted in."""
    rng = np.random.default_rng(2)
    texts = [*HOSTILE, "${env:HOME}", "", "NULL"]
    codes = rng.integers(len(texts), size=(400, len(HOSTILE)))
    table = pd.DataFrame({name: np.array(texts)[codes[:, k]] for k, name in enumerate(HOSTILE)})
    table[HOSTILE[0]] = codes[:, 1] + rng.normal(size=400)
    label = np.where(codes[:, 1:].sum(axis=1) % 2, "'); --\\", '${x}"\n')
    tree = parity.rpart("y ~ .", table.assign(y=label), cp=0.002, minsplit=10, xval=0)
    assert set(tree.splits.index) == set(HOSTILE)
    return tree, with_gaps(table.head(80)).replace({"NULL": "never seen"})


def typed_case():
    """A rate tree on dates, times, logicals and computed terms."""
    rng = np.random.default_rng(3)
    steps = rng.integers(0, 400, (4, 500))
    table = pd.DataFrame(
        {
            "day": (pd.Timestamp("2023-06-01") + pd.to_timedelta(steps[0], "D")).date,
            "at": pd.Timestamp("2024-01-01") + pd.to_timedelta(steps[1] * 250, "ms"),
            "flag": pd.array(steps[2] > 200, "boolean"),
            "x": 2.0 ** (steps[3] % 8 * 2 - 3),
            "k": pd.Categorical(steps[3] % 5),
        }
    )
    y = rng.poisson(1 + steps[:3].sum(axis=0) / 100 + steps[3] % 8)
    formula = "y ~ day + at + flag + log(x) + k + I(x / as.numeric(k)) + cut(sqrt(x), 3)"
    tree = parity.rpart(formula, table.assign(y=y), method="poisson", cp=0.001, xval=0)
    # The logarithm of these lies exactly on a cut, or is no number.
    new = table.head(100).assign(x=np.resize([*2.0 ** np.arange(-4, 13), 0, -1, np.inf], 100))
    return tree, with_gaps(new)
