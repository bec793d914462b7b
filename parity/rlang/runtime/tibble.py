"""Making tibbles, and moving row names in and out of columns."""

from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import count, dots, text
from parity.rlang.runtime.base.data_frames import as_data_frame
from parity.rlang.runtime.base.names import set_rownames
from parity.rlang.runtime.dplyr.groups import as_cells, common, computed, of_one_size
from parity.rlang.runtime.dplyr.joins import bind_rows
from parity.rlang.runtime.dplyr.select import others
from parity.rlang.runtime.dplyr.verbs import mutate
from parity.rlang.values.frames import columns_of, frame_of, marked, numbered_anew
from parity.rlang.values.keeping import row_by_row
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import RValue, Unsupported, Vec, integers, labels_of, strings


@row_by_row("parts", "named")
def tibble(*parts: Any, **named: Any) -> pd.DataFrame:
    """tibble's `tibble` and `data_frame`: a tibble. A column that is a function gets those before
    it, by name.

    Examples
    --------
    >>> tibble(x=[1, 2], y=lambda d: d["x"] * 2)["y"].tolist()
    [2.0, 4.0]
    """
    columns, whole = dict[str, Vec](), list[tuple[str, Vec]]()
    for name, given in dots(parts, named):
        seen: Any = {key: column.python() for key, column in whole}
        value = computed(given, seen)
        if is_frame(value) and not name:
            columns |= dict(columns_of(value))
        elif value is not None:
            columns[name] = as_cells(value)
        whole = [*zip(columns, of_one_size(columns.values(), "the columns"), strict=True)]
    return marked(frame_of(whole), tibble=True)


def tribble(names: list[str], *cells: RValue) -> pd.DataFrame:
    """tibble's `tribble`: a tibble of cells that are given row by row, after a list of names."""
    values = list(map(as_cells, cells))
    if not values or any(len(value) != 1 for value in values):
        raise Unsupported("tribble() with other than one value in each cell")
    columns = [(name, common(values[at :: len(names)])) for at, name in enumerate(names)]
    return marked(frame_of(columns), tibble=True)


def as_tibble(x: RValue, *, rownames: RValue = None) -> pd.DataFrame:
    """tibble's `as_tibble`, `as.tibble` and `as_data_frame`: a value as a tibble, without row
    names.
    """
    value = lift(x)
    if value.is_table:
        if not all(value.titles):
            raise Unsupported("as_tibble() of a table whose sides have no titles")
        data = as_data_frame(x, strings_as_factors=False, response_name="n")
    elif is_frame(x) or len(value.dim) == 2:
        data = as_data_frame(x)
    else:
        data = tibble(**x) if isinstance(x, dict) else tibble(value=x)
    if value.type == "list" and not isinstance(x, dict | pd.DataFrame):
        raise Unsupported("as_tibble() of a list without names")
    if rownames is not None:
        data = rownames_to_column(data, text(rownames, "rownames"))
    return marked(numbered_anew(data), tibble=True)


def enframe(x: RValue, name: RValue = "name", value: RValue = "value") -> pd.DataFrame:
    """tibble's `enframe`: a tibble of a vector's names, or its positions from 1, and its values."""
    cells = lift(x)
    labels = integers(np.arange(len(cells)) + 1) if cells.names is None else strings(cells.names)
    columns = [] if name is None else [(text(name), labels)]
    return marked(frame_of([*columns, (text(value), cells.bare())]), tibble=True)


def deframe(x: pd.DataFrame) -> RValue:
    """tibble's `deframe`: a table's second column with the first as its names, or its
    only column.
    """
    first, *rest = (column for _, column in columns_of(x))
    return (rest[0].with_names(first.texts()) if rest else first).python()


@row_by_row("data")
def rownames_to_column(data: pd.DataFrame, /, var: RValue = "rowname") -> pd.DataFrame:
    """tibble's `rownames_to_column`: the table with the names of its rows as a first column."""
    return frame_of([(text(var), strings(labels_of(data.index))), *columns_of(data)], like=data)


@row_by_row("data")
def rowid_to_column(data: pd.DataFrame, /, var: RValue = "rowid") -> pd.DataFrame:
    """tibble's `rowid_to_column`: the table with the numbers of its rows, from 1, as a first
    column.
    """
    return frame_of([(text(var), integers(np.arange(len(data)) + 1)), *columns_of(data)], like=data)


def column_to_rownames(data: pd.DataFrame, /, var: RValue = "rowname") -> pd.DataFrame:
    """tibble's `column_to_rownames`: a plain data frame whose row names are this column."""
    return set_rownames(marked(data[others(data, [text(var)])], tibble=False), data[text(var)])


def remove_rownames(data: pd.DataFrame, /) -> pd.DataFrame:
    """tibble's `remove_rownames`: the table with its rows counted anew."""
    return data.reset_index(drop=True)


def add_column(
    data: pd.DataFrame, /, *parts: RValue, _before: Any = None, _after: Any = None, **named: RValue
) -> pd.DataFrame:
    """tibble's `add_column`: the table with new columns, at its end or before or after another."""
    new = columns_of(tibble(*parts, **named))
    if any(name in data.columns for name, _ in new):
        raise DataError("add_column() cannot add a column that is there already")
    whole = frame_of([(name, x.recycled(len(data))) for name, x in new])
    return mutate(data, whole, _by=[], _before=_before, _after=_after)


def add_row(
    data: pd.DataFrame,
    /,
    *parts: RValue,
    _before: RValue = None,
    _after: RValue = None,
    **named: RValue,
) -> pd.DataFrame:
    """tibble's `add_row`: the table with new rows, at its end or before or after a position
    from 1.
    """
    if not parts and not named:
        raise Unsupported("add_row() without values")
    cut = len(data) if _after is None else count(_after)
    cut = cut if _before is None else count(_before) - 1
    return bind_rows(data.iloc[:cut], tibble(*parts, **named), data.iloc[cut:])
