"""Tables as R makes them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.porting.rlike.vectors import factor
from parity.porting.translate.values import (
    as_series,
    has_labels,
    is_empty,
    is_grid,
    is_scalar,
    kind_of,
)

Measure = Callable[[pd.DataFrame], Any]


def table(*columns: Any, names: list[str] | None = None) -> pd.Series | pd.DataFrame:
    """Return R's ``table`` of one or two vectors: paired by position, with their unused levels.

    Examples
    --------
    >>> table(factor(["a", "a"], levels=["a", "b"])).to_dict()
    {'a': 2, 'b': 0}
    """
    coded = [as_series(c) if kind_of(c) == "factor" else factor(c) for c in columns]
    titles = names or [""] * len(coded)
    axes = [c.cat.categories.rename(title) for c, title in zip(coded, titles, strict=True)]
    codes = np.array([column.cat.codes for column in coded])
    counts = np.zeros([len(axis) for axis in axes], np.int64)
    np.add.at(counts, tuple(codes[:, (codes >= 0).all(axis=0)]), 1)
    return pd.Series(counts, axes[0]) if len(axes) == 1 else pd.DataFrame(counts, *axes)


def rbind(*parts: Any) -> Any:
    """Return R's ``rbind`` of data frames, matrices and vectors. Empty parts are left out.

    Examples
    --------
    >>> rbind([], [1, 2], [3, 4]).tolist()
    [[1, 2], [3, 4]]
    """
    given = [part for part in parts if not is_empty(part)]
    frames = [part for part in parts if isinstance(part, pd.DataFrame) and part.shape[1]]
    if not frames:
        named = next((p.index for p in given if isinstance(p, pd.Series) and has_labels(p)), None)
        return np.vstack(given) if named is None else pd.DataFrame(np.vstack(given), columns=named)
    columns = next((frame for frame in frames if len(frame)), frames[0]).columns
    rows = [
        part[columns]
        if isinstance(part, pd.DataFrame)
        else pd.DataFrame(
            [part] if isinstance(part, dict) else np.atleast_2d(part), columns=columns
        )
        for part in given
    ]
    joined = pd.concat(rows, ignore_index=not has_labels(rows[0]))
    for name in columns:
        if kind_of(rows[0][name]) == "factor":
            found = (
                r[name].cat.categories if kind_of(r[name]) == "factor" else r[name].dropna()
                for r in rows
            )
            levels = list(dict.fromkeys(level for part in found for level in part))
            joined[name] = factor(joined[name], levels, ordered=rows[0][name].cat.ordered)
    return joined


def cbind(*parts: Any) -> pd.DataFrame:
    """Join data frames, and dicts of named columns, side by side by position, as R does.

    Examples
    --------
    >>> cbind(pd.DataFrame({"a": [1]}, index=[7]), {"b": pd.Series([2])}).to_dict("index")
    {7: {'a': 1, 'b': 2}}
    """
    columns = [pair for part in parts for pair in part.items()]
    size = max(len(as_series(values)) for _, values in columns)
    tables = [part for part in parts if is_grid(part) and len(part) == size]
    index = next((t.index for t in tables if has_labels(t)), tables[0].index if tables else None)
    placed = [
        pd.Series([v] * size if is_scalar(v) else as_series(v).array, name=name)
        for name, v in columns
    ]
    if any(len(column) != size for column in placed):
        raise DataError("the columns to be joined have different lengths")
    joined = pd.concat(placed, axis=1)
    return joined if index is None else joined.set_axis(index)


def _groups(data: pd.DataFrame, by: list[str]) -> list[Any]:
    numbers = data.groupby(by, dropna=False).ngroup().to_numpy()
    order = np.argsort(numbers, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1)


def summarize(data: pd.DataFrame, by: list[str], measures: dict[str, Measure]) -> pd.DataFrame:
    """Return dplyr's ``summarize`` by groups, for measures that pandas' ``agg`` cannot state.

    Examples
    --------
    >>> data = pd.DataFrame({"g": ["a", "a"], "x": [1, 2], "w": [3, 4]})
    >>> summarize(data, ["g"], {"total": lambda d: (d["x"] * d["w"]).sum()}).to_dict("records")
    [{'g': 'a', 'total': 11}]
    """
    groups = _groups(data, by)
    result = data[by].iloc[[rows[0] for rows in groups]].reset_index(drop=True)
    for name, measure in measures.items():
        result[name] = [as_series(measure(data.iloc[rows])).item() for rows in groups]
    return result


def by_group(data: pd.DataFrame, by: list[str], compute: Measure) -> pd.Series:
    """Compute a column within each group, as dplyr's grouped ``mutate`` and ``filter`` do.

    Examples
    --------
    >>> data = pd.DataFrame({"g": ["a", "b", "a"], "x": [1, 5, 3]})
    >>> by_group(data, ["g"], lambda d: d["x"] / d["x"].sum()).tolist()
    [0.25, 1.0, 0.75]
    """
    parts = []
    for rows in _groups(data, by):
        values = compute(data.iloc[rows])
        parts.append(pd.Series(values if is_scalar(values) else as_series(values).array, rows))
    return pd.concat(parts).sort_index().set_axis(data.index)


def add_margins(counts: pd.DataFrame) -> pd.DataFrame:
    """Return R's ``addmargins`` of a two-way table.

    Examples
    --------
    >>> add_margins(table(["a", "b"], ["x", "x"])).loc["Sum"].tolist()
    [2, 2]
    """
    result = counts.set_axis(counts.index.astype(object)).set_axis(
        counts.columns.astype(object), axis=1
    )
    result["Sum"] = result.sum(axis=1)
    result.loc["Sum"] = result.sum()
    return result


def expand_grid(columns: dict[str, Any]) -> pd.DataFrame:
    """Return R's ``expand.grid``: every combination, the first column changing fastest.

    Examples
    --------
    >>> expand_grid({"a": [1, 2], "b": [5, 6]}).to_numpy().tolist()
    [[1, 5], [2, 5], [1, 6], [2, 6]]
    """
    given = {name: as_series(values) for name, values in reversed(columns.items())}
    grid = pd.MultiIndex.from_product(list(given.values()), names=list(given)).to_frame(index=False)
    for name, values in given.items():
        if kind_of(values) == "text":
            grid[name] = factor(grid[name], values.drop_duplicates())
    return grid[list(columns)]
