"""dplyr's joins and bindings."""

from typing import Any

import numpy as np
import pandas as pd

from parity.rlang.runtime.data.ordering import shared_identities
from parity.rlang.runtime.data.tables import column_names, columns_of, frame_of, row_index
from parity.rlang.runtime.data.vectors import (
    Unsupported,
    Vec,
    is_frame,
    joined,
    labels_of,
    lift,
    logicals,
)
from parity.rlang.runtime.tidy.groups import Rows, sliced

__all__ = ["anti_join", "bind_rows", "inner_join", "left_join", "semi_join"]


def _keys(x: pd.DataFrame, y: pd.DataFrame, by: Any) -> tuple[list[str], list[str]]:
    if by is None:
        shared = [name for name in column_names(x) if name in y.columns]
        return shared, shared
    given = lift(by)
    right = [str(name) for name in given.texts()]
    return [left or name for left, name in zip(given.names or right, right, strict=True)], right


def matching_rows(x: pd.DataFrame, y: pd.DataFrame, by: Any) -> tuple[Rows, Rows]:
    """Return every pair of rows that match. A row of `x` without a match is paired with -1."""
    left, right = _keys(x, y, by)
    ours, theirs = shared_identities([lift(x[n]) for n in left], [lift(y[n]) for n in right])
    order = np.argsort(theirs, kind="stable")
    start, stop = (np.searchsorted(theirs[order], ours, side) for side in ("left", "right"))
    counts = np.maximum(stop - start, 1)
    rows = np.repeat(np.arange(len(x)), counts)
    within = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    return rows, np.append(order, -1)[np.where((stop > start)[rows], start[rows] + within, -1)]


def common(parts: list[Vec]) -> Vec:
    """Return the parts in a row, as the tidyverse joins them: factors and text give text."""
    model = next((part for part in parts if part.type != "logical" or not part.missing.all()), None)
    if model is not None:
        blank = [part.type == "logical" and part.missing.all() for part in parts]
        parts = [
            model.bare().take(np.full(len(part), -1)) if is_blank else part
            for part, is_blank in zip(parts, blank, strict=True)
        ]
    if any(part.type == "character" for part in parts):
        parts = [part.to("character") for part in parts]
    return joined(parts)


def _joined(x: pd.DataFrame, y: pd.DataFrame, by: Any, suffix: Any, inner: bool) -> pd.DataFrame:
    (left, right), (ours, theirs) = _keys(x, y, by), matching_rows(x, y, by)
    if inner:
        ours, theirs = ours[theirs >= 0], theirs[theirs >= 0]
    added = [(name, column) for name, column in columns_of(y) if name not in right]
    clashes, ends = {name for name, _ in added} & set(column_names(x)), lift(suffix).texts()
    columns = []
    for name, column in columns_of(x):
        if name in left:
            column = common([column, lift(y[right[left.index(name)]])])
        columns.append(
            (f"{name}{ends[0]}" if name in clashes - {*left} else name, column.take(ours))
        )
    columns += [(f"{n}{ends[1]}" if n in clashes else n, c.take(theirs)) for n, c in added]
    return frame_of(columns, like=x)


def left_join(
    x: pd.DataFrame, y: pd.DataFrame, by: Any = None, *, suffix: Any = (".x", ".y")
) -> pd.DataFrame:
    return _joined(x, y, by, suffix, inner=False)


def inner_join(
    x: pd.DataFrame, y: pd.DataFrame, by: Any = None, *, suffix: Any = (".x", ".y")
) -> pd.DataFrame:
    return _joined(x, y, by, suffix, inner=True)


def semi_join(x: pd.DataFrame, y: pd.DataFrame, by: Any = None) -> pd.DataFrame:
    ours, theirs = matching_rows(x, y, by)
    return sliced(x, [np.unique(ours[theirs >= 0])])


def anti_join(x: pd.DataFrame, y: pd.DataFrame, by: Any = None) -> pd.DataFrame:
    ours, theirs = matching_rows(x, y, by)
    return sliced(x, [ours[theirs < 0]])


def bind_rows(*parts: Any) -> pd.DataFrame:
    """Return tables one below the other. A column that one of them lacks is missing there."""
    tables = [t for p in parts for t in ([p] if is_frame(p) else lift(p).items()) if t is not None]
    if not all(map(is_frame, tables)):
        raise Unsupported("bind_rows() of what is not a data frame")
    each = [dict(columns_of(table)) for table in tables]
    blanks = [logicals(np.zeros(len(table)), True) for table in tables]
    columns = [
        (name, common([own.get(name, blank) for own, blank in zip(each, blanks, strict=True)]))
        for name in dict.fromkeys(name for own in each for name in own)
    ]
    if all(table.index.dtype.kind in "iu" for table in tables):
        return frame_of(columns, like=tables[0] if tables else None)
    names = [name for table in tables for name in labels_of(table.index)]
    if len(set(names)) < len(names) or any(table.index.dtype.kind in "iu" for table in tables):
        raise Unsupported("bind_rows() that must make up row names")
    return frame_of(columns, row_index(names, len(names)), tables[0])
