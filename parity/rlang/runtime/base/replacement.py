"""R's assignments to a part of a value. Each returns the new value and leaves the old one be."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.rlang.runtime.base.subscripts import (
    Positions,
    cell_positions,
    grid_positions,
    positions,
    row_positions,
)
from parity.rlang.runtime.generics import generic
from parity.rlang.values.frames import (
    column_at,
    column_names,
    column_place,
    columns_of,
    frame_of,
    row_index,
    with_column,
)
from parity.rlang.values.growth import appended, is_plain_list, one_place, plain_cells
from parity.rlang.values.keeping import unshared
from parity.rlang.values.lifting import is_data, is_frame, lift
from parity.rlang.values.python_forms import RList
from parity.rlang.values.row_labels import only_counts
from parity.rlang.values.shortcuts import with_cell
from parity.rlang.values.vectors import (
    NA,
    RValue,
    Unsupported,
    Vec,
    coded,
    is_scalar,
    labels_of,
    list_of,
    logicals,
    most_general,
    unclassed,
)


def replaced(x: Vec, places: Positions, value: Vec, least: int = 0) -> Vec:
    """Return `x` with the value at positions from 0, made longer and more general if need be."""
    if np.count_nonzero(places < 0):
        if len(value) > 1:
            raise DataError("a subscript in an assignment of several values cannot be missing")
        places = places[places >= 0]
    if len(places) and not len(value):
        raise DataError("the replacement has length zero")
    if x.type == "factor":
        new = coded(value, x.levels)
    elif x.type == "date":
        new = lift(np.array(value.texts(), "M8[D]")).data
    else:
        type = most_general([x, value])
        x, new = x.to(type), (value if type == "list" else unclassed(value)).to(type).data
    if len(places) == 1 == len(new) and max(places[0] + 1, least) <= len(x):
        data = x.data.copy()
        data[places] = new
        return x.but(data=data)
    extra = max(int(places.max(initial=-1)) + 1, least, len(x)) - len(x)
    data = np.concatenate([x.data, np.full(extra, None if x.data.dtype == object else NA)])
    data[places] = new[np.arange(len(places)) % max(len(new), 1)]
    if not extra:
        return x.but(data=data)
    names = x.names
    return x.bare().but(data=data).with_names(None if names is None else names + [""] * extra)


def own(x: RValue) -> RValue:
    """No function of R's: a copy that `set_at` and `set_item` may change in place."""
    if is_plain_list(x):
        return RList(x)
    if isinstance(x, pd.Series) and len(x) and (cells := plain_cells(x, x.iloc[0])) is not None:
        x = cells
    return x.copy() if isinstance(x, np.ndarray) else unshared(x)


def set_at(x: RValue, *subscripts: RValue, value: RValue, in_place: bool = False) -> RValue:
    """R's `[<-`: `x` after ``x[i] <- value`` or ``x[i, j] <- value``, with subscripts as in `at`.

    With `in_place`, an array that came from `own` is changed and not copied, where that can be.

    Examples
    --------
    >>> set_at([1, 2], 4, value=9).tolist()
    [1.0, 2.0, nan, 9.0]
    """
    if is_frame(x):
        return _in_frame(x, subscripts or (...,), value)
    if len(subscripts) == 1 and (quick := _one_cell(x, subscripts[0], value, in_place)) is not None:
        return quick
    result = _in_vector(lift(x), subscripts or (...,), value).python()
    return own(result) if in_place else result


def replace(x: RValue, list: RValue, values: RValue) -> RValue:
    """R's `replace`: the vector with new values at these positions, from 1."""
    return set_at(x, list, value=values)


def set_missing(x: RValue, value: RValue) -> RValue:
    """R's `is.na<-`: the vector with missing values at these positions, from 1."""
    return set_at(x, value, value=pd.NA)


def _one_cell(x: Any, place: Any, value: Any, in_place: bool) -> Any:
    """Set one element of a plain vector or of a column at once, if that can be done."""
    cells = plain_cells(x, value)
    if cells is None or (at := one_place(place, len(cells) + 1)) is None:
        return with_cell(x, place, value)
    if at == len(cells):
        return appended(cells, value)
    cells = cells if in_place and cells is x else cells.copy()
    cells[at] = value
    return cells


def _in_vector(x: Vec, subscripts: tuple[Any, ...], value: Any) -> Vec:
    new = lift(value) if is_data(value) else list_of([value])
    if len(subscripts) > 1:
        _, flat = grid_positions(x, subscripts)
        if len(new) and flat.size % len(new):
            raise DataError(f"{len(new)} values do not fill {flat.size} cells")
        return replaced(x, flat, new)
    if x.type != "list" and (only := one_place(subscripts[0], len(x))) is not None:
        return replaced(x, np.array([only]), new)
    places = cell_positions(subscripts[0], x)
    if x.type == "list" and value is None:
        return x.take(np.setdiff1d(np.arange(len(x)), places))
    key = lift(None if subscripts[0] is ... else subscripts[0])
    result = replaced(x, places, new, len(key) if key.type == "logical" else 0)
    if len(result) == len(x) or key.type != "character":
        return result
    names = result.names or [""] * len(result)
    for place, name in zip(places, key.texts(), strict=True):
        names[place] = name
    return result.with_names(names)


def _in_frame(data: pd.DataFrame, subscripts: tuple[Any, ...], value: Any) -> pd.DataFrame:
    if len(subscripts) == 1 and getattr(subscripts[0], "ndim", 0) == 2:
        return _by_mask(data, lift(subscripts[0]), lift(value))
    which_rows, which = subscripts if len(subscripts) == 2 else (..., subscripts[0])
    if (only := column_place(data, which)) is not None:
        chosen, given = [only], None
    else:
        chosen = positions(which, data.shape[1], partial(column_names, data)).tolist()
        given = (
            lift(which).texts() if which is not ... and lift(which).type == "character" else None
        )
    if value is None:
        return data.iloc[:, [at for at in range(data.shape[1]) if at not in chosen]]
    rows = row_positions(data, which_rows)
    if (rows < 0).any():
        raise DataError("missing values are not allowed in the rows of an assignment")
    if rows.max(initial=-1) >= len(data):
        data = _longer(data, rows, lift(which_rows))
    for number, part in enumerate(_parts(value, len(rows), len(chosen))):
        at = chosen[number]
        if which_rows is not ...:
            empty = logicals(np.zeros(len(data)), True)
            old = lift(column_at(data, at)).bare() if at < data.shape[1] else empty
            if old is empty and part.type in ("factor", "date"):
                old = part.bare().take(np.full(len(data), -1))
            part = replaced(old, rows, part)
        data = with_column(data, str(given[number]) if given else at, part)
    return data


def _parts(value: Any, rows: int, columns: int) -> list[Vec]:
    """Return what goes into each of the columns."""
    cells = lift(value)
    if cells.type == "list":
        return [lift(cells.data[at % len(cells)]) for at in range(columns)]
    if rows and (not len(cells) or (rows * columns) % len(cells)):
        raise DataError(f"{len(cells)} values do not fill {rows * columns} cells")
    flat = cells.bare().recycled(rows * columns)
    if columns == 1:
        return [flat]
    return [flat.take(np.arange(rows) + at * rows) for at in range(columns)]


def _longer(data: pd.DataFrame, rows: Positions, subscript: Vec) -> pd.DataFrame:
    size = int(rows.max()) + 1
    names = [*labels_of(data.index), *(str(row + 1) for row in range(len(data), size))]
    if subscript.type == "character":
        for row, name in zip(rows, subscript.texts(), strict=True):
            names[row] = name
    counted = only_counts(data.index) and subscript.type != "character"
    columns = ((name, column.take(np.arange(size))) for name, column in columns_of(data))
    return frame_of(columns, row_index(None if counted else names, size), data)


def _by_mask(data: pd.DataFrame, mask: Vec, value: Vec) -> pd.DataFrame:
    if mask.type != "logical" or mask.dim != data.shape:
        raise Unsupported("this matrix as the subscript of an assignment")
    done = 0
    for at, wanted in enumerate(mask.grid().T == 1):
        if len(rows := np.flatnonzero(wanted)):
            part = value.bare().take((done + np.arange(len(rows))) % len(value))
            data = with_column(data, at, replaced(lift(data.iloc[:, at]).bare(), rows, part))
            done += len(rows)
    return data


def set_item(x: RValue, *subscripts: RValue, value: RValue, in_place: bool = False) -> RValue:
    """R's `[[<-`: `x` after ``x[[i]] <- value``, by name or by position from 1."""
    if any(len(lift(subscript)) != 1 for subscript in subscripts):
        raise Unsupported("[[ ]] with other than one subscript")
    is_owned = in_place and is_plain_list(x) and value is not None and len(subscripts) == 1
    if is_owned and (at := one_place(subscripts[0], len(x) + 1)) is not None:
        x[at : at + 1] = [unshared(value)]
        return x
    if is_frame(x) and len(subscripts) == 1:
        key = lift(subscripts[0])
        return with_column(
            x, key.data[0] if key.type == "character" else int(key.data[0]) - 1, value
        )
    is_atomic = x is not None and not isinstance(x, dict) and (is_frame(x) or not _is_list(x))
    if is_atomic and is_data(value) and not _is_list(value):
        if not is_scalar(value) and len(lift(value)) != 1:
            raise DataError("[[ ]] replaces one element of a vector")
        return set_at(x, *subscripts, value=value, in_place=in_place)
    if x is None and value is None:
        return None
    wrapped = None if value is None else list_of([value])
    return _in_vector(lift(x).to("list"), subscripts, wrapped).python()


def _is_list(x: Any) -> bool:
    return not isinstance(x, np.ndarray) and lift(x).type == "list"


@generic
def assign(x: RValue, /, **parts: RValue) -> RValue:
    """R's `$<-`: the table or list with new parts, by position and not by label. None removes one.

    Examples
    --------
    >>> assign(pd.DataFrame({"a": [1, 2]}, index=[7, 8]), b=pd.Series([5, 6])).b.tolist()
    [5, 6]
    """
    for name, value in parts.items():
        x = (
            with_column(x, name, value)
            if is_frame(x)
            else set_item(lift(x).to("list"), name, value=value)
        )
    return x if parts else unshared(x)
