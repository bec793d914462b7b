"""Arrays of any number of dimensions, their sides, and places within them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.rlang.rng import shared_stream
from parity.rlang.runtime.arguments import choice
from parity.rlang.runtime.base.matrices import as_grid
from parity.rlang.runtime.base.names import colnames, dim, rownames, set_colnames, set_rownames
from parity.rlang.runtime.base.replacement import replaced
from parity.rlang.runtime.base.vectors import length
from parity.rlang.values.vectors import (
    NA,
    Unsupported,
    Vec,
    as_list,
    integers,
    is_frame,
    lift,
    strings,
)

__all__ = [
    "array",
    "col_numbers",
    "column_count",
    "dimnames",
    "lower_tri",
    "max_col",
    "row_count",
    "row_numbers",
    "set_diag",
    "set_dim",
    "set_dimnames",
    "upper_tri",
]


#: max.col() takes entries as tied that are this close, as a share of the row's largest size.
_TIED = 1e-5


def row_count(x: Any) -> np.int64:
    """R's ``NROW``, for which a vector is one column."""
    return length(x) if dim(x) is None else np.int64(lift(dim(x)).data[0])


def column_count(x: Any) -> np.int64:
    """R's ``NCOL``."""
    sizes = lift(dim(x)).data
    return np.int64(sizes[1] if len(sizes) > 1 else x is not None)


def shaped(x: Any, sizes: Any) -> Vec:
    value, shape = lift(x).bare(), tuple(int(size) for size in lift(sizes).numbers())
    if value.type in ("list", "factor", "date"):
        raise Unsupported(f"an array of the type {value.type}")
    if shape and math.prod(shape) != len(value):
        raise DataError(f"{len(value)} values do not fill {math.prod(shape)} cells")
    return value.but(dim=shape, dimnames=(None,) * len(shape))


def set_dim(x: Any, value: Any) -> Any:
    """``dim(x) <- value``"""
    return shaped(x, value).python()


def array(data: Any = pd.NA, dim: Any = None, dimnames: Any = None) -> Any:
    cells = lift(data)
    sizes = [len(cells)] if dim is None else dim
    places = np.arange(int(lift(sizes).numbers().prod())) % max(len(cells), 1)
    return set_dimnames(shaped(cells.take(places), sizes), dimnames)


def dimnames(x: Any) -> Any:
    if is_frame(x):
        return as_list([rownames(x), colnames(x)], None)
    value = lift(x)
    if not any(value.dimnames):
        return None
    sides = [None if side is None else strings(side).python() for side in value.dimnames]
    return as_list(sides, value.titles if value.is_table or any(value.titles) else None)


def set_dimnames(x: Any, value: Any) -> Any:
    """``dimnames(x) <- value``"""
    given = lift(value)
    if is_frame(x):
        return set_colnames(set_rownames(x, given.data[0]), given.data[1])
    cells = lift(x)
    sides = [lift(side).texts() or None for side in given.data]
    sides += [None] * (len(cells.dim) - len(sides))
    if [len(side) if side else n for side, n in zip(sides, cells.dim, strict=True)] != [*cells.dim]:
        raise DataError("the names do not fit the array")
    titles = [*(title or "" for title in given.names or ()), *[""] * len(sides)][: len(sides)]
    return cells.but(dimnames=tuple(sides), titles=tuple(titles)).python()


def _places(x: Any) -> Any:
    return np.indices(as_grid(x).dim) + 1


def row_numbers(x: Any) -> Any:
    """R's ``row``."""
    return _places(x)[0]


def col_numbers(x: Any) -> Any:
    """R's ``col``."""
    return _places(x)[1]


def upper_tri(x: Any, diag: bool = False) -> Any:
    rows, columns = _places(x)
    return rows <= columns if diag else rows < columns


def lower_tri(x: Any, diag: bool = False) -> Any:
    return ~upper_tri(x, not diag)


def set_diag(x: Any, value: Any) -> Any:
    """``diag(x) <- value``"""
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


def max_col(m: Any, ties_method: str = "random") -> Any:
    """Return the column, from 1, with each row's greatest entry."""
    picks: dict[str, Callable[[Any], Any]] = {
        "random": _greatest_at_random,
        "first": np.argmax,
        "last": lambda row: len(row) - 1 - np.argmax(row[::-1]),
    }
    pick = picks[choice(ties_method, *picks)]
    grid = as_grid(m).to("double").grid()
    return integers([NA if np.isnan(row).any() else pick(row) + 1 for row in grid]).python()
