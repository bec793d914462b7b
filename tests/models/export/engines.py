"""Run a model's exports on new rows, and compare them and its explanations with `predict`."""

import sqlite3
import warnings
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from parity.models.common.explanation import Shares


def outputs(model):
    """Return each (type, level) that the model can export."""
    levels = model.levels[:1] + model.levels[-1:]
    others = [(type, None) for type in model.export_types if type != "prob"]
    return others + [("prob", level) for level in levels]


def plain(values):
    return [None if pd.isna(value) else value for value in values]


def expected(model, new, type, level=None):
    with warnings.catch_warnings(action="ignore"):
        predicted = model.without_draws().predict(new, type, unseen="missing")
    return plain((predicted if level is None else predicted[level]).tolist())


def agrees(found, model, new, type, level=None):
    """Trees and forests must be exact. Of two probabilities, the first is 1 less the second."""
    right = expected(model, new, type, level)
    is_number = isinstance(next(filter(None, right), None), float)
    if not (is_number and model.export_tolerance(type)):
        return plain(found) == right
    found, right = (np.array(values, float) for values in (found, right))
    return np.allclose(found, right, 1e-12, 1e-15 * (type == "prob"), equal_nan=True)


def records(new):
    """Return the rows as a program without pandas would hold them."""
    return pa.Table.from_pandas(new, preserve_index=False).to_pylist()


def by_python(model, new, type, level=None):
    module = {}
    exec(model.to_python(type, level), module)
    return plain(module["predict"](row) for row in records(new))


def sqlite(query, new=None):
    with closing(sqlite3.connect(":memory:")) as database:
        if new is not None:
            new.to_sql("t", database, index=False)
        return [value for (value,) in database.execute(query)]


def by_sqlite(model, new, type, level=None):
    return sqlite(f"SELECT {model.to_sql('sqlite', type, level)} FROM t ORDER BY rowid", new)


_DUCKDB = duckdb.connect(config={"threads": 1})


def duck(query):
    return [value for (value,) in _DUCKDB.execute(query).fetchall()]


def by_duckdb(model, new, type, level=None):
    numbered = new.assign(place=range(len(new)))
    _DUCKDB.register("t", pa.Table.from_pandas(numbered, preserve_index=False))
    return duck(f"SELECT {model.to_sql('duckdb', type, level)} FROM t ORDER BY place")


RUNNERS = (by_python, by_sqlite, by_duckdb)


def explains(model, row):
    """Tell whether a row's path ends at its prediction, or its shares add up to it."""
    with warnings.catch_warnings(action="ignore"):
        why = model.explain(row, unseen="missing")
        predicted = model.for_batches().predict(
            row, "class" if model.levels else model.mean_type, unseen="missing"
        )
    if not str(why) or plain([why.prediction]) != plain(predicted):
        return False
    final = getattr(model, "final_model", model)
    columns = row if final is model else model.final_columns(row, "missing")
    if not isinstance(why, Shares):
        if "where" in final.export_types:
            return [final.frame.index.get_loc(why.node) + 1] == expected(final, columns, "where")
        return [why.node] == expected(final, columns, "node")
    if why.prediction is None:
        return np.isnan(why.total)
    if final.kind == "gbm" and model.levels:
        level, link = model.label_of(why.prediction), final.predict(columns, unseen="missing")
        right = link[level].item() if link.ndim > 1 else link.item()
        right *= 1 if link.ndim > 1 or level == final.levels[final.event] else -1
    elif "link" in final.export_types:
        (right,) = expected(final, columns, "link")
    elif model.levels:
        (right,) = expected(model, row, "prob", model.label_of(why.prediction))
    else:
        right = why.prediction
    shares = why.table["share"]
    return [shares.sum(), why.total] == pytest.approx([right] * 2, abs=1e-12 * shares.abs().sum())


def failures(model, new, explained=12):
    """Name each export, self-test or explanation that departs from `predict` on these rows."""
    found = [
        f"{run.__name__} {type} {level}"
        for type, level in outputs(model)
        for run in RUNNERS
        if not agrees(run(model, new, type, level), model, new, type, level)
    ]
    for dialect, run in (("sqlite", sqlite), ("duckdb", duck)):
        if run(model.to_sql(dialect, self_test=True)) != [0]:
            found.append(f"self-test {dialect}")
    rows = (new.iloc[[at]] for at in range(len(new))[-explained:])
    return found if all(explains(model, row) for row in rows) else [*found, "explain"]
