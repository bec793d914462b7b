"""R's ``merge``, with its order of rows, on which a later sample or cross-validation depends."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import words
from parity.rlang.runtime.base.binding import stacked
from parity.rlang.runtime.base.data_frames import as_data_frame
from parity.rlang.runtime.base.subscripts import column_positions
from parity.rlang.runtime.data_table.tables import merge_data_tables
from parity.rlang.values.frames import Columns, column_names, columns_of, frame_of, is_data_table
from parity.rlang.values.lifting import lift
from parity.rlang.values.ordering import first_matches, ordering, sort_numbers
from parity.rlang.values.vectors import RValue, Vec, labels_of, strings

Rows = NDArray[np.intp]


def _split(data: pd.DataFrame, by: Any) -> tuple[Columns, Columns]:
    """Return the columns to match by, and the others."""
    columns = columns_of(data)
    if words(by) in (["row.names"], ["0"]):
        return [("Row.names", strings(labels_of(data.index)))], columns
    places = list(dict.fromkeys(column_positions(data, by).tolist()))
    return [columns[at] for at in places], [c for at, c in enumerate(columns) if at not in places]


def _key(columns: Columns) -> Vec:
    """Several columns are matched and sorted as one text, so that 10 comes before 9."""
    if len(columns) == 1:
        [(_, column)] = columns
        return column.without_levels()
    return strings(map("\r".join, zip(*(words(column) for _, column in columns), strict=True)))


def _shell_order(keys: Rows) -> Rows:
    """Return the order of a Shell sort with Knuth's gaps, in which R leaves equal keys."""
    order, gap = np.arange(len(keys)), 1
    while gap <= len(keys) // 9:
        gap = 3 * gap + 1
    while gap:
        lanes = np.arange(len(keys)) % gap
        order[np.argsort(lanes, kind="stable")] = order[np.lexsort((keys[order], lanes))]
        gap //= 3
    return order


def _paired(left: Vec, right: Vec) -> tuple[Rows, Rows, Rows, Rows]:
    """Return the rows of each side that match, in pairs, and then those that match nothing."""
    shared = left.take(np.flatnonzero(first_matches(left, right) >= 0))
    groups = []
    for side in (left, right):
        numbers = first_matches(side, shared) + 1
        order = _shell_order(numbers)
        starts = np.searchsorted(numbers[order], np.unique(numbers[numbers > 0]))
        groups.append(np.split(order, starts))
    (lone_x, *xs), (lone_y, *ys) = groups
    pairs = list(zip(xs, ys, strict=True))
    ours = np.concatenate([lone_x[:0], *(np.repeat(x, len(y)) for x, y in pairs)])
    theirs = np.concatenate([lone_y[:0], *(np.tile(y, len(x)) for x, y in pairs)])
    return ours, theirs, lone_x, lone_y


def _taken(columns: Columns, rows: Rows, others: Columns, suffix: str) -> Columns:
    taken = {name for name, _ in others}
    return [(name + suffix if name in taken else name, x.take(rows)) for name, x in columns]


def merge(
    x: RValue,
    y: RValue,
    by: RValue = ...,
    by_x: RValue = ...,
    by_y: RValue = ...,
    all: bool = False,
    all_x: bool | None = None,
    all_y: bool | None = None,
    sort: bool = True,
    suffixes: RValue = (".x", ".y"),
    *,
    strings_as_factors: bool = False,
) -> pd.DataFrame:
    """R's `merge`: two tables joined by the columns that both have, unless others are named.

    Examples
    --------
    >>> merge({"k": ["b", "a"], "u": [1, 2]}, {"k": ["a", "b"], "v": [3, 4]}).to_dict("list")
    {'k': ['a', 'b'], 'u': [2.0, 1.0], 'v': [3.0, 4.0]}
    """
    if is_data_table(x):
        by, by_x, by_y = (None if keys is ... else keys for keys in (by, by_x, by_y))
        return merge_data_tables(
            x, y, by, by_x, by_y, all, bool(all_x), bool(all_y), sort, suffixes
        )
    from_x, from_y = (all if side is None else side for side in (all_x, all_y))
    left, right = (
        as_data_frame(_titled(part, name), strings_as_factors=strings_as_factors or None)
        for part, name in ((x, "x"), (y, "y"))
    )
    by = [name for name in column_names(left) if name in right.columns] or None if by is ... else by
    x_keys, x_rest = _split(left, by if by_x is ... else by_x)
    y_keys, y_rest = _split(right, by if by_y is ... else by_y)
    if len(x_keys) != len(y_keys):
        raise DataError("by_x and by_y name different numbers of columns")
    keys: Columns = []
    if not x_keys:
        theirs, ours = np.divmod(np.arange(len(left) * len(right)), max(len(left), 1))
    else:
        key = _key(x_keys)
        ours, theirs, lone_x, lone_y = _paired(key, _key(y_keys))
        lone_x, lone_y = lone_x if from_x else lone_x[:0], lone_y if from_y else lone_y[:0]
        ours = np.concatenate([ours, lone_x])
        for (name, own), (_, other) in zip(x_keys, y_keys, strict=True):
            added = [other.take(lone_y)] if len(lone_y) else []
            keys.append((name, stacked([own.take(ours), *added])))
        by_which = [k for _, k in keys] if len(lone_x) or len(lone_y) else [key.take(ours)]
        ours = np.concatenate([ours, np.full(len(lone_y), -1)])
        theirs = np.concatenate([theirs, np.full(len(lone_x), -1), lone_y])
        if sort:
            order = ordering([sort_numbers(column) for column in by_which])
            ours, theirs, keys = ours[order], theirs[order], _taken(keys, order, [], "")
    first, second = words(suffixes)
    rest = _taken(x_rest, ours, y_rest, first) + _taken(y_rest, theirs, x_rest + keys, second)
    return frame_of(keys + rest)


def _titled(value: Any, name: str) -> Any:
    """A plain vector becomes a column with the parameter's name."""
    cells = lift(value)
    return value if cells.type == "list" or cells.dim else {name: value}
