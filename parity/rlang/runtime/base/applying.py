"""Calling a function for each element, row or group."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.rlang.runtime.base.categories import as_coded
from parity.rlang.runtime.base.counting import crossed, margin_axes
from parity.rlang.runtime.base.frames import as_data_frame, na_omit
from parity.rlang.runtime.base.matrices import as_grid
from parity.rlang.runtime.base.printing import Overview
from parity.rlang.runtime.base.sequences import unlist
from parity.rlang.runtime.base.subscripts import at
from parity.rlang.runtime.data.arguments import count
from parity.rlang.runtime.data.ordering import grouped_positions
from parity.rlang.runtime.data.tables import columns_of, frame_of, take_rows
from parity.rlang.runtime.data.vectors import (
    Names,
    Unsupported,
    Vec,
    as_list,
    is_data,
    is_frame,
    joined,
    lift,
    list_of,
    matrix_of,
)

__all__ = [
    "aggregate",
    "aggregate_by_first",
    "apply",
    "lapply",
    "replicate",
    "sapply",
    "split",
    "tapply",
]

Function = Callable[[Any], Any]


def lapply(x: Any, fun: Function) -> Any:
    value = lift(x)
    return as_list([fun(item) for item in value.items()], value.names)


def _size(result: Any) -> int:
    """Return -1 for a model, or for text that stands for one of R's tables."""
    return len(lift(result)) if is_data(result) and not isinstance(result, Overview) else -1


def simplified(results: list[Any], names: Names | None) -> Any:
    """Return results of one length as a vector or a matrix, and any others as a list."""
    sizes = set(map(_size, results))
    if len(sizes) != 1 or min(sizes) < 1:
        if -1 in sizes:
            raise Unsupported("models simplified to a matrix; use lapply()")
        return as_list(results, names)
    if sizes == {1}:
        return unlist(list_of(results, names), recursive=False)
    parts = [lift(result) for result in results]
    return matrix_of(joined(parts), sizes.pop(), len(parts), parts[0].names, names).python()


def sapply(x: Any, fun: Function, *, simplify: bool = True, use_names: bool = True) -> Any:
    value = lift(x)
    names = value.names
    if names is None and use_names and value.type == "character":
        names = value.texts()
    results = [fun(item) for item in value.items()]
    return simplified(results, names) if simplify else as_list(results, names)


def replicate(n: Any, expr: Callable[[], Any], simplify: bool = True) -> Any:
    return sapply(range(count(n, "n")), lambda _: expr(), simplify=simplify)


def _over_slices(x: Vec, axes: list[int], fun: Function) -> Any:
    dim, sides = tuple(x.dim[axis] for axis in axes), tuple(x.dimnames[axis] for axis in axes)
    results = []
    for places in np.ndindex(dim[::-1]):
        chosen = {axis: place + 1 for axis, place in zip(axes, places[::-1], strict=True)}
        subscripts = (chosen.get(axis, ...) for axis in range(len(x.dim)))
        results.append(lift(fun(at(x.but(is_table=False), *subscripts))))
    if any(len(result) != 1 or result.type in ("list", "factor") for result in results):
        raise Unsupported("apply() over an array, with several results for each part")
    if len(axes) == 1:
        return joined(results).with_names(sides[0]).python()
    titles = x.titles and tuple(x.titles[axis] for axis in axes)
    return joined(results).but(dim=dim, dimnames=sides, titles=titles).python()


def apply(x: Any, margin: Any, fun: Function) -> Any:
    """Return R's ``apply`` to each row (1) or column (2)."""
    value = lift(x) if len(lift(x).dim) > 2 else as_grid(x)
    axis, *others = margin_axes(value, margin)
    if others or len(value.dim) > 2:
        return _over_slices(value, [axis, *others], fun)
    lines = value.grid().T if axis else value.grid()
    results = [fun(Vec(value.type, v).with_names(value.dimnames[1 - axis]).python()) for v in lines]
    if not all(_size(result) == 1 for result in results):
        found = simplified(results, value.dimnames[axis])
        if len(lift(found).dim) < 2 or not value.titles:
            return found
        is_kept = lift(found).dimnames[0] == value.dimnames[1 - axis]
        titles = value.titles[1 - axis] if is_kept else "", value.titles[axis]
        return lift(found).but(titles=titles).python()
    return joined([lift(result) for result in results]).with_names(value.dimnames[axis]).python()


def _grouping(index: Any) -> tuple[Any, list[Names], Names]:
    given = lift(index)
    factors = [as_coded(x) for x in (given.data if given.type == "list" else [given])]
    return *crossed(factors), (given.type == "list" and given.names) or [""] * len(factors)


def tapply(x: Any, index: Any, fun: Function) -> Any:
    value = lift(x)
    cells, sides, titles = _grouping(index)
    if len(cells) != len(value):
        raise DataError("the values and their groups have different lengths")
    filled = np.unique(cells[cells >= 0])
    results = [fun(value.take(np.flatnonzero(cells == cell)).python()) for cell in filled]
    places = np.full(math.prod(map(len, sides)), -1)
    places[filled] = np.arange(len(filled))
    single = all(_size(result) == 1 for result in results)
    found = joined([lift(result) for result in results]) if single else list_of(results)
    shape = {"dim": tuple(map(len, sides)), "dimnames": tuple(sides), "titles": tuple(titles)}
    return found.take(places).but(**shape).python()


def split(x: Any, f: Any, drop: bool = False) -> Any:
    if isinstance(f, str) and f.startswith("~"):
        raise Unsupported("split() by a formula")
    cells, sides, _ = _grouping(f)
    cells = np.resize(cells, len(x if is_frame(x) else lift(x)))
    names: Names = sides[0]
    for side in sides[1:]:
        names = [f"{first}.{second}" for second in side for first in names]
    groups = [(name, np.flatnonzero(cells == cell)) for cell, name in enumerate(names)]
    groups = [(name, rows) for name, rows in groups if len(rows) or not drop]
    parts = [
        take_rows(x, rows) if is_frame(x) else lift(x).take(rows).python() for _, rows in groups
    ]
    return as_list(parts, [name for name, _ in groups])


def aggregate(x: Any, by: Any, fun: Function) -> pd.DataFrame:
    """Return R's ``aggregate`` of a vector or a table by a list of vectors."""
    x = as_data_frame(x) if getattr(x, "ndim", 0) == 2 else x
    measured = columns_of(x) if is_frame(x) else [("x", lift(x).bare())]
    given = lift(by)
    titles = [n or f"Group.{k}" for k, n in enumerate(given.names or [""] * len(given), 1)]
    keys = [lift(key).bare() for key in given.data]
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
    """Return ``aggregate`` with a formula: by the first columns, and without incomplete rows."""
    table = na_omit(frame_of((name, lift(column)) for name, column in columns.items()))
    return aggregate(table.iloc[:, keys:], table.iloc[:, :keys], fun)
