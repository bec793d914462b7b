"""Matrices: making them, their diagonals and triangles, and their rows and columns."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.engine import extended
from parity.rlang.rng import shared_stream
from parity.rlang.runtime.arguments import choice, count
from parity.rlang.runtime.base.replacement import replaced
from parity.rlang.values.frames import cells_of, columns_of, frame_of
from parity.rlang.values.keeping import row_by_row
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.number_options import number_texts
from parity.rlang.values.row_labels import is_default
from parity.rlang.values.vectors import (
    NA,
    RValue,
    Unsupported,
    Vec,
    doubles,
    integers,
    labels_of,
    matrix_of,
    strings,
)

#: max.col() takes entries as tied that are this close, as a share of the row's largest size.
_TIED = 1e-5


def matrix(
    data: RValue = pd.NA,
    nrow: RValue = None,
    ncol: RValue = None,
    byrow: bool = False,
    dimnames: RValue = None,
) -> RValue:
    """R's `matrix`: the values, repeated if need be, filled in by column or else `byrow`."""
    x = lift(data)
    rows, columns = (None if size is None else count(size, "a size") for size in (nrow, ncol))
    if rows is None:
        rows = math.ceil(len(x) / (columns or 1))
    if columns is None:
        columns = math.ceil(len(x) / max(rows, 1))
    places = np.arange(rows * columns) % max(len(x), 1)
    cells = x.bare().take(places.reshape(rows, columns).ravel(order="F") if byrow else places)
    sides = lift(dimnames)
    names = [lift(side).texts() or None for side in [*sides.data, None, None][:2]]
    titles = tuple(title or "" for title in sides.names or ())
    return matrix_of(cells, rows, columns, *names).but(titles=titles).python()


def as_grid(x: Any) -> Vec:
    """Return R's ``as.matrix``, in which a data frame with text has its numbers formatted."""
    if is_frame(x):
        columns = columns_of(x)
        if any(column.type in ("character", "factor", "date") for _, column in columns):
            x = frame_of(((name, _formatted(column)) for name, column in columns), x.index)
    value = cells_of(x)
    return value if len(value.dim) == 2 else matrix_of(value, len(value), 1, value.names, None)


def _formatted(x: Vec) -> Vec:
    if not x.is_number:
        return x
    texts = number_texts(x.data.tolist(), 15 if x.type == "integer" else None)
    return strings(None if absent else text for text, absent in zip(texts, x.missing, strict=True))


def as_matrix(x: RValue) -> RValue:
    """R's `as.matrix`: a table as a matrix of one type, or a vector as one column."""
    return as_grid(x).python()


def transposed(x: Vec) -> Vec:
    sides = {"dim": x.dim[::-1], "dimnames": x.dimnames[::-1], "titles": x.titles[::-1]}
    return x.but(data=x.grid().ravel(), **sides)


def t(x: RValue) -> RValue:
    """R's `t`: the matrix with its rows as columns. A vector becomes one row."""
    return transposed(as_grid(x)).python()


def diag(x: RValue = 1, nrow: RValue = None) -> RValue:
    """R's `diag`: a matrix's diagonal, or a matrix with this diagonal.

    One number gives a unit matrix.
    """
    value = cells_of(x)
    if len(value.dim) == 2:
        size = min(value.dim)
        rows, columns = (side and side[:size] for side in value.dimnames)
        cells = Vec(value.type, value.grid().diagonal())
        return cells.with_names(rows if rows == columns else None).python()
    if value.type == "logical":
        raise Unsupported("diag() of TRUE and FALSE")
    if len(value) == 1 and nrow is None:
        return np.eye(count(x))
    size = len(value) if nrow is None else count(nrow)
    cells = Vec(value.type, np.diag(value.recycled(size).numbers()).ravel())
    names = value.names if size == len(value) else None
    return matrix_of(cells, size, size, names, names).python()


def _along(x: Any, axis: int, skipna: bool, function: Callable[[Any], Any]) -> pd.Series:
    value = cells_of(x)
    if len(value.dim) != 2:
        raise DataError("this needs a matrix or a data frame")
    value.numbers()
    lines = value.grid().T if axis else value.grid()
    if skipna and np.isnan(lines).any():
        results = [function(line[None, ~np.isnan(line)])[0] for line in lines]
    else:
        results = function(lines)
    names = labels_of(x.index) if is_frame(x) and not axis else value.dimnames[axis]
    rows = None if axis else x.index if is_frame(x) else value.labels()
    if rows is not None and rows.dtype.kind in "iu" and not is_default(rows):
        return doubles(results).but(index=rows, named=names is not None).series()
    return doubles(results).with_names(names).series()


def row_sums(x: RValue, skipna: bool = False) -> pd.Series:
    """R's `rowSums`: the sum of each row. `skipna` is ``na.rm``."""
    return _along(x, 0, skipna, extended.row_totals)


def col_sums(x: RValue, skipna: bool = False) -> pd.Series:
    """R's `colSums`: the sum of each column. `skipna` is ``na.rm``."""
    return _along(x, 1, skipna, extended.row_totals)


def row_means(x: RValue, skipna: bool = False) -> pd.Series:
    """R's `rowMeans`: the mean of each row. `skipna` is ``na.rm``."""
    return _along(x, 0, skipna, extended.row_means)


def col_means(x: RValue, skipna: bool = False) -> pd.Series:
    """R's `colMeans`: the mean of each column. `skipna` is ``na.rm``."""
    return _along(x, 1, skipna, extended.row_means)


def _places(x: Any) -> Any:
    return np.indices(as_grid(x).dim) + 1


def row_numbers(x: RValue) -> RValue:
    """R's `row`: a matrix that has in each cell the number of its row, from 1."""
    return _places(x)[0]


def col_numbers(x: RValue) -> RValue:
    """R's `col`: a matrix that has in each cell the number of its column, from 1."""
    return _places(x)[1]


def upper_tri(x: RValue, diag: bool = False) -> RValue:
    """R's `upper.tri`: a matrix that is true above the diagonal, and with `diag` on it."""
    rows, columns = _places(x)
    return rows <= columns if diag else rows < columns


def lower_tri(x: RValue, diag: bool = False) -> RValue:
    """R's `lower.tri`: a matrix that is true below the diagonal, and with `diag` on it."""
    return ~upper_tri(x, not diag)


def set_diag(x: RValue, value: RValue) -> RValue:
    """R's `diag<-`: the matrix with a new diagonal."""
    cells = lift(x)
    if len(cells.dim) != 2:
        raise Unsupported("a diagonal in what is not a matrix")
    return replaced(cells, np.arange(min(cells.dim)) * (cells.dim[0] + 1), lift(value)).python()


def _greatest_at_random(row: Any) -> int:
    """Each entry that ties with the best so far takes its place with a fair chance."""
    tolerance, best, ties = _TIED * np.abs(row[np.isfinite(row)]).max(initial=0), 0, 1
    level = row[0]
    for at in range(1, len(row)):
        if row[at] > level + tolerance:
            level, best, ties = row[at], at, 1
        elif row[at] >= level - tolerance:
            ties += 1
            best = at if ties * shared_stream().runif(1)[0] < 1 else best
    return best


@row_by_row("m")
def max_col(m: RValue, ties_method: str = "random") -> RValue:
    """R's `max.col`: the column, from 1, with each row's greatest entry. By default ties
    are drawn.
    """
    picks: dict[str, Callable[[Any], Any]] = {
        "random": _greatest_at_random,
        "first": np.argmax,
        "last": lambda row: len(row) - 1 - np.argmax(row[::-1]),
    }
    pick = picks[choice(ties_method, *picks)]
    grid = as_grid(m).to("double").grid()
    return integers([NA if np.isnan(row).any() else pick(row) + 1 for row in grid]).python()
