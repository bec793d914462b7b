"""A vector that grows at its end without being copied each time, and is still never changed.

It is a view of the start of a larger array. The next element goes into the spare room, which no
earlier view can see. Only the longest view may do so; any other gets a copy.
"""

import weakref
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.rlang.values.python_forms import RList

#: How much of each larger array is in use, by the array's id.
_USED: dict[int, int] = {}
_FITS: dict[str, Any] = {
    "f": (float, int, np.integer),
    "i": np.integer,
    "b": (bool, np.bool_),
    "O": str,
}


def one_place(subscript: Any, size: int) -> int | None:
    """Return the position from 0, if the subscript is one number from 1 to `size`."""
    is_number = isinstance(subscript, int | float | np.integer) and not isinstance(subscript, bool)
    return int(subscript) - 1 if is_number and 1 <= subscript <= size else None


def is_plain_list(x: Any) -> bool:
    return isinstance(x, RList) and x.names is None


def plain_cells(x: Any, value: Any) -> NDArray[Any] | None:
    """Return a vector's cells, if it has no attributes and can hold a scalar without a change."""
    if isinstance(x, pd.Series):
        if x.name is not None or x.attrs or not isinstance(x.index, pd.RangeIndex):
            return None
        if isinstance(x.dtype, pd.StringDtype):
            x = x.to_numpy(object, na_value=None)
        elif isinstance(x.dtype, np.dtype):
            x = x.to_numpy()
    if type(x) is not np.ndarray or x.ndim != 1 or x.dtype not in (float, np.int64, bool, object):
        return None
    return x if isinstance(value, _FITS[x.dtype.kind]) else None


def appended(cells: NDArray[Any], value: Any) -> NDArray[Any]:
    size, room = len(cells), cells.base
    is_longest = room is not None and _USED.get(id(room)) == size and cells.flags.c_contiguous
    if room is None or not is_longest or len(room) == size:
        room = np.empty(2 * size + 8, cells.dtype)
        room[:size] = cells
        weakref.finalize(room, _USED.pop, id(room))
    room[size] = value
    _USED[id(room)] = size + 1
    return room[: size + 1]
