"""tidyr's long and wide forms of a table."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import dots, text, words
from parity.rlang.runtime.base.regex import sub
from parity.rlang.runtime.dplyr.groups import (
    Rows,
    as_cells,
    as_they_come,
    blank,
    common,
    first_rows,
    gaps,
    groups_of,
    regrouped,
    verb,
)
from parity.rlang.runtime.dplyr.select import others, selected
from parity.rlang.values.frames import Columns, column_names, frame_of, marked
from parity.rlang.values.lifting import lift
from parity.rlang.values.ordering import grouped_positions, sort_numbers
from parity.rlang.values.python_forms import R_CLASS
from parity.rlang.values.vectors import RValue, Unsupported, Vec, joined, strings


def taken(data: pd.DataFrame, names: list[str], rows: Rows | None = None) -> Columns:
    """Return some columns, with all their rows or with these."""
    columns = [(name, lift(data[name]).bare()) for name in names]
    return columns if rows is None else [(name, column.take(rows)) for name, column in columns]


def molten(
    data: pd.DataFrame, ids: list[str], measures: list[str], key: str, value: str, skipna: bool
) -> Columns:
    """Return the measured columns one below the other, beside a factor of their names."""
    parts = [column for _, column in taken(data, measures)]
    values = joined([x.without_levels() for x in parts])
    kept = np.flatnonzero(~values.missing) if skipna else np.arange(len(values))
    which, rows = np.divmod(kept, max(len(data), 1))
    names = Vec("factor", which + 1.0, tuple(measures))
    return [*taken(data, ids, rows), (key, names), (value, values.take(kept))]


@verb
def gather(
    data: pd.DataFrame,
    key: str = "key",
    value: str = "value",
    *cols: Any,
    skipna: bool = False,
    factor_key: bool = False,
) -> pd.DataFrame:
    """tidyr's `gather`: a long table, with some columns one below the other beside their names.

    `skipna` is ``na.rm``.
    """
    measures = selected(data, cols) if cols else column_names(data)
    if not measures:
        return data
    *ids, (_, names), values = molten(data, others(data, measures), measures, key, value, skipna)
    columns = [*ids, (key, names if factor_key else names.to("character")), values]
    rows = None
    if skipna:
        rows = pd.Index(np.flatnonzero(np.concatenate([data[n].notna() for n in measures])))
    result = frame_of(columns, None if R_CLASS in data.attrs else rows, data)
    return regrouped(result, groups_of(data))


@verb
def pivot_longer(
    data: pd.DataFrame,
    cols: Any,
    *,
    names_to: RValue = "name",
    names_prefix: RValue = None,
    values_to: RValue = "value",
    values_drop_na: bool = False,
) -> pd.DataFrame:
    """tidyr's `pivot_longer`: a long tibble, with a row for each row's cell in each of some
    columns.
    """
    if len(words(names_to)) != 1 or text(names_to) == ".value":
        raise Unsupported("pivot_longer() that takes names apart")
    measures = selected(data, [cols])
    if not measures:
        raise DataError("pivot_longer() needs at least one column")
    names = strings(measures)
    names = names if names_prefix is None else lift(sub(f"^{text(names_prefix)}", "", names))
    rows, which = np.divmod(np.arange(len(data) * len(measures)), len(measures))
    values = common([column for _, column in taken(data, measures)]).take(which * len(data) + rows)
    kept = np.flatnonzero(~values.missing) if values_drop_na else np.arange(len(values))
    columns = taken(data, others(data, measures), rows[kept])
    columns += [(text(names_to), names.take(which[kept])), (text(values_to), values.take(kept))]
    return regrouped(marked(frame_of(columns), tibble=True), groups_of(data))


def sorted_groups(keys: Columns, size: int, by_code_point: bool = False) -> list[Rows]:
    """Return the positions of each group of equal keys, in the order of the keys."""
    numbers = [sort_numbers(column, by_code_point) for _, column in keys]
    return grouped_positions(numbers) if keys else [np.arange(size)]


def _numbered(groups: list[Rows], size: int) -> Rows:
    numbers = np.zeros(size, np.intp)
    for number, rows in enumerate(groups):
        numbers[rows] = number
    return numbers


def widened(
    values: Vec, down: list[Rows], along: list[Rows], fill: Any, fun: Callable[[Any], Any] | None
) -> list[Vec]:
    """Return a column for each group `along`, with a cell for each group `down`."""
    cells = _numbered(along, len(values)) * len(down) + _numbered(down, len(values))
    if fun is not None and len(values):
        shared = grouped_positions([cells.astype(float)])
        results = [lift(fun(values.take(rows).python())).bare() for rows in shared]
        if any(len(result) != 1 for result in results):
            raise Unsupported("a cell with other than one value")
        values, cells = common(results), cells[first_rows(shared)]
    if len(np.unique(cells)) < len(cells):
        raise Unsupported("a wide table with several values for one cell")
    places = np.full(len(along) * len(down), len(values))
    places[cells] = np.arange(len(values))
    whole = common([values, blank(values, 1) if fill is None else lift(fill).bare()])
    return [whole.take(column) for column in places.reshape(len(along), len(down))]


def labels(keys: Columns, groups: list[Rows], sep: str = "_") -> list[str]:
    """Return a name for each group, from its keys."""
    parts = [words(column.take(first_rows(groups))) for _, column in keys]
    return [sep.join(some) for some in zip(*parts, strict=True)]


@verb
def spread(data: pd.DataFrame, key: Any, value: Any, fill: RValue = None) -> pd.DataFrame:
    """tidyr's `spread`: a wide table, with a column for each value of `key`, in sorted order."""
    key, value = (selected(data, [choice])[0] for choice in (key, value))
    ids, keys = others(data, [key, value]), taken(data, [key])
    down, along = sorted_groups(taken(data, ids), len(data)), sorted_groups(keys, len(data))
    columns = widened(lift(data[value]).bare(), down, along, fill, None)
    if fill is not None:
        columns = [filled(column, fill) for column in columns]
    absent = keys[0][1].missing[first_rows(along)]
    names = ["<NA>" if no else name for name, no in zip(labels(keys, along), absent, strict=True)]
    names = [name or f"V{at}" for at, name in enumerate(names, 1)]
    whole = [*taken(data, ids, first_rows(down)), *zip(names, columns, strict=True)]
    return regrouped(frame_of(whole, like=data), groups_of(data))


def filled(x: Vec, value: Any) -> Vec:
    """Return the elements with a value in the place of those that are missing."""
    if not gaps(x).any():
        return x
    return common([x, lift(value).bare()]).take(np.where(gaps(x), len(x), np.arange(len(x))))


@verb
def pivot_wider(
    data: pd.DataFrame,
    *,
    id_cols: Any = None,
    names_from: Any = "name",
    names_prefix: str = "",
    names_sep: str = "_",
    names_sort: bool = False,
    values_from: Any = "value",
    values_fill: RValue = None,
    values_fn: Callable[[Any], Any] | None = None,
) -> pd.DataFrame:
    """tidyr's `pivot_wider`: a wide tibble, with a column for each name, by default as they first
    appear.
    """
    keys, measures = taken(data, selected(data, [names_from])), selected(data, [values_from])
    ids = others(data, [*dict(keys), *measures])
    ids = ids if id_cols is None else selected(data[ids], [id_cols])
    down = as_they_come([column for _, column in taken(data, ids)], len(data))
    along = as_they_come([column for _, column in keys], len(data))
    along = sorted_groups(keys, len(data), by_code_point=True) if names_sort else along
    columns = taken(data, ids, first_rows(down))
    for name, values in taken(data, measures):
        fill = values_fill.get(name) if isinstance(values_fill, dict) else values_fill
        start = (name + names_sep if len(measures) > 1 else "") + names_prefix
        names = [start + label for label in labels(keys, along, names_sep)]
        columns += zip(names, widened(values, down, along, fill, values_fn), strict=True)
    if len(dict(columns)) < len(columns) or "" in dict(columns):
        raise Unsupported("pivot_wider() that gives an empty name, or one twice")
    return regrouped(marked(frame_of(columns), tibble=True), groups_of(data))


def all_combinations(*parts: RValue, distinct: bool = False, **named: RValue) -> pd.DataFrame:
    """tidyr's `expand_grid` and `crossing`: every combination, the last column changing fastest.

    With `distinct` it is ``crossing``, which first sorts the values and drops their copies.
    """
    columns = [(name, as_cells(value)) for name, value in dots(parts, named)]
    if distinct:
        if any(column.type == "factor" for _, column in columns):
            raise Unsupported("crossing() of factors")
        columns = [(n, x.take(first_rows(sorted_groups([(n, x)], len(x))))) for n, x in columns]
    places = np.indices([len(column) for _, column in columns])
    whole = [(name, x.take(at.ravel())) for (name, x), at in zip(columns, places, strict=True)]
    return marked(frame_of(whole), tibble=True)
