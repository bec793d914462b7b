"""dplyr's verbs that choose and order rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.rlang.rng import shared_stream
from parity.rlang.runtime.arguments import dots, number
from parity.rlang.runtime.base.subscripts import positions
from parity.rlang.runtime.dplyr.groups import (
    Rows,
    computed,
    group_rows,
    groups_of,
    part_of,
    regrouped,
    sliced,
    verb,
    within_groups,
)
from parity.rlang.runtime.dplyr.select import selected
from parity.rlang.runtime.dplyr.verbs import grouping, with_keys
from parity.rlang.runtime.dplyr.windows import min_rank
from parity.rlang.values.frames import column_names
from parity.rlang.values.keeping import row_by_row, unshared
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.ordering import firsts, identities, ordering, sort_numbers
from parity.rlang.values.vectors import RValue, Unsupported, doubles, joined


@dataclass(frozen=True)
class Descending:
    """dplyr's `desc`: a key of `arrange` to sort by, from the greatest down."""

    key: Any


@verb
def filter_(data: pd.DataFrame, /, *conditions: Any, _by: Any = None) -> pd.DataFrame:
    """dplyr's `filter`: the rows for which every condition, a function of the table, is true."""
    if not is_frame(data):
        raise Unsupported("filter() of a series")
    (table, groups), kept = grouping(data, _by), np.ones(len(data), bool)
    for condition in conditions:
        truth = within_groups(table, condition, groups)
        if truth.type != "logical" and len(truth):
            raise DataError("the condition of filter() must be TRUE and FALSE")
        kept &= truth.data == 1
    return sliced(data, [np.flatnonzero(kept)])


@row_by_row("x")
def desc(x: RValue) -> RValue:
    """dplyr's `desc`: numbers that sort in the reverse of the vector's order."""
    return doubles(-sort_numbers(lift(x))).python()


def sort_keys(
    data: pd.DataFrame, keys: Sequence[Any], by_code_point: bool = True
) -> list[NDArray[np.float64]]:
    """Return numbers that sort as the keys do: columns, or functions of the table."""
    numbers = []
    for given in keys:
        key, sign = (given.key, -1) if isinstance(given, Descending) else (given, 1)
        values = [key(data)] if callable(key) else [data[name] for name in selected(data, [key])]
        numbers += [sign * sort_numbers(lift(x).recycled(len(data)), by_code_point) for x in values]
    return numbers


@verb
def arrange(data: pd.DataFrame, /, *keys: Any, _by_group: bool = False) -> pd.DataFrame:
    """dplyr's `arrange`: the rows sorted by keys: columns' names, functions of the table or
    `Descending`.
    """
    numbers = sort_keys(data, [*groups_of(data), *keys] if _by_group else keys)
    return sliced(data, [ordering(numbers)]) if numbers else unshared(data)


@verb
def distinct(
    data: pd.DataFrame, /, *keys: Any, _keep_all: bool = False, **named: Any
) -> pd.DataFrame:
    """dplyr's `distinct`: the first row for each combination of the keys, or of all columns."""
    table, by = with_keys(data, dots(keys, named))
    by = [*(name for name in groups_of(data) if name not in by), *by] if by else column_names(data)
    rows = np.flatnonzero(firsts(identities([lift(table[name]) for name in by])))
    return regrouped(sliced(table if _keep_all else table[by], [rows]), groups_of(data))


def _of_each(data: pd.DataFrame, by: Any, choose: Callable[[Rows], Rows]) -> pd.DataFrame:
    return sliced(data, [choose(rows) for rows in grouping(data, by)[1]])


@verb
def slice_(data: pd.DataFrame, /, *places: Any, _by: Any = None) -> pd.DataFrame:
    """dplyr's `slice`: each group's rows at these positions, from 1. A negative one leaves out."""

    def choose(rows: Rows) -> Rows:
        given = joined([lift(computed(place, part_of(data, rows))) for place in places])
        found = positions(given.data[~given.missing], len(rows))
        return rows[found[found < len(rows)]]

    return _of_each(data, _by, choose)


def _size(rows: int, n: Any, prop: Any, replace: bool = False) -> int:
    """Return how many rows are asked for. A negative number says how many to leave out."""
    wanted = number(n, "n") if prop is None else number(prop, "prop") * rows
    if wanted < 0:
        return math.ceil(max(rows + wanted, 0))
    return math.floor(wanted if replace else min(wanted, rows))


@verb
def slice_head(
    data: pd.DataFrame, /, *, n: RValue = 1, prop: RValue = None, by: Any = None
) -> pd.DataFrame:
    """dplyr's `slice_head`: each group's first `n` rows, or the first share `prop`."""
    return _of_each(data, by, lambda rows: rows[: _size(len(rows), n, prop)])


@verb
def slice_tail(
    data: pd.DataFrame, /, *, n: RValue = 1, prop: RValue = None, by: Any = None
) -> pd.DataFrame:
    """dplyr's `slice_tail`: each group's last `n` rows, or the last share `prop`."""
    return _of_each(data, by, lambda rows: rows[len(rows) - _size(len(rows), n, prop) :])


@verb
def slice_min(
    data: pd.DataFrame,
    /,
    order_by: Any,
    *,
    n: RValue = 1,
    prop: RValue = None,
    by: Any = None,
    with_ties: bool = True,
    skipna: bool = False,
) -> pd.DataFrame:
    """dplyr's `slice_min`: each group's `n` rows with the least values of a key, and those that
    tie.

    `skipna` is ``na_rm``.
    """

    def choose(rows: Rows) -> Rows:
        [keys] = sort_keys(part_of(data, rows), [order_by])
        order, size = ordering([keys]), _size(len(rows), n, prop)
        if with_ties and size:
            last = keys[order[size - 1]]
            size = len(rows) if np.isnan(last) else int((keys <= last).sum())
        return rows[order[: min(size, int((keys == keys).sum())) if skipna else size]]

    return _of_each(data, by, choose)


@verb
def slice_max(data: pd.DataFrame, /, order_by: Any, **options: Any) -> pd.DataFrame:
    """dplyr's `slice_max`: each group's rows with the greatest values.

    The options are those of `slice_min`.
    """
    return slice_min(data, Descending(order_by), **options)


@verb
def top_n(x: pd.DataFrame, n: RValue, wt: Any = None) -> pd.DataFrame:
    """dplyr's `top_n`: the rows with the `n` greatest values, as they came.

    A negative `n` takes the least.
    """

    def is_top(rows: pd.DataFrame) -> Any:
        value = rows.iloc[:, -1] if wt is None else computed(wt, rows)
        return lift(min_rank(desc(value) if number(n) > 0 else value)).data <= abs(number(n))

    return filter_(x, is_top)


def _drawn(
    data: pd.DataFrame, size: Callable[[int], float], replace: bool, weight: Any
) -> pd.DataFrame:
    chosen = []
    for rows in group_rows(data):
        prob = None if weight is None else lift(computed(weight, part_of(data, rows))).numbers()
        if wanted := size(len(rows)):
            chosen.append(rows[shared_stream().positions(len(rows), wanted, replace, prob)])
    return sliced(data, chosen)


@verb
def sample_n(
    tbl: pd.DataFrame, size: RValue, replace: bool = False, weight: Any = None
) -> pd.DataFrame:
    """dplyr's `sample_n`: so many of each group's rows, drawn at random."""
    return _drawn(tbl, lambda rows: number(size), replace, weight)


@verb
def sample_frac(
    tbl: pd.DataFrame, size: RValue = 1, replace: bool = False, weight: Any = None
) -> pd.DataFrame:
    """dplyr's `sample_frac`: a share of each group's rows, drawn at random."""
    return _drawn(tbl, lambda rows: round(number(size) * rows), replace, weight)


@verb
def slice_sample(
    data: pd.DataFrame,
    /,
    *,
    n: RValue = 1,
    prop: RValue = None,
    weight_by: Any = None,
    replace: bool = False,
) -> pd.DataFrame:
    """dplyr's `slice_sample`: `n` of each group's rows, or the share `prop`, drawn at random."""
    return _drawn(data, lambda rows: _size(rows, n, prop, replace), replace, weight_by)
