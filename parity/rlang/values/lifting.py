"""A lab's Python values as R's vectors. `vectors` has the table of their forms."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.rlang.values.columns import MAX_INTEGER, as_vector, moment_type
from parity.rlang.values.python_forms import R_CLASS, RList
from parity.rlang.values.row_labels import is_default, is_renumbered, only_counts
from parity.rlang.values.times import SECONDS_PER_UNIT
from parity.rlang.values.vector import Vector
from parity.rlang.values.vectors import (
    MOMENTS,
    NA,
    NAMED,
    NULL,
    Floats,
    Names,
    Unsupported,
    Vec,
    integers,
    is_scalar,
    joined,
    labels_of,
    list_of,
    logicals,
    objects,
)

T = TypeVar("T")
_CONTAINERS = (
    *(Vec, pd.Series, pd.DataFrame, np.ndarray, list, tuple, range, dict),
    *(pd.Index, pd.api.extensions.ExtensionArray),
)
#: By a reader and the id of an object that is still in use, what `once` has read of it.
_READ: dict[tuple[object, int], Any] = {}
#: A longer column of text is not worth holding twice.
_MOST_KEPT = 200_000


def lift(value: Any) -> Vec:
    """Return a lab's value as R sees it. A data frame is the list of its columns."""
    if isinstance(value, Vec):
        return value
    if isinstance(value, pd.Series):
        return _from_series(value)
    if isinstance(value, np.ndarray):
        return _from_array(value)
    if value is None:
        return NULL
    if is_scalar(value):
        return _from_scalar(value)
    if isinstance(value, pd.DataFrame):
        return _from_frame(value)
    if isinstance(value, dict):
        return list_of(value.values(), map(str, value))
    if isinstance(value, RList):
        return list_of(value, value.names)
    if isinstance(value, range):
        return integers(value)
    if isinstance(value, list | tuple):
        if value and all(map(is_scalar, value)):
            return joined([_from_scalar(item) for item in value])
        return list_of(value)
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        return _cells(pd.Series(value))
    raise Unsupported("this kind of value in the place of data")


def from_column(series: pd.Series) -> Vec:
    """Return a column of a model's table, which may be of any type that `as_vector` takes.

    Unlike in a lab's values, every NaN there is NA, and every ``datetime64`` is a time.
    """
    vector = as_vector(series)
    if vector.coded:
        return _decoded(vector)
    data = np.where(vector.missing, NA, vector.values)
    if vector.kind == "logical":
        return Vec("logical", data)
    whole = series.dtype.kind in "iu" or pd.api.types.infer_dtype(series) == "integer"
    is_integer = whole and not (np.abs(data) > MAX_INTEGER).any()
    return Vec("integer" if is_integer else moment_type(series, vector) or "double", data)


def is_data(value: Any) -> bool:
    """Tell what `lift` takes from a function or a model."""
    return value is None or isinstance(value, _CONTAINERS) or is_scalar(value)


def is_frame(value: Any) -> bool:
    """Tell a data frame from a matrix or a table, and from anything else."""
    return isinstance(value, pd.DataFrame) and value.attrs.get(R_CLASS) not in ("matrix", "table")


def _decoded(vector: Vector) -> Vec:
    if vector.kind == "character":
        data = objects([None, *vector.levels])[vector.values]
        return Vec("character", data, encoding=(data, vector.values - 1, list(vector.levels)))
    codes = np.where(vector.missing, NA, vector.values)
    return Vec("factor", codes, vector.levels, vector.kind == "ordered")


def _from_scalar(value: Any) -> Vec:
    if isinstance(value, str):
        return Vec("character", np.array([str(value)], object))
    if isinstance(value, bool | np.bool_):
        return Vec("logical", np.array([float(value)]))
    if value is pd.NA:
        return Vec("logical", np.array([NA]))
    if not isinstance(value, int | float | np.integer | np.floating):
        return _without_times(pd.Series([value]))
    if isinstance(value, np.integer):
        is_integer = abs(int(value)) <= MAX_INTEGER
        return Vec("integer" if is_integer else "double", np.array([value], float))
    return Vec("double", np.array([value], float))  # Python's int stands for R's plain literal.


def _cells(series: pd.Series) -> Vec:
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "fiubO":
        return _from_array(series.values)
    cells = series.array
    if isinstance(dtype, pd.StringDtype):
        return from_texts(cells)
    if isinstance(dtype, pd.CategoricalDtype) and dtype.categories.inferred_type == "string":
        codes, levels = cells.codes, once(_levels, dtype)
        return Vec("factor", np.where(codes < 0, NA, codes + 1.0), levels, bool(dtype.ordered))
    if isinstance(cells, pd.arrays.IntegerArray | pd.arrays.BooleanArray):
        data = cells.to_numpy(float, na_value=NA)
        return Vec("logical", data) if dtype.kind == "b" else _whole_numbers(data)
    return _without_times(series)


def from_texts(cells: Any) -> Vec:
    """Return one of pandas' arrays of text."""
    if not isinstance(cells, pd.arrays.ArrowStringArray) or len(cells) > _MOST_KEPT:
        return Vec("character", cells.to_numpy(object, na_value=None))
    data = once(_objects, texts := cells.__arrow_array__()).copy()
    return Vec("character", data, complete=None if texts.null_count else data)


def _whole_numbers(data: Floats) -> Vec:
    return Vec("double" if np.count_nonzero(np.abs(data) > MAX_INTEGER) else "integer", data)


def once(read: Callable[[Any], T], source: object) -> T:
    """Read something that never changes only once, as a loop over rows meets it again and again."""
    if (key := (read, id(source))) not in _READ:
        _READ[key] = read(source)
        weakref.finalize(source, _READ.pop, key)
    return _READ[key]


def _levels(dtype: pd.CategoricalDtype) -> tuple[str, ...]:
    return tuple(map(str, dtype.categories))


def _objects(texts: Any) -> NDArray[np.object_]:
    return texts.to_numpy()


def _without_times(series: pd.Series) -> Vec:
    """Return `from_column` for a lab, to which ``datetime64`` at midnight is a date."""
    x = from_column(series)
    if x.type == "time" or (series.dtype.kind == "M" and x.missing.all()):
        days = x.data / SECONDS_PER_UNIT["days"]
        x = x if (days % 1 > 0).any() else Vec("date", days)
    if x.type in MOMENTS and x.type != "date":
        raise Unsupported(f"values of the type {series.dtype}")
    return x


def _from_array(array: NDArray[Any]) -> Vec:
    if array.ndim > 1:
        flat = _from_array(array.ravel(order="F"))
        return flat.but(dim=array.shape, dimnames=(None,) * array.ndim)
    array, kind = array.reshape(-1), array.dtype.kind
    if kind in "fb":
        return Vec("logical" if kind == "b" else "double", array.astype(float, copy=False))
    if kind in "iu":
        return _whole_numbers(array.astype(float))
    if kind not in "OUT":
        return _cells(pd.Series(array))
    cells = array.astype(object)
    if pd.api.types.infer_dtype(cells) in ("string", "empty"):
        cells[pd.isna(cells)] = None
        return Vec("character", cells)
    if all(cell is None or is_scalar(cell) for cell in cells):
        return joined([_from_scalar(pd.NA if cell is None else cell) for cell in cells])
    return Vec("list", cells)


def _from_series(series: pd.Series) -> Vec:
    cells, index, r_class = _cells(series), series.index, series.attrs.get(R_CLASS)
    if r_class in ("table", "array") and index.nlevels > 2:
        sides = [index.get_level_values(axis).unique() for axis in range(index.nlevels)]
        dim = tuple(map(len, sides))
        return cells.but(
            data=cells.data.reshape(dim).ravel(order="F"),
            dim=dim,
            dimnames=tuple(None if side.dtype.kind == "i" else labels_of(side) for side in sides),
            titles=tuple(side.name or "" for side in sides),
            is_table=r_class == "table",
        )
    if r_class in ("table", "array") and series.name is None:
        shape = {"dim": (len(index),), "dimnames": (_side_names(index),)}
        return cells.but(**shape, titles=(index.name or "",), is_table=r_class == "table")
    numbered = index.dtype.kind in "iu"
    name = series.name
    named = series.attrs.get(NAMED, False) or (name is None and not numbered)
    if not named and name is None and is_default(index):
        return cells
    return cells.but(index=index, named=named, column=name)


def _side_names(side: pd.Index) -> Names | None:
    return None if isinstance(side, pd.RangeIndex) and is_default(side) else labels_of(side)


def _from_frame(frame: pd.DataFrame) -> Vec:
    columns = [column for _, column in frame.items()]
    if is_frame(frame):
        return list_of(columns, map(str, frame.columns))
    cells = joined([_cells(column) for column in columns]) if columns else logicals([])
    rows = frame.index
    is_bare = is_renumbered(rows) and only_counts(rows) and NAMED not in frame.attrs
    return cells.but(
        dim=frame.shape,
        dimnames=(None if is_bare else _side_names(rows), _side_names(frame.columns)),
        row_labels=rows,
        titles=tuple(side.name or "" for side in frame.axes),
        is_table=frame.attrs[R_CLASS] == "table",
    )
