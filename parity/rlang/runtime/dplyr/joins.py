"""dplyr's joins and bindings."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from parity.rlang.runtime.arguments import dots, text, words
from parity.rlang.runtime.dplyr.groups import Rows, as_cells, common, of_one_size, sliced, verb
from parity.rlang.values.frames import Columns, column_names, columns_of, frame_of, marked
from parity.rlang.values.keeping import row_by_row
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.ordering import shared_identities
from parity.rlang.values.python_forms import R_CLASS
from parity.rlang.values.vectors import (
    RValue,
    Unsupported,
    labels_of,
    logicals,
    strings,
    text_index,
)

_SUFFIXES = (".x", ".y")


def _keys(x: pd.DataFrame, y: pd.DataFrame, by: Any) -> tuple[list[str], list[str]]:
    if by is None:
        left = right = [name for name in column_names(x) if name in y.columns]
    else:
        right = words(by)
        left = [ours or name for ours, name in zip(lift(by).names or right, right, strict=True)]
    if not left:
        raise Unsupported("a join without keys")
    return left, right


def matching_rows(
    x: pd.DataFrame, y: pd.DataFrame, left: list[str], right: list[str]
) -> tuple[Rows, Rows]:
    """Return every pair of rows that match. A row of `x` without a match is paired with -1."""
    ours, theirs = shared_identities([lift(x[n]) for n in left], [lift(y[n]) for n in right])
    order = np.argsort(theirs, kind="stable")
    start, stop = (np.searchsorted(theirs[order], ours, side) for side in ("left", "right"))
    counts = np.maximum(stop - start, 1)
    rows = np.repeat(np.arange(len(x)), counts)
    within = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    return rows, np.append(order, -1)[np.where((stop > start)[rows], start[rows] + within, -1)]


def join_columns(
    x: pd.DataFrame,
    y: pd.DataFrame,
    keys: tuple[list[str], list[str]],
    suffix: Any,
    all_x: bool,
    all_y: bool,
) -> Columns:
    """Return the columns of a join: those of `x`, with the keys of both, and the rest of `y`."""
    (left, right), (ours, theirs) = keys, matching_rows(x, y, *keys)
    if not all_x:
        ours, theirs = ours[theirs >= 0], theirs[theirs >= 0]
    if all_y:
        alone = np.setdiff1d(np.arange(len(y)), theirs)
        ours, theirs = np.append(ours, np.full(len(alone), -1)), np.append(theirs, alone)
    added = [(name, column) for name, column in columns_of(y) if name not in right]
    clashes, ends = {name for name, _ in added} & set(column_names(x)), words(suffix)
    columns = []
    for name, column in columns_of(x):
        if name in left:
            both = common([column, lift(y[right[left.index(name)]]).bare()])
            columns.append((name, both.take(np.where(ours < 0, len(x) + theirs, ours))))
        else:
            columns.append((name + ends[0] if name in clashes else name, column.take(ours)))
    columns += [(n + ends[1] if n in clashes else n, c.take(theirs)) for n, c in added]
    if any(ends) and len(dict(columns)) < len(columns):
        raise Unsupported("a join whose suffixes give a name that is taken")
    return columns


@verb
def left_join(
    x: pd.DataFrame, y: pd.DataFrame, by: RValue = None, *, suffix: RValue = _SUFFIXES
) -> pd.DataFrame:
    """dplyr's `left_join`: each row of `x`, beside each row of `y` that matches, or beside missing
    values.
    """
    return frame_of(join_columns(x, y, _keys(x, y, by), suffix, True, False), like=x)


@verb
def inner_join(
    x: pd.DataFrame, y: pd.DataFrame, by: RValue = None, *, suffix: RValue = _SUFFIXES
) -> pd.DataFrame:
    """dplyr's `inner_join`: each pair of rows that match by the keys."""
    return frame_of(join_columns(x, y, _keys(x, y, by), suffix, False, False), like=x)


@verb
def right_join(
    x: pd.DataFrame, y: pd.DataFrame, by: RValue = None, *, suffix: RValue = _SUFFIXES
) -> pd.DataFrame:
    """dplyr's `right_join`: each pair of rows that match, and then the rows of `y` that
    match none.
    """
    return frame_of(join_columns(x, y, _keys(x, y, by), suffix, False, True), like=x)


@verb
def full_join(
    x: pd.DataFrame, y: pd.DataFrame, by: RValue = None, *, suffix: RValue = _SUFFIXES
) -> pd.DataFrame:
    """dplyr's `full_join`: each pair of rows that match, and the rows of either table that match
    none.
    """
    return frame_of(join_columns(x, y, _keys(x, y, by), suffix, True, True), like=x)


@verb
def semi_join(x: pd.DataFrame, y: pd.DataFrame, by: RValue = None) -> pd.DataFrame:
    """dplyr's `semi_join`: the rows of `x` that match some row of `y`."""
    ours, theirs = matching_rows(x, y, *_keys(x, y, by))
    return sliced(x, [np.unique(ours[theirs >= 0])])


@verb
def anti_join(x: pd.DataFrame, y: pd.DataFrame, by: RValue = None) -> pd.DataFrame:
    """dplyr's `anti_join`: the rows of `x` that match none of `y`."""
    ours, theirs = matching_rows(x, y, *_keys(x, y, by))
    return sliced(x, [ours[theirs < 0]])


def repaired(names: Sequence[str | None]) -> list[str]:
    """Return names as the tidyverse makes them unique: an empty or a shared one gets its place."""
    stems = [re.sub(r"(\.\.\.\d+)+$", "", name or "") for name in names]
    uses = Counter(stems)
    return [n if n and uses[n] == 1 else f"{n}...{at}" for at, n in enumerate(stems, 1)]


def _as_table(part: Any) -> pd.DataFrame:
    """Return a table as it is, and a list of columns or a vector with names as a tibble."""
    if is_frame(part):
        return part
    x = lift(part)
    if x.names is None or not all(x.names) or len(x.dim) > 1:
        raise Unsupported("rows that are neither a data frame nor have names")
    cells = of_one_size(map(as_cells, x.items()), "the columns")
    return marked(frame_of(zip(map(str, x.names), cells, strict=True)), tibble=True)


def _spliced(pairs: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """Return the arguments, with the elements of a list of tables in that list's place."""
    result: list[tuple[str, Any]] = []
    for name, part in pairs:
        x = lift(part)
        is_list = x.type == "list" and not is_frame(part)
        if is_list and (x.names is None or any(lift(item).type == "list" for item in x.data)):
            result += x.parts()
        elif is_list and all(lift(item).names for item in x.data):
            raise Unsupported("binding a list with names of vectors with names")
        else:
            result.append((name, part))
    return [(name, part) for name, part in result if part is not None]


def stacked_tables(tables: Sequence[pd.DataFrame]) -> Columns:
    """Return the columns of tables one below the other. One that a table lacks is missing there."""
    each = [dict(columns_of(table)) for table in tables]
    blanks = [logicals(np.zeros(len(table)), True) for table in tables]
    return [
        (name, common([own.get(name, blank) for own, blank in zip(each, blanks, strict=True)]))
        for name in dict.fromkeys(name for own in each for name in own)
    ]


def bind_rows(*parts: RValue, _id: RValue = None, **named: RValue) -> pd.DataFrame:
    """dplyr's `bind_rows`: tables one below the other, their columns matched by name."""
    pairs = _spliced(dots(parts, named))
    tables = [_as_table(part) for _, part in pairs]
    if not tables:
        return marked(frame_of([]), tibble=True)
    columns = stacked_tables(tables)
    if _id is not None:
        has_names = all(name for name, _ in pairs)
        labels = [name if has_names else str(at) for at, (name, _) in enumerate(pairs, 1)]
        origins = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
        columns.insert(0, (text(_id), strings(labels).take(origins)))
    if R_CLASS in tables[0].attrs or all(table.index.dtype.kind in "iu" for table in tables):
        return frame_of(columns, like=tables[0])
    names = [
        name
        for table in tables
        for name in (
            [""] * len(table) if table.index.dtype.kind in "iu" else labels_of(table.index)
        )
    ]
    return frame_of(columns, text_index(repaired(names)), tables[0])


@row_by_row("parts")
def bind_cols(*parts: RValue, **named: RValue) -> pd.DataFrame:
    """dplyr's `bind_cols`: tables and vectors side by side, with their names made unique."""
    columns: Columns = []
    pairs = _spliced(dots(parts, named))
    for name, part in pairs:
        x = lift(part)
        if len(x.dim) > 1:
            columns += x.columns()
        else:
            columns += columns_of(_as_table(part)) if x.type == "list" else [(name, x.bare())]
    cells = of_one_size((column for _, column in columns), "the columns to be bound")
    whole = zip(repaired([name for name, _ in columns]), cells, strict=True)
    size = max(map(len, cells), default=0)
    if not pairs or not is_frame(first := pairs[0][1]):
        return marked(frame_of(whole), tibble=True)
    indexes = (part.index for _, part in pairs if is_frame(part) and R_CLASS not in first.attrs)
    rows = next((i for i in indexes if i.dtype.kind not in "iu" and len(i) == size), None)
    return frame_of(whole, rows, first)
