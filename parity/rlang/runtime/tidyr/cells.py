"""tidyr's functions for missing cells, and for cells that hold several values."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from parity.rlang.reading.type_convert import type_convert
from parity.rlang.runtime.arguments import choice, text, words
from parity.rlang.runtime.dplyr.groups import (
    as_cells,
    gaps,
    group_rows,
    groups_of,
    regrouped,
    sliced,
    verb,
)
from parity.rlang.runtime.dplyr.select import selected
from parity.rlang.runtime.stringr import icu, pieces
from parity.rlang.runtime.tidyr.pivot import filled
from parity.rlang.values.frames import Columns, column_names, columns_of, frame_of, with_column
from parity.rlang.values.keeping import row_by_row, unshared
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import Names, RValue, Unsupported, coded, strings


@verb
def drop_na(data: pd.DataFrame, *cols: Any) -> pd.DataFrame:
    """tidyr's `drop_na`: the rows in which none of these columns, or of all, is missing."""
    kept = np.ones(len(data), bool)
    for name in selected(data, cols) or column_names(data):
        kept &= ~gaps(lift(data[name]))
    return sliced(data, [np.flatnonzero(kept)])


@row_by_row("data")
def replace_na(data: RValue, replace: RValue) -> RValue:
    """tidyr's `replace_na`: a vector with a value for what is missing, or a table with one for each
    column.
    """
    if is_frame(data):
        for name in lift(replace).names or []:
            if name in data.columns:
                data = with_column(data, str(name), replace_na(data[name], replace[name]))
        return unshared(data)
    x = as_cells(data)
    result = filled(x, replace)
    if x.type == "factor":
        return x.but(data=coded(result, x.levels)).python()
    return (result.to(x.type) if x.is_number else result).with_names(lift(data).names).python()


@verb
def fill(data: pd.DataFrame, *cols: Any, _direction: str = "down") -> pd.DataFrame:
    """tidyr's `fill`: the table with the value above, or below, in each missing cell of these
    columns.
    """
    direction = choice(_direction, "down", "up", "downup", "updown")
    steps = {"down": [1], "up": [-1], "downup": [1, -1], "updown": [-1, 1]}[direction]
    for name in selected(data, cols):
        x = lift(data[name]).bare()
        for step in steps:
            places, missing = np.arange(len(x)), gaps(x)
            for group in group_rows(data):
                rows = group[::step]
                latest = np.maximum.accumulate(np.where(missing[rows], 0, np.arange(len(rows))))
                places[rows] = rows[latest]
            x = x.take(places)
        data = with_column(data, name, x)
    return unshared(data)


def _spliced(
    data: pd.DataFrame, old: str, into: Any, rows: list[Names], remove: bool, convert: bool
) -> pd.DataFrame:
    """Return the table with a column for each of the rows' pieces, after the old one."""
    new: Columns = []
    for at, name in enumerate(lift(into).texts()):
        cells = [row[at] if at < len(row) else None for row in rows]
        if name is not None and convert:
            new.append((name, lift(type_convert(words(strings(cells)), ["NA"], "."))))
        elif name is not None:
            new.append((name, strings(cells)))
    columns: Columns = []
    for name, column in columns_of(data):
        if name not in dict(new) and not (remove and name == old):
            columns.append((name, column))
        columns += new if name == old else []
    return regrouped(frame_of(columns, data.index, data), groups_of(data))


@verb
def separate(
    data: pd.DataFrame,
    col: Any,
    into: RValue,
    sep: RValue = "[^[:alnum:]]+",
    remove: bool = True,
    convert: bool = False,
    extra: str = "warn",
    fill: str = "warn",
) -> pd.DataFrame:
    """tidyr's `separate`: the table with a column split into several, at a pattern or after
    positions.
    """
    [name], size = selected(data, [col]), len(lift(into))

    def split(word: str) -> Names:
        if lift(sep).is_number:
            cuts = [0, *map(int, lift(sep).data), len(word)]
            return [word[start:stop] for start, stop in pairwise(cuts)]
        found = pieces(icu(text(sep), posix=True), word, size if extra == "merge" else 0)
        return [*[None] * (size - len(found) if fill == "left" else 0), *found]

    if lift(sep).type == "character" and not text(sep):
        raise Unsupported("separate() at an empty pattern")
    rows = [[] if word is None else split(word) for word in lift(data[name]).texts()]
    return _spliced(data, name, into, rows, remove, convert)


@verb
def extract_groups(
    data: pd.DataFrame,
    col: Any,
    into: RValue,
    regex: RValue = "([[:alnum:]]+)",
    remove: bool = True,
    convert: bool = False,
) -> pd.DataFrame:
    """tidyr's `extract`: the table with a column for each group of the pattern."""
    [name], pattern = selected(data, [col]), icu(text(regex), posix=True)
    found = [None if word is None else pattern.search(word) for word in lift(data[name]).texts()]
    rows: list[Names] = [list(match.groups("")) if match else [] for match in found]
    return _spliced(data, name, into, rows, remove, convert)


@verb
def unite(
    data: pd.DataFrame,
    col: str,
    *cols: Any,
    sep: str = "_",
    remove: bool = True,
    skipna: bool = False,
) -> pd.DataFrame:
    """tidyr's `unite`: the table with several columns pasted into one. `skipna` is ``na.rm``."""
    names = selected(data, cols) if cols else column_names(data)
    parts = [lift(data[name]).texts() if skipna else words(data[name]) for name in names]
    united = strings(sep.join(w for w in row if w is not None) for row in zip(*parts, strict=True))
    columns = [(n, x) for n, x in columns_of(data) if n != col and not (remove and n in names)]
    columns.insert(min(map(column_names(data).index, names)), (col, united))
    return regrouped(frame_of(columns, data.index, data), groups_of(data))
