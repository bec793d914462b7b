"""The names and the sizes of values."""

from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import words
from parity.rlang.text import names as naming
from parity.rlang.values.frames import GROUPS, column_names, row_index
from parity.rlang.values.vectors import (
    Names,
    integers,
    is_frame,
    labels_of,
    lift,
    made_unique,
    strings,
    text_index,
)

__all__ = [
    "colnames",
    "dim",
    "make_names",
    "make_unique",
    "names",
    "ncol",
    "nrow",
    "rownames",
    "set_colnames",
    "set_names",
    "set_rownames",
    "unlabelled",
    "unname",
]


def _given(names: Names | None) -> Any:
    return None if names is None else strings(names).python()


@singledispatch
def names(x: Any) -> Any:
    """Return R's ``names``, which for a data frame are those of its columns."""
    return _given([*column_names(x)] if is_frame(x) else lift(x).names)


def set_names(x: Any, value: Any) -> Any:
    """``names(x) <- value``"""
    given = None if value is None else lift(value).texts()
    size = x.shape[1] if is_frame(x) else len(lift(x))
    if given is not None and len(given) > size:
        raise DataError(f"there are {len(given)} names for {size} elements")
    padded = None if given is None else given + [None] * (size - len(given))
    if not is_frame(x):
        return lift(x).with_names(padded).python()
    result = x.set_axis(text_index(padded or [""] * size), axis=1)
    if GROUPS in x.attrs:
        renamed = dict(zip(x.columns, result.columns, strict=True))
        result.attrs = x.attrs | {GROUPS: [renamed[name] for name in x.attrs[GROUPS]]}
    return result


def unname(obj: Any) -> Any:
    value = lift(obj)
    if len(value.dim) > 1:
        return value.but(dimnames=(None,) * len(value.dim), titles=()).python()
    return value.bare().python()


def unlabelled(x: Any) -> Any:
    """Return a column without the labels of its table's rows, which in R it does not have."""
    return x.reset_index(drop=True) if isinstance(x, pd.Series) and lift(x).names is None else x


def _side(x: Any, axis: int) -> Any:
    if is_frame(x):
        return _given([*column_names(x)] if axis else labels_of(x.index))
    dimnames = lift(x).dimnames
    return _given(dimnames[axis]) if axis < len(dimnames) else None


def rownames(x: Any) -> Any:
    return _side(x, 0)


def colnames(x: Any) -> Any:
    return _side(x, 1)


def _with_side(x: Any, axis: int, value: Any) -> Any:
    cells, given = lift(x), None if value is None else lift(value).texts()
    if axis >= len(cells.dim) or (given is not None and len(given) != cells.dim[axis]):
        raise DataError("the names do not fit the matrix")
    sides = [given if other == axis else side for other, side in enumerate(cells.dimnames)]
    return cells.but(dimnames=tuple(sides)).python()


def set_rownames(x: Any, value: Any) -> Any:
    """``rownames(x) <- value``"""
    if not is_frame(x):
        return _with_side(x, 0, value)
    index = row_index(None if value is None else lift(value).texts(), len(x))
    if len(index) != len(x) or not index.is_unique:
        raise DataError("each row needs a name of its own")
    return x.set_axis(index)


def set_colnames(x: Any, value: Any) -> Any:
    """``colnames(x) <- value``"""
    return set_names(x, value) if is_frame(x) else _with_side(x, 1, value)


def _shape(x: Any) -> tuple[int, ...]:
    return x.shape if isinstance(x, pd.DataFrame) else lift(x).dim


def dim(x: Any) -> Any:
    return integers(_shape(x)).python() if _shape(x) else None


def nrow(x: Any) -> Any:
    return np.int64(_shape(x)[0]) if _shape(x) else None


def ncol(x: Any) -> Any:
    return integers([*_shape(x), np.nan][1]).python() if _shape(x) else None


def make_names(names: Any, unique: bool = False) -> Any:
    return strings(naming.make_names(words(names), unique)).python()


def make_unique(names: Any, sep: str = ".") -> Any:
    return strings(made_unique(words(names), sep)).python()
