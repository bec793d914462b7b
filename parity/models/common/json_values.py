"""Arrays and row labels as strict JSON, exact to the bit.

The readers raise TypeError, ValueError, KeyError or ArithmeticError for what they cannot read.
"""

import datetime
import re
import struct
import warnings
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from parity.base.errors import ParityWarning

_NAMED = {"Inf": "7ff0000000000000", "-Inf": "fff0000000000000", "NaN": "7ff8000000000000"}
_NAMES = {bits: name for name, bits in _NAMED.items()}
_PLAIN_DTYPE = re.compile(r"object|str|string|bool(ean)?|([uU]?[iI]nt|[fF]loat)(8|16|32|64)")
_TIME_DTYPE = re.compile(r"(datetime|timedelta)64\[(s|ms|us|ns)\]")


def typed(value: Any, *types: type) -> Any:
    """Return a value that has exactly one of these types."""
    if type(value) not in types:
        raise TypeError(f"found {type(value).__name__} where {types[0].__name__} belongs")
    return value


def dump_float(x: float) -> float | str:
    """Return a finite number as it is, and any other as text."""
    if np.isfinite(x):
        return float(x)
    bits = struct.pack(">d", x).hex()
    return _NAMES.get(bits, f"NaN:{bits}")


def load_float(value: Any) -> float:
    """Undo `dump_float`."""
    if not isinstance(value, str):
        return float(typed(value, float, int))
    if value not in _NAMED and not re.fullmatch("NaN:[7f]ff[0-9a-f]{13}", value):
        raise ValueError(f"{value[:40]!r} is not a number")
    return struct.unpack(">d", bytes.fromhex(_NAMED.get(value, value[4:])))[0]


def dump_array(values: ArrayLike | None) -> Any:
    """Return a vector as a list, or a matrix as a list of rows."""
    if values is None:
        return None
    array = np.asarray(values)
    if array.dtype.kind != "f" or (finite := np.isfinite(array)).all():
        return array.tolist()
    mixed = array.astype(object)
    mixed[~finite] = [dump_float(x) for x in array[~finite]]
    return mixed.tolist()


def load_array(values: Any, dtype: type, matrix: bool = False) -> NDArray[Any]:
    """Undo `dump_array`."""
    typed(values, list)
    if matrix:
        widths = {len(typed(row, list)) for row in values}
        if len(widths) > 1:
            raise ValueError("the rows differ in length")
        flat = load_array([x for row in values for x in row], dtype)
        return flat.reshape(len(values), max(widths, default=0))
    wanted = {"f": float, "i": int, "b": bool}[np.dtype(dtype).kind]
    if set(map(type, values)) - {wanted}:
        values = [load_float(x) if wanted is float else typed(x, wanted) for x in values]
    return np.array(values, dtype)


def _dump_label(label: Any) -> Any:
    if isinstance(label, np.number | np.bool_):
        label = label.item()
    if label is None or isinstance(label, str | int):
        return label
    if label is pd.NA:
        return {"NA": None}
    if isinstance(label, float):
        return {"float": dump_float(label)}
    if isinstance(label, tuple):
        return [_dump_label(part) for part in label]
    if type(label) is datetime.date:
        return {"date": label.isoformat()}
    warnings.warn(
        f"row labels of type {type(label).__name__} are saved as text", ParityWarning, stacklevel=2
    )
    return str(label)


def _load_label(label: Any) -> Any:
    if isinstance(label, list):
        return tuple(map(_load_label, label))
    if not isinstance(label, dict):
        return label
    if "float" in label:
        return load_float(label["float"])
    return pd.NA if "NA" in label else datetime.date.fromisoformat(label["date"])


def _dump_zone(zone: datetime.tzinfo | None) -> str | float | None:
    if zone is None:
        return None
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return name
    return (zone.utcoffset(None) or datetime.timedelta()).total_seconds()


def dump_index(index: Any) -> dict[str, Any]:
    """Return a pandas index as a JSON object."""
    if isinstance(index, pd.MultiIndex):
        levels = [dump_index(index.get_level_values(k)) for k in range(index.nlevels)]
        return {"kind": "multi", "levels": levels}
    dtype = str(index.dtype)
    saved: dict[str, Any]
    if isinstance(index, pd.RangeIndex):
        saved = {"kind": "range", "start": index.start, "stop": index.stop, "step": index.step}
    elif isinstance(index, pd.CategoricalIndex):
        saved = {"kind": "categorical", "categories": dump_index(index.categories)}
        saved |= {"ordered": bool(index.ordered), "codes": index.codes.tolist()}
    elif isinstance(index, pd.IntervalIndex):
        saved = {"kind": "interval", "closed": index.closed}
        saved |= {"left": dump_index(index.left), "right": dump_index(index.right)}
    elif isinstance(index, pd.PeriodIndex):
        saved = {"kind": "period", "freq": index.freqstr, "values": index.asi8.tolist()}
    elif isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
        zone = _dump_zone(getattr(index, "tz", None))
        saved = {"kind": "time", "dtype": str(index.dtype.base), "zone": zone}
        saved |= {"values": index.asi8.tolist()}
    else:
        labels = index.tolist()
        if set(map(type, labels)) - {int, str}:
            labels = [_dump_label(label) for label in labels]
        dtype = dtype if _PLAIN_DTYPE.fullmatch(dtype) else "object"
        saved = {"kind": "labels", "dtype": dtype, "values": labels}
    return {"name": _dump_label(index.name)} | saved


def load_index(saved: Any, rows: int) -> pd.Index:
    """Undo `dump_index`. A range longer than `rows` is refused before anything expands it."""
    kind = typed(saved, dict)["kind"]
    if kind == "multi":
        return pd.MultiIndex.from_arrays(
            [load_index(s, rows) for s in typed(saved["levels"], list)]
        )
    index: pd.Index
    if kind == "range":
        index = pd.RangeIndex(*(typed(saved[key], int) for key in ("start", "stop", "step")))
        if len(index) > rows:
            raise ValueError("the index is longer than the training rows")
        np.array([index.start, index.stop, index.step], np.int64)  # Raises if they overflow.
    elif kind == "categorical":
        categories = load_index(saved["categories"], max(rows, 1_000_000))
        codes, ordered = load_array(saved["codes"], np.int64), typed(saved["ordered"], bool)
        index = pd.CategoricalIndex(pd.Categorical.from_codes(codes, categories, ordered))
    elif kind == "interval":
        left, right = load_index(saved["left"], rows), load_index(saved["right"], rows)
        index = pd.IntervalIndex.from_arrays(left, right, typed(saved["closed"], str))
    elif kind == "period":
        ordinals = load_array(saved["values"], np.int64)
        index = pd.PeriodIndex.from_ordinals(ordinals, freq=typed(saved["freq"], str))
    elif kind == "time" and _TIME_DTYPE.fullmatch(saved["dtype"]):
        index = pd.Index(load_array(saved["values"], np.int64).view(saved["dtype"]))
        if (zone := saved["zone"]) is not None:
            named = isinstance(zone, str)
            zone = (
                ZoneInfo(zone).key if named else datetime.timezone(datetime.timedelta(seconds=zone))
            )
            index = pd.DatetimeIndex(index, tz=datetime.UTC).tz_convert(zone)
    elif kind == "labels" and _PLAIN_DTYPE.fullmatch(saved["dtype"]):
        labels = typed(saved["values"], list)
        if set(map(type, labels)) - {int, str}:
            labels = [_load_label(label) for label in labels]
        with np.errstate(over="raise"):
            index = pd.Index(labels, dtype=saved["dtype"], tupleize_cols=False)
    else:
        raise ValueError("the index is of an unknown kind")
    index.name = _load_label(saved["name"])
    return index
