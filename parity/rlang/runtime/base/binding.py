"""R's ``rbind`` and ``cbind``: by position, for vectors, matrices and data frames."""

from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import dots
from parity.rlang.runtime.base.data_frames import Unnamed, assembled
from parity.rlang.runtime.base.matrices import transposed
from parity.rlang.text.names import made_unique, make_names
from parity.rlang.values.frames import (
    as_data_table,
    column_names,
    columns_of,
    frame_of,
    is_data_table,
    row_index,
)
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.row_labels import only_counts
from parity.rlang.values.vectors import (
    NULL,
    Names,
    RValue,
    Unsupported,
    Vec,
    coded,
    joined,
    labels_of,
    matrix_of,
    unclassed,
)


def _value(part: Any) -> Any:
    return part.value if isinstance(part, Unnamed) else part


def _side_by_side(pairs: list[tuple[str, Any]], turn: bool) -> Any:
    """Return vectors and matrices as the columns of a matrix or, if they `turn`, as its rows."""
    parts = []
    for tag, given in pairs:
        x = unclassed(lift(_value(given)))
        if x.type == "list" and len(x):
            raise Unsupported("a matrix of lists")
        is_name = isinstance(given, Unnamed) and given.text.replace(".", "_").isidentifier()
        if len(x) or len(x.dim) == 2:
            turned = transposed(x) if turn and len(x.dim) == 2 else x
            parts.append((tag or (given.text if is_name else ""), turned))
    if not parts:
        if all(_value(given) is None for _, given in pairs):
            return None
        parts = [(tag, lift(_value(given))) for tag, given in pairs]
    heights = {x.dim[0] for _, x in parts if len(x.dim) == 2}
    if len(heights) > 1:
        raise DataError("the matrices to be joined have different sizes")
    height = heights.pop() if heights else max(len(x) for _, x in parts)
    names: Names = []
    for tag, x in parts:
        names += (x.dimnames[1] or [""] * x.dim[1]) if len(x.dim) == 2 else [tag]
    sides = [x.dimnames[0] for _, x in parts if len(x.dim) == 2]
    sides += [x.names for _, x in parts if len(x.dim) < 2 and len(x) == height]
    cells = joined([x if len(x.dim) == 2 else x.recycled(height) for _, x in parts])
    side = next(filter(None, sides), None)
    result = matrix_of(cells, height, len(names), side, names if any(names) else None)
    return (transposed(result) if turn else result).python()


def cbind(*parts: RValue, strings_as_factors: bool = False, **named: RValue) -> RValue:
    """R's `cbind`: the parts side by side, as a data frame if any is one or a dict, else as a
    matrix.

    Examples
    --------
    >>> cbind(pd.DataFrame({"a": [1]}, index=[7]), b=pd.Series([2])).to_dict("index")
    {7: {'a': 1, 'b': 2}}
    """
    pairs = dots(parts, named)
    if is_data_table(next((_value(part) for _, part in pairs if is_frame(_value(part))), None)):
        return beside_data_table(pairs)
    if any(is_frame(_value(part)) or isinstance(_value(part), dict) for _, part in pairs):
        return assembled(pairs, False, strings_as_factors)
    return _side_by_side(pairs, turn=False)


def beside_data_table(pairs: list[tuple[str, Any]]) -> pd.DataFrame:
    """Return the parts as one data.table, which repeats a short column whatever its length."""
    columns: list[tuple[str, Vec]] = []
    for tag, part in pairs:
        value = _value(part)
        if not is_frame(value) and (lift(value).type == "list" or len(lift(value).dim) > 1):
            raise Unsupported("a list or a matrix as a part of a data.table")
        is_name = isinstance(part, Unnamed) and make_names([part.text]) == [part.text]
        if is_frame(value):
            columns += [(f"{tag}.{name}" if tag else name, x) for name, x in columns_of(value)]
        elif value is not None:
            columns.append((tag or (part.text if is_name else ""), lift(value).bare()))
    size = max((len(x) for _, x in columns), default=0)
    if size and not all(len(x) for _, x in columns):
        raise Unsupported("an empty column beside others in a data.table")
    whole = [(name or f"V{at}", x.recycled(size)) for at, (name, x) in enumerate(columns, 1)]
    return as_data_table(frame_of(whole))


def rbind(*parts: RValue, strings_as_factors: bool = False, **named: RValue) -> RValue:
    """R's `rbind`: data frames, matrices and vectors one below the other. Empty parts are left out.

    Examples
    --------
    >>> rbind([], [1, 2], [3, 4]).tolist()
    [[1.0, 2.0], [3.0, 4.0]]
    """
    pairs = dots(parts, named)
    frames = [_value(part) for _, part in pairs if is_frame(_value(part))]
    if not frames:
        return _side_by_side(pairs, turn=True)
    if is_data_table(frames[0]) and not all(
        lift(_value(p)).type in ("list", "NULL") for _, p in pairs
    ):
        raise Unsupported("rbind() of a data.table with a vector or an option")
    given = [(tag, _value(part)) for tag, part in pairs if _has_rows(_value(part))]
    if not given:
        return next((frame for frame in frames if frame.shape[1]), frames[0])
    model = next((part for _, part in given if is_frame(part)), None)
    if model is None:
        if lift(given[0][1]).type != "list" or not lift(given[0][1]).names:
            raise Unsupported("rbind() of a vector to a data frame without rows")
        model = assembled([("", given[0][1])])
    if strings_as_factors and not is_frame(first := given[0][1]) and lift(first).type == "list":
        given[0] = given[0][0], assembled([("", first)], False, True)
    names = column_names(model)
    blocks = [_block(part, names) for _, part in given]
    tables = [is_frame(part) or len(lift(part).dim) == 2 for _, part in given]
    columns = [_stacked_rows([block[at] for block in blocks], tables) for at in range(len(names))]
    rows = _row_labels(
        [(tag, part, len(b[0])) for (tag, part), b in zip(given, blocks, strict=True)]
    )
    return frame_of(zip(names, columns, strict=True), None if is_data_table(model) else rows, model)


def _stacked_rows(parts: list[Vec], tables: list[bool]) -> Vec:
    """Only a table adds levels to a factor. Other text of a list or a vector is missing."""
    whole = stacked(parts)
    if whole.type != "factor" or all(tables):
        return whole
    adding = [x for x, adds in zip(parts, tables, strict=True) if adds or x.type == "factor"]
    levels = stacked(adding).levels
    return whole.but(data=coded(whole, levels), levels=levels)


def _has_rows(part: Any) -> bool:
    return part.size > 0 if is_frame(part) else len(lift(part)) > 0


def _block(part: Any, names: list[str]) -> list[Vec]:
    """Return what a part adds to each column."""
    if is_frame(part) and column_names(part) == names:
        return [column for _, column in columns_of(part)]
    x = lift(part)
    if len(x.dim) == 2:
        own = x.dimnames[1] or [f"V{number}" for number in range(1, x.dim[1] + 1)]
        x = lift(dict(zip(own, (Vec(x.type, column) for column in x.grid().T), strict=True)))
    if x.type != "list":
        return [x.bare().take(np.array([at % len(x)])) for at in range(len(names))]
    if len(x) != len(names) or (x.names and set(x.names) != set(names)):
        raise DataError("the tables to be joined have different columns")
    items = dict(zip(x.names or names, x.data, strict=True))
    return [lift(items[name]).bare() for name in names]


def stacked(parts: list[Vec]) -> Vec:
    """Return the parts of one column. The first says whether it is a factor."""
    if parts[0].type != "factor":
        return joined([x.without_levels() for x in parts])
    found = (x.levels if x.type == "factor" else x.texts() for x in parts if not x.is_number)
    levels = tuple(dict.fromkeys(level for some in found for level in some if level is not None))
    codes = np.concatenate([NULL.data, *(coded(x, levels) for x in parts)])
    return Vec("factor", codes, levels, all(x.ordered for x in parts if x.type == "factor"))


def _row_labels(parts: list[tuple[str, Any, int]]) -> pd.Index | None:
    if not any(tag or (is_frame(part) and not only_counts(part.index)) for tag, part, _ in parts):
        return None
    names: list[str] = []
    for tag, part, size in parts:
        own = is_frame(part) and not only_counts(part.index)
        # A table's row numbers go on from the earlier ones only if those are 1, 2, 3 and so on.
        begins_anew = is_frame(part) and any(name != str(at) for at, name in enumerate(names, 1))
        start = 0 if tag or begins_anew else len(names)
        labels = labels_of(part.index) if own else [str(start + row + 1) for row in range(size)]
        names += [tag] if tag and size == 1 else [f"{tag}.{n}" if tag else str(n) for n in labels]
    return row_index([*made_unique(names, "")], len(names))
