"""R's values as Python values. docs/real-r.md has the table."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.rlang.values.labelled import without_value_labels
from parity.rlang.values.python_forms import R_CLASS, R_COLUMNS, R_TYPE, UNITS, RList
from parity.rlang.values.robject import DTYPES, RObject
from parity.rlang.values.times import TIME_CLASSES, times_from_r, unit_of
from parity.rlang.values.vectors import NA, NAN, Vec, as_list, grid_frame, objects

Models = Mapping[str | None, Callable[[RObject], Any]]

_ATOMIC = {*DTYPES, "character"}
# Classes that change only how R prints or indexes a value.
TRANSPARENT = {"AsIs", "noquote", "matrix", "array", "table", "xtabs", "summaryDefault", "list"}
_CLASS_OF_TYPE = {
    "closure": "function",
    "builtin": "function",
    "special": "function",
    "language": "call",
    "symbol": "name",
}


class NoPythonFormError(DataError):
    """An R value that Python has no type for."""

    def __init__(self, r_class: str, place: str = "", advice: str = "") -> None:
        self.r_class, self.place = r_class, place
        self.advice = advice or "Take the parts that you need, or convert it, in R."
        where = f", at {place}," if place else ""
        super().__init__(
            f"an R value of class {r_class!r}{where} has no Python form. {self.advice}"
        )


def from_r(value: RObject, r_class: str = "", models: Models | None = None) -> Any:
    """Return the Python form of an R value, or raise a DataError that names its class.

    `r_class` is what R calls its class, which an environment does not carry along.
    `models` has a reader for each further class of list. Those for "language" and "symbol" take
    R's code, and the one for "list" any other classed list.

    Examples
    --------
    >>> from parity.rlang.values.robject import doubles, strings
    >>> from_r(doubles([1.5, 2], names=strings(["a", "b"]))).to_dict()
    {'a': 1.5, 'b': 2.0}
    """
    value = without_value_labels(value)
    if value.type == "NULL":
        return None
    if value.type == "pairlist" or (value.type == "list" and not _classes(value)):
        return _list(value, models)
    if value.type == "list" and "data.frame" in value.classes:
        return _frame(value, models)
    for name in _classes(value):
        if models and name in models and value.type == "list":
            return models[name](value)
    if models and value.type in models and "POSIXlt" not in value.classes:
        return models[value.type](value)
    if not _is_vector(value):
        raise _no_form(value, r_class)
    if "dim" in value.attributes:
        return _array(value)
    if "names" in value.attributes:
        series = _series(_column(value), _labels(value.names))
        return _typed(series, value)
    if value.type == "raw":
        return value.data.tobytes()
    if len(value.data) == 1 and "factor" not in value.classes:
        return _scalar(value)
    return _unlabelled(value)


def _classes(value: RObject) -> list[str | None]:
    return [name for name in value.classes if name not in TRANSPARENT]


def _is_vector(value: RObject) -> bool:
    classes = _classes(value)
    known = not classes or not {"factor", "integer64", *TIME_CLASSES}.isdisjoint(classes)
    return value.type in _ATOMIC and known


def _no_form(value: RObject, r_class: str = "") -> NoPythonFormError:
    name = (
        next(iter(_classes(value)), None) or r_class or _CLASS_OF_TYPE.get(value.type, value.type)
    )
    if name == "POSIXlt":
        return NoPythonFormError(name, advice="Use as.POSIXct() in R.")
    if value.type in (*_ATOMIC, "list"):
        return NoPythonFormError(
            name, advice="Take the parts that you need, or unclass() it, in R."
        )
    return NoPythonFormError(name)


def _inside(convert: Any, value: RObject, name: str | None, position: int) -> Any:
    try:
        return convert(value)
    except NoPythonFormError as error:
        step = f"${name}" if name else f"[[{position + 1}]]"
        raise NoPythonFormError(error.r_class, step + error.place, error.advice) from None


def _list(value: RObject, models: Models | None) -> Any:
    if "dim" in value.attributes and len(value.attr("dim").data) > 1:
        raise NoPythonFormError("matrix of lists", advice="Use c() or unlist() in R.")
    pairs, convert = value.items(), partial(from_r, models=models)
    items = [_inside(convert, item, name, position) for position, (name, item) in enumerate(pairs)]
    if "names" not in value.attributes and not any(value.names):
        return RList(items)
    return as_list(items, value.names) if items else {}


# Vectors.


def _plain(value: RObject) -> NDArray[Any]:
    """Return the data in NumPy's type, with anything where it is missing."""
    if value.type == "logical":
        return value.data > 0
    if value.type == "integer":
        return np.where(value.is_na(), 0, value.data).astype(np.int64)
    if value.type == "character":
        return np.array(value.data, object)
    return value.data if value.data.flags.writeable else value.data.copy()


def _missing(value: RObject) -> NDArray[np.bool_]:
    return np.zeros(len(value.data), bool) if value.type == "raw" else value.is_na()


def _scalar(value: RObject) -> Any:
    if _classes(value):
        return _column(value)[0]
    return pd.NA if value.is_na()[0] else _plain(value).item()


def _unlabelled(value: RObject) -> Any:
    if _classes(value):
        return _column(value)
    values, missing = _plain(value), _missing(value)
    if not missing.any():
        return values
    if value.type == "double":
        return pd.arrays.FloatingArray(values, missing)
    if value.type == "character":
        return pd.array(values, pd.StringDtype("python"))
    return np.ma.MaskedArray(values, missing) if value.type == "complex" else _column(value)


def _column(value: RObject) -> Any:
    """Return the values as pandas holds them, where a NaN among floats means missing."""
    if "factor" in value.classes:
        x = as_vec(value)
        return pd.Categorical.from_codes(x.labelled()[0], _labels(x.levels), x.ordered)
    if "integer64" in value.classes and value.type == "double":
        whole = value.data.view(np.int64).copy()
        missing = whole == np.iinfo(np.int64).min
        return pd.arrays.IntegerArray(whole, missing) if missing.any() else whole
    if _classes(value):
        return times_from_r(value)
    if value.type == "character":
        return _texts(value.data)
    if value.type in ("logical", "integer"):
        return as_vec(value).array()
    values, missing = _plain(value), _missing(value)
    if value.type == "double" and (np.isnan(values) & ~missing).any():
        return pd.arrays.FloatingArray(values, missing)
    return _objects(value) if value.type == "complex" and missing.any() else values


def _objects(value: RObject) -> NDArray[np.object_]:
    values = _plain(value).astype(object)
    values[_missing(value)] = pd.NA
    return values


def _texts(texts: Sequence[str | None]) -> Any:
    try:
        return _values_of(pd.Series(texts, dtype="str"))
    except UnicodeError:  # Bytes that are not UTF-8 are kept as escapes, which Arrow refuses.
        return np.array(texts, object)


def _labels(texts: Sequence[str | None], name: str | None = None) -> pd.Index:
    values = _texts(texts)
    return pd.Index(values, values.dtype, name=name)


def _series(values: Any, index: pd.Index) -> pd.Series:
    return pd.Series(values, index, values.dtype, copy=False)


def as_vec(value: RObject) -> Vec:
    """Return the elements of a plain vector, a factor or dates, without names or shape."""
    if value.type == "character":
        return Vec("character", objects(value.data))
    if value.type not in ("logical", "integer", "double"):
        raise NoPythonFormError(value.type)
    data = np.where(value.is_na(), NA, np.where(np.isnan(value.data), NAN, value.data))
    if "factor" not in value.classes:
        return Vec("date" if "Date" in value.classes else value.type, data)  # type: ignore[arg-type]
    levels = value.attr("levels").data or []
    for level, count in Counter(levels).items():
        if level is None or count > 1:
            fault = "has NA as a level" if level is None else f"has the level {level!r} twice"
            advice = f"It {fault}, and pandas allows no missing or repeated level"
            raise NoPythonFormError("factor", advice=f"{advice}: use factor(as.character(x)) in R.")
    return Vec("factor", data, tuple(levels), "ordered" in value.classes)


# Matrices, arrays and tables.


def _hides_type(value: RObject) -> bool:
    """Say whether pandas' dtype may not show R's type."""
    if value.type == "character":
        return all(text is None for text in value.data)
    return value.type in ("raw", "complex", "list")


def _typed(labelled: Any, value: RObject) -> Any:
    if _hides_type(value) or labelled.size == 0:
        labelled.attrs[R_TYPE] = value.type
    if "difftime" in value.classes:
        labelled.attrs[UNITS] = {"": unit_of(value)}
    return labelled


def _array(value: RObject) -> Any:
    shape = tuple(value.attr("dim").data.tolist())
    dimnames = value.attr("dimnames").items()
    if not dimnames and not _classes(value):
        values, missing = (a.reshape(shape, order="F") for a in (_plain(value), _missing(value)))
        return np.ma.MaskedArray(values, missing) if missing.any() else values
    axes = [
        pd.RangeIndex(size, name=title or None)
        if labels.type == "NULL"
        else _labels(labels.data, title or None)
        for size, (title, labels) in zip(
            shape, dimnames or [(None, RObject("NULL"))] * len(shape), strict=True
        )
    ]
    labelled: Any
    if len(shape) == 1:
        labelled = _series(_column(value), axes[0])
    elif len(shape) == 2:
        cells = _column(value)
        labelled = grid_frame(cells, axes[0], axes[1], cells.dtype)
    else:
        labelled = _cube(value, axes)
    plain = "matrix" if len(shape) == 2 else "array"
    labelled.attrs[R_CLASS] = "table" if "table" in value.classes else plain
    return _typed(labelled, value)


def _cube(value: RObject, axes: list[pd.Index]) -> Any:
    from xarray import DataArray

    if _classes(value):
        raise NoPythonFormError(f"array of {_classes(value)[0]}")
    titles = [axis.name or f"dim_{position}" for position, axis in enumerate(axes)]
    if len(set(titles)) < len(titles):
        raise NoPythonFormError("array", advice="Give its dimensions different names in R.")
    values = _objects(value) if _missing(value).any() else _plain(value)
    cube = DataArray(np.empty(tuple(map(len, axes)), values.dtype), dims=titles)
    cube.data[...] = values.reshape(cube.shape, order="F")
    cube.attrs[R_TYPE] = value.type
    named = zip(titles, axes, strict=True)
    return cube.assign_coords(
        {title: axis.to_numpy(object) for title, axis in named if axis.dtype.kind != "i"}
    )


# Data frames.


def _frame(value: RObject, models: Models | None) -> pd.DataFrame:
    names, columns, types, units = [], [], [], {}
    for position, (name, column) in enumerate(value.items()):
        for suffix, values in _inside(
            partial(_frame_columns, models=models), column, name, position
        ):
            names.append((name or "") + suffix)
            if "difftime" in column.classes:
                units[names[-1]] = unit_of(column)
            if _hides_type(column) and not suffix:
                types.append([len(names) - 1, names[-1], column.type])
            columns.append(pd.Series(values, dtype=values.dtype, copy=False))
    index = row_labels(value.attr("row.names"))
    if any(len(column) != len(index) for column in columns):
        raise NoPythonFormError("data.frame", advice="Its columns have different lengths.")
    frame = pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(len(index)), copy=False)
    frame.index, frame.columns = index, _labels(names)
    if types:
        frame.attrs[R_COLUMNS] = types
    if units:
        frame.attrs[UNITS] = units
    if "tbl_df" in value.classes:
        frame.attrs[R_CLASS] = "tibble"
    return frame


def _frame_columns(column: RObject, models: Models | None) -> list[tuple[str, Any]]:
    """Return a column's values. A matrix or a data frame gives several, named as R prints them."""
    column = without_value_labels(column)
    if "data.frame" in column.classes:
        return [(f".{name}", _values_of(inner)) for name, inner in _frame(column, models).items()]
    if column.type == "list" and not _classes(column):
        cells = np.empty(len(column.data), object)
        for position, cell in enumerate(column.data):
            cells[position] = _inside(partial(from_r, models=models), cell, None, position)
        return [("", cells)]
    if not _is_vector(column):
        raise _no_form(column)
    values, shape = _column(column), column.attr("dim").data
    if shape is None or len(values) == shape[0]:
        return [("", values)]
    size, dimnames = int(shape[0]), column.attr("dimnames").data
    given = dimnames[1].data if dimnames and len(shape) == 2 else None
    labels = given or [""] * int(np.prod(shape[1:]))
    return [
        (f".{label or j + 1}", values[j * size : (j + 1) * size]) for j, label in enumerate(labels)
    ]


def _values_of(series: pd.Series) -> Any:
    return series.to_numpy() if isinstance(series.dtype, np.dtype) else series.array


def row_labels(names: RObject) -> pd.Index:
    """R's automatic row numbers become pandas' own, from 0. Any other label keeps its value."""
    if names.type == "character":
        return _labels(names.data)
    if names.type == "NULL" or not len(names.data):
        return pd.RangeIndex(0)
    if len(names.data) == 2 and names.is_na()[0]:
        # R's short form of 1:n, in which n is negative if the numbers are automatic.
        count = int(names.data[1])
        return pd.RangeIndex(1, count + 1) if count > 0 else pd.RangeIndex(-count)
    return pd.Index(names.data.astype(np.int64))
