"""Summaries of groups: ``aggregate`` and ``ave``."""

from typing import Any

import numpy as np
import pandas as pd

from parity.rlang.runtime.base.apply import Function
from parity.rlang.runtime.base.data_frames import as_data_frame
from parity.rlang.runtime.base.factors import as_coded, interaction
from parity.rlang.runtime.base.replacement import replaced
from parity.rlang.runtime.base.summaries import mean
from parity.rlang.runtime.stats.missing import na_omit
from parity.rlang.values.frames import columns_of, frame_of
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.ordering import grouped_positions
from parity.rlang.values.vectors import RValue, Unsupported, Vec, joined


def aggregate(x: RValue, by: RValue, fun: Function) -> pd.DataFrame:
    """stats' `aggregate`: a function's result for each column and each group of a list
    of vectors.
    """
    x = as_data_frame(x) if getattr(x, "ndim", 0) == 2 else x
    measured = columns_of(x) if is_frame(x) else [("x", lift(x).bare())]
    given = lift(by).parts()
    titles = [name or f"Group.{at}" for at, (name, _) in enumerate(given, 1)]
    keys = [lift(key).bare() for _, key in given]
    whole = np.flatnonzero(~np.any([key.missing for key in keys], axis=0))
    codes = [as_coded(key).data[whole] for key in reversed(keys)]
    groups = [whole[rows] for rows in grouped_positions(codes)]
    first = np.array([rows[0] for rows in groups], np.intp)
    columns = [(title, key.take(first)) for title, key in zip(titles, keys, strict=True)]
    for name, column in measured:
        results = joined([lift(fun(column.take(rows).python())) for rows in groups])
        if len(results) != len(groups):
            raise Unsupported("aggregate() with several results for each group")
        columns.append((name, results))
    return frame_of(columns)


def aggregate_by_first(columns: dict[str, Any], keys: int, fun: Function) -> pd.DataFrame:
    """stats' `aggregate`: its formula, by the first `keys` columns, and without incomplete rows."""
    table = na_omit(frame_of((name, lift(column)) for name, column in columns.items()))
    return aggregate(table.iloc[:, keys:], table.iloc[:, :keys], fun)


def ave(x: RValue, *groups: RValue, fun: Function = mean) -> RValue:
    """stats' `ave`: `x` with each group's elements replaced by a function of them, by default the
    mean.
    """
    value = result = lift(x)
    codes = lift(interaction(*groups)).data if groups else np.zeros(len(value))
    for rows in grouped_positions([np.resize(codes, len(value))]):
        if not np.isnan(codes[rows[0] % len(codes)]):
            result = replaced(result, rows, lift(fun(value.take(rows).python())))
    return result.python()


def aggregate_others(
    data: pd.DataFrame, columns: dict[str, Any], fun: Function, *, as_keys: bool
) -> pd.DataFrame:
    """stats' `aggregate`: its formula, where one side is `columns`, and the other a dot."""
    others = {name: column for name, column in columns_of(data) if name not in columns}
    if as_keys:
        return aggregate_by_first(others | columns, len(others), fun)
    # R binds the measured columns into a matrix, in which a factor is its codes.
    cells = joined([x.to("integer") if x.type == "factor" else x for x in others.values()])
    parts = np.split(cells.data, len(others))
    measured = {name: Vec(cells.type, part) for name, part in zip(others, parts, strict=True)}
    return aggregate_by_first(columns | measured, len(columns), fun)
