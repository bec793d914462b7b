"""A pandas column as R would hold it."""

import datetime as dt
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.rlang.text.collate import sort_key
from parity.rlang.text.number_format import as_character
from parity.rlang.values.vector import Kind, Vector

#: The largest size of an R integer. R holds larger whole numbers as doubles.
MAX_INTEGER = 2**31 - 1

TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def as_vector(series: pd.Series) -> Vector:
    """Return a column as numbers or as codes, as R's model frame holds it.

    Text gets its levels in R's order. A categorical keeps its own order and its unused levels.
    Dates become days since 1970, date-times seconds since 1970 in UTC, and durations seconds.

    Raises
    ------
    DataError
        If the column mixes types, or has a type that a tree cannot use.

    Examples
    --------
    >>> vector = as_vector(pd.Series(["b", "C", None, "a"]))
    >>> vector.kind, vector.levels, vector.values.tolist()
    ('character', ('a', 'b', 'C'), [2, 3, 0, 1])
    """
    dtype = series.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "fiub":
        values = np.asarray(series.values, np.float64)
        return Vector("logical" if dtype.kind == "b" else "numeric", values)
    if isinstance(dtype, pd.CategoricalDtype):
        kind: Kind = "ordered" if dtype.ordered else "factor"
        return coded(kind, series.array.codes, _labels(dtype.categories))
    if isinstance(dtype, pd.ArrowDtype) or getattr(dtype, "storage", None) == "pyarrow":
        return _from_arrow(series.array.__arrow_array__(), series)
    if isinstance(dtype, pd.SparseDtype):
        return as_vector(series.sparse.to_dense())
    if dtype.kind in "fiub":
        values = series.to_numpy(np.float64, na_value=np.nan)
        return Vector("logical" if dtype.kind == "b" else "numeric", values)
    if dtype.kind in "Mm":
        return _from_arrow(pa.array(series), series)
    if isinstance(dtype, pd.StringDtype) or pd.api.types.is_object_dtype(dtype):
        return _from_objects(series)
    raise _unusable(series, f"has the type {dtype}")


def moment_type(
    series: pd.Series, vector: Vector
) -> Literal["date", "time", "zoned time", "duration"] | None:
    """Say what a column's numbers stand for, unless they are plain numbers."""
    if series.dtype.kind in "fiub" or vector.kind != "numeric" or vector.missing.all():
        return None
    first = series.iloc[int(vector.missing.argmin())]
    if isinstance(first, dt.datetime | np.datetime64):
        return "time" if str(getattr(first, "tzinfo", None)) in ("None", "UTC") else "zoned time"
    if isinstance(first, dt.time | dt.timedelta | np.timedelta64):
        return "duration"
    return "date" if isinstance(first, dt.date) else None


def coded(kind: Kind, positions: NDArray[Any], labels: Sequence[str | None]) -> Vector:
    """Return the vector of ``labels[positions]``, where -1 and None are missing.

    Equal labels are merged. A character vector's levels are sorted; a factor's stay in the order of
    `labels`.
    """
    distinct = [label for label in dict.fromkeys(labels) if label is not None]
    if kind == "character":
        distinct.sort(key=sort_key)
    code = {label: number for number, label in enumerate([None, *distinct])}
    codes = np.array([*map(code.__getitem__, labels), 0], np.int32)
    return Vector(kind, codes.take(positions), tuple(distinct))


def _labels(categories: pd.Index) -> list[str]:
    """Write categories as R's ``as.character`` does."""
    values = categories.tolist()
    if categories.dtype.kind == "M":
        return [_moment_label(value) for value in values]
    integers = all(abs(value) <= MAX_INTEGER for value in values if isinstance(value, int))
    # Past 2^53 a double would merge distinct categories, so they keep all their digits.
    as_doubles = (not integers and type(value) is int and abs(value) <= 2**53 for value in values)
    return [
        label_of(float(v) if double else v) for v, double in zip(values, as_doubles, strict=True)
    ]


def label_of(value: Any) -> str:
    """Return the level that R's ``factor`` makes of a value."""
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating):
        return as_character(float(value))
    return str(value)


def _moment_label(moment: Any) -> str:
    text = pd.Timestamp(moment).tz_localize(None).isoformat(" ")
    return text.rstrip("0") if "." in text else text.removesuffix(" 00:00:00")


def _from_arrow(array: Any, series: pd.Series) -> Vector:
    type, types = array.type, pa.types
    if types.is_large_string(type) or types.is_string(type) or types.is_string_view(type):
        encoded = _whole(array.dictionary_encode("encode"))
        return coded("character", encoded.indices.to_numpy(), encoded.dictionary.to_pylist())
    array = _whole(array)
    if types.is_dictionary(type):
        return as_vector(array.to_pandas())
    if types.is_boolean(type) or types.is_null(type):
        return Vector("logical", _doubles(array))
    if types.is_integer(type) or types.is_floating(type):
        return Vector("numeric", _doubles(array))
    if types.is_decimal(type):
        return Vector("numeric", _doubles(array.cast(pa.string())))
    if types.is_date(type):
        return Vector("numeric", _doubles(array.cast(pa.date32()).cast(pa.int32())))
    if types.is_time(type):
        return _seconds(array.cast(pa.time64("ns")))
    if types.is_timestamp(type) or types.is_duration(type):
        return _seconds(array)
    raise _unusable(series, f"has the type {type}")


def _whole(array: Any) -> Any:
    if not isinstance(array, pa.ChunkedArray):
        return array
    if not array.num_chunks:
        return pa.nulls(0, array.type)
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def _doubles(array: Any) -> NDArray[np.float64]:
    return array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def ticks_as_seconds(ticks: NDArray[np.int64], unit: str) -> NDArray[np.float64]:
    """Return R's doubles for counts of "s", "ms", "us" or "ns"."""
    whole, part = np.divmod(np.abs(ticks), TICKS_PER_SECOND[unit])
    return np.sign(ticks) * (whole + part / TICKS_PER_SECOND[unit])


def _seconds(array: Any) -> Vector:
    ticks = array.cast(pa.int64()).fill_null(0).to_numpy()
    missing = array.is_null().to_numpy(zero_copy_only=False)
    return Vector("numeric", np.where(missing, np.nan, ticks_as_seconds(ticks, array.type.unit)))


def _from_objects(series: pd.Series) -> Vector:
    objects = series.to_numpy(object)
    present = ~pd.isna(objects)
    held = objects[present]
    found = pd.api.types.infer_dtype(held, skipna=False)
    try:
        if found in _NUMBERS or found in ("boolean", "empty"):
            values = np.full(len(objects), np.nan)
            values[present] = held
            return Vector("numeric" if found in _NUMBERS else "logical", values)
        if found == "string":
            return _from_arrow(pa.array(objects, pa.large_string(), mask=~present), series)
        # Arrow would cut date-times down to dates if a column held both.
        if found in ("datetime", "timedelta", "time") or len(set(map(type, held))) == 1:
            return _from_arrow(pa.array(objects, mask=~present), series)
    except DataError:
        raise
    except (pa.ArrowException, OverflowError, UnicodeError, TypeError) as error:
        raise _unusable(series, f"holds a value that R cannot ({error})") from None
    examples = {type(value).__name__: value for value in held}
    shown = [f"{name} ({value!r:.30})" for name, value in list(examples.items())[:3]]
    raise _unusable(series, f"mixes {' and '.join(shown)}")


def _unusable(series: pd.Series, fault: str) -> DataError:
    column = "the column" if series.name is None else f"column {series.name!r}"
    return DataError(f"{column} {fault}; convert it to numbers, text or a categorical")
