"""The columns and scalars that need none of R's rules, so that a loop over rows is quick.

Each function gives None for all others, and else the value that those rules would give.
"""

import operator
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from parity.rlang.values.columns import MAX_INTEGER
from parity.rlang.values.growth import one_place
from parity.rlang.values.lifting import from_texts, once

_OPERATORS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge, "&": operator.and_, "|": operator.or_,
}  # fmt: skip
#: NumPy's kinds of truths, of numbers and of text, and what each may be compared by.
_ALLOWED = {"b": ("&", "|", "==", "!="), "f": ("==", "!=", "<", "<=", ">", ">="), "O": ("==", "!=")}
#: A longer column takes too long to look through for each of its cells.
_SHORT = 10_000
_TRUTHS, _NUMBERS = (bool, np.bool_), (int, float, np.integer)


def _is_column(x: Any) -> bool:
    return type(x) is pd.Series and not x.attrs and bool(x.name)


def _complete(x: Any) -> tuple[str | None, Any]:
    """Return the kind and the cells of a column or a scalar in which nothing is missing."""
    if not _is_column(x):
        if isinstance(x, _TRUTHS):
            return "b", bool(x)
        if isinstance(x, _NUMBERS):
            return "f" if x == x else None, float(x)
        return ("O", np.array(x, object)) if isinstance(x, str) else (None, None)
    if not isinstance(dtype := x.dtype, np.dtype):
        texts = from_texts(x.array) if isinstance(dtype, pd.StringDtype) else None
        return (None, None) if texts is None or texts.complete is None else ("O", texts.data)
    if dtype.kind not in "if":
        return ("b", x.to_numpy()) if dtype.kind == "b" else (None, None)
    cells = x.to_numpy().astype(float, copy=False)
    return None if dtype.kind == "f" and np.count_nonzero(cells != cells) else "f", cells


def _as_codes(x: Any, text: str) -> tuple[Any, Any] | None:
    """Return a short column of text in which nothing is missing, and one text, as numbers."""
    if not _is_column(x) or type(cells := x.array) is not pd.arrays.ArrowStringArray:
        return None
    if not 0 < len(texts := cells.__arrow_array__()) <= _SHORT or texts.null_count:
        return None
    codes, code_of = once(_encoded, texts)
    return codes, code_of.get(text, -1)


def _encoded(texts: Any) -> tuple[Any, dict[str, int]]:
    encoded = texts.combine_chunks().dictionary_encode()
    return encoded.indices.to_numpy(), dict(zip(encoded.dictionary.to_pylist(), count()))


def truths(sign: str, x: Any, y: Any) -> Any:
    """Return a comparison, ``&`` or ``|``."""
    if isinstance(y, str) and sign in _ALLOWED["O"] and (codes := _as_codes(x, y)):
        a, b = codes
    else:
        (kind, a), (other, b) = _complete(x), _complete(y)
        if kind is None or kind != other or sign not in _ALLOWED[kind]:
            return None
    if not isinstance(model := x if isinstance(x, pd.Series) else y, pd.Series):
        return bool(_OPERATORS[sign](a, b))
    if model is x and isinstance(y, pd.Series) and len(a) != len(b):
        return None
    return pd.Series(_OPERATORS[sign](a, b), model.index, name=model.name, copy=False)


def true_places(x: Any, size: int | None = None) -> Any:
    """Return the positions from 0 at which a column of truths, of any or of this size, is true."""
    if not _is_column(x) or not isinstance(x.dtype, np.dtypes.BoolDType):
        return None
    cells = x.to_numpy()
    return cells.nonzero()[0] if size in (None, len(cells)) else None


def cell_of(x: Any, place: Any) -> Any:
    """Return the cell, counted from 1, of a column of doubles, of integers or of text."""
    if not _is_column(x) or (at := one_place(place, len(x.index))) is None:
        return None
    if isinstance(dtype := x.dtype, pd.StringDtype):
        return cell if isinstance(cell := x.array[at], str) else None
    if isinstance(dtype, np.dtypes.Int64DType) and len(cells := x.to_numpy()) <= _SHORT:
        least, most = cells[cells.argmin()], cells[cells.argmax()]
        return cells[at] if least >= -MAX_INTEGER and most <= MAX_INTEGER else None
    return x.to_numpy()[at] if isinstance(dtype, np.dtypes.Float64DType) else None


def rows_where(x: Any, which: Any) -> pd.DataFrame | None:
    """Return the rows of a plain table of several columns at which a column of truths is true."""
    if type(x) is not pd.DataFrame or x.attrs or len(x.columns) < 2:
        return None
    places = true_places(which, len(x.index)) if x.index.dtype.kind == "i" else None
    return None if places is None else x.take(places)


def own_cells(x: Any) -> Any:
    """Return a copy of a column's array, if it is of pandas' text, or of integers with a gap.

    Those are slow to make anew, and are what a loop fills in.
    """
    if not _is_column(x):
        return None
    dtype, cells = x.dtype, x.array
    if isinstance(dtype, pd.Int64Dtype):
        return cells.copy() if np.count_nonzero(cells.isna()) else None
    is_text = isinstance(dtype, pd.StringDtype) and dtype.na_value is not pd.NA
    return cells.copy() if is_text and not cells.isna().all() else None


def with_cell(x: Any, place: Any, value: Any) -> pd.Series | None:
    """Return such a column with one cell, counted from 1, set to a value of its own type."""
    is_whole = isinstance(value, np.int64) and abs(int(value)) <= MAX_INTEGER
    if not (is_whole or isinstance(value, str)) or (cells := own_cells(x)) is None:
        return None
    if is_whole != (cells.dtype.kind == "i") or (at := one_place(place, len(cells))) is None:
        return None
    cells[at] = value
    is_full = is_whole and not np.count_nonzero(cells.isna())
    return None if is_full else pd.Series(cells, x.index, name=x.name, copy=False)
