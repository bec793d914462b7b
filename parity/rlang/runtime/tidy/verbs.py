"""dplyr's verbs. What R computes from the columns is a function of the table here."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.rlang.rng import shared_stream
from parity.rlang.runtime.base.frames import as_data_frame
from parity.rlang.runtime.base.naming import set_names
from parity.rlang.runtime.base.subscripts import positions
from parity.rlang.runtime.data.arguments import dots, number
from parity.rlang.runtime.data.ordering import firsts, identities, ordering, sort_numbers
from parity.rlang.runtime.data.tables import column_names, frame_of, is_tibble, marked, with_column
from parity.rlang.runtime.data.vectors import Unsupported, doubles, is_frame, joined, lift
from parity.rlang.runtime.tidy.groups import (
    computed,
    group_rows,
    groups_of,
    part_of,
    sliced,
    spread,
)
from parity.rlang.runtime.tidy.selection import selected, where

__all__ = [
    "across", "arrange", "as_tibble", "by_group", "count", "desc", "distinct", "filter_",
    "group_by", "mutate", "mutate_if", "pull", "rename", "sample_frac", "sample_n", "select",
    "select_if", "slice_", "slice_sample", "summarise", "summarize", "ungroup",
]  # fmt: skip

Measure = Callable[[pd.DataFrame], Any]


def as_tibble(x: Any) -> pd.DataFrame:
    if not is_frame(x) and lift(x).type != "list":
        raise Unsupported("as_tibble() of what is not a data frame or a list")
    return marked(as_data_frame(x).reset_index(drop=True), tibble=True)


def _results(name: str, results: list[Any]) -> list[tuple[str, list[Any]]]:
    """Return each new column's results by group. A table without a name gives several columns."""
    if name or not results or not isinstance(results[0], dict | pd.DataFrame):
        return [(name, results)]
    return [(inner, [result[inner] for result in results]) for inner in results[0]]


def across(data: pd.DataFrame, cols: Any, fns: Callable[[Any], Any]) -> dict[str, Any]:
    return {name: fns(data[name]) for name in selected(data.drop(columns=groups_of(data)), [cols])}


def mutate(data: pd.DataFrame, /, *parts: Any, **named: Any) -> pd.DataFrame:
    """Return the table with new columns, each of which sees those before it.

    Examples
    --------
    >>> mutate(pd.DataFrame({"x": [1, 2]}), y=lambda d: d["x"] * 2)["y"].tolist()
    [2, 4]
    """
    groups = group_rows(data) or [np.arange(0)]
    for tag, value in dots(parts, named):
        for name, results in _results(tag, [computed(value, part_of(data, g)) for g in groups]):
            if any(getattr(result, "ndim", 0) == 2 and result.shape[1] > 1 for result in results):
                raise Unsupported("a column that is itself a matrix or a table")
            data = with_column(data, name, None if results[0] is None else spread(results, groups))
    return data


def mutate_if(data: pd.DataFrame, predicate: Any, funs: Callable[[Any], Any]) -> pd.DataFrame:
    return mutate(data, lambda part: across(part, where(predicate), funs))


def _with_keys(data: pd.DataFrame, pairs: list[tuple[str, Any]]) -> tuple[pd.DataFrame, list[str]]:
    """Return the table with any computed keys as columns, and the names of all keys."""
    result = marked(data, is_tibble(data))
    names: list[str] = []
    for name, value in pairs:
        if name:
            result = mutate(result, **{name: value})
        names += [name] if name else selected(result, [value])
    return result, list(dict.fromkeys(names))


def group_by(data: pd.DataFrame, /, *keys: Any, **named: Any) -> pd.DataFrame:
    result, names = _with_keys(data, dots(keys, named))
    return marked(result.reset_index(drop=True), True, names)


def ungroup(x: pd.DataFrame) -> pd.DataFrame:
    return marked(x, is_tibble(x))


def summarise(
    data: pd.DataFrame, /, *parts: Any, _groups: str = "drop_last", **named: Any
) -> pd.DataFrame:
    """Return a row for each group, in the order of the groups.

    Examples
    --------
    >>> data = group_by(pd.DataFrame({"g": ["a", "a"], "x": [1, 2]}), "g")
    >>> summarise(data, total=lambda d: d["x"].sum()).to_dict("records")
    [{'g': 'a', 'total': 3}]
    """
    by, groups = groups_of(data), group_rows(data)
    first = np.array([rows[0] for rows in groups if len(rows)], np.intp)
    columns = {name: lift(data[name]).bare().take(first) for name in by}
    views = [_Summarised(part_of(data, rows)) for rows in groups or [np.arange(0)]]
    for tag, value in dots(parts, named):
        for name, results in _results(tag, [computed(value, view) for view in views]):
            if any(len(lift(result)) != 1 or is_frame(result) for result in results):
                raise Unsupported("a summary with other than one value for each group")
            columns[name] = joined([lift(x) for x in results]).take(np.arange(len(groups)))
            for view, result in zip(views, results, strict=True):
                view.made[name] = result
    kept = {"drop_last": by[:-1], "drop": [], "keep": by}[_groups]
    return marked(frame_of(columns.items()), is_tibble(data), kept)


class _Summarised:
    """A group's rows, in which a summary that has been made hides the column of its name."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self._rows, self.made = rows, dict[str, Any]()

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, name: str) -> Any:
        return self.made[name] if name in self.made else self._rows[name]

    def get(self, name: str, default: Any) -> Any:
        return self[name] if name in self.made or name in self._rows else default

    def __getattr__(self, name: str) -> Any:
        return getattr(self._rows, name)


def summarize(data: pd.DataFrame, by: list[str], measures: dict[str, Measure]) -> pd.DataFrame:
    """Return `summarise` by these columns, as a table without groups."""
    return marked(summarise(group_by(data, *by), **measures), tibble=False)  # type: ignore[arg-type]


def by_group(data: pd.DataFrame, by: list[str], compute: Measure) -> pd.Series:
    """Compute a column within each group.

    Examples
    --------
    >>> data = pd.DataFrame({"g": ["a", "b", "a"], "x": [1, 5, 3]})
    >>> by_group(data, ["g"], lambda d: d["x"] / d["x"].sum()).tolist()
    [0.25, 1.0, 0.75]
    """
    groups = group_rows(data, by)
    column = spread([compute(part_of(data, rows)) for rows in groups], groups)
    return pd.Series(column.array(), data.index)


def count(
    data: pd.DataFrame, /, *keys: Any, sort: bool = False, name: str = "n", **named: Any
) -> pd.DataFrame:
    table, by = _with_keys(data, dots(keys, named))
    by = list(dict.fromkeys([*groups_of(data), *by]))
    while name in by:
        name = f"n{name}"
    result = summarize(table, by, {name: lambda rows: np.int64(len(rows))})
    result = arrange(result, lambda rows: desc(rows[name])) if sort else result
    return marked(result, is_tibble(data), groups_of(data))


def filter_(data: pd.DataFrame, /, *conditions: Any) -> pd.DataFrame:
    """Return the rows for which every condition holds, and is not missing."""
    if not is_frame(data):
        raise Unsupported("filter() of a series")
    groups, kept = group_rows(data) or [np.arange(0)], np.ones(len(data), bool)
    for condition in conditions:
        truth = spread([computed(condition, part_of(data, rows)) for rows in groups], groups)
        if truth.type != "logical":
            raise DataError("the condition of filter() must be TRUE and FALSE")
        kept &= truth.data == 1
    return sliced(data, [np.flatnonzero(kept)])


def _renamed(data: pd.DataFrame, pairs: list[tuple[str, Any]]) -> dict[str, str]:
    return {selected(data, [choice])[0]: name for name, choice in pairs if name}


def select(data: pd.DataFrame, /, *choices: Any, **named: Any) -> pd.DataFrame:
    pairs = dots(choices, named)
    names, new = selected(data, [choice for _, choice in pairs]), _renamed(data, pairs)
    names = [*(name for name in groups_of(data) if name not in names), *names]
    return set_names(data[names], [new.get(name, name) for name in names] or None)


def select_if(data: pd.DataFrame, predicate: Any) -> pd.DataFrame:
    return select(data, where(predicate))


def rename(data: pd.DataFrame, /, **named: Any) -> pd.DataFrame:
    new = _renamed(data, dots((), named))
    return set_names(data, [new.get(name, name) for name in column_names(data)])


def pull(data: pd.DataFrame, var: Any = -1) -> pd.Series:
    if isinstance(var, str):
        return data[var]
    place = int(number(var))
    return data.iloc[:, place - 1 if place > 0 else place]


def desc(x: Any) -> Any:
    return doubles(-sort_numbers(lift(x), by_code_point=True)).python()


def arrange(data: pd.DataFrame, /, *keys: Any) -> pd.DataFrame:
    values = [lift(data[key] if isinstance(key, str) else key(data)) for key in keys]
    numbers = [sort_numbers(x.recycled(len(data)), by_code_point=True) for x in values]
    return sliced(data, [ordering(numbers)]) if numbers else data


def distinct(
    data: pd.DataFrame, /, *keys: Any, _keep_all: bool = False, **named: Any
) -> pd.DataFrame:
    table, by = _with_keys(data, dots(keys, named))
    by = [*(name for name in groups_of(data) if name not in by), *by] if by else column_names(data)
    rows = np.flatnonzero(firsts(identities([lift(table[name]) for name in by])))
    result = sliced(table if _keep_all else table[by], [rows])
    return marked(result, is_tibble(data), groups_of(data))


def slice_(data: pd.DataFrame, /, *places: Any) -> pd.DataFrame:
    chosen = []
    for rows in group_rows(data):
        found = positions(
            joined([lift(computed(p, part_of(data, rows))) for p in places]), len(rows)
        )
        chosen.append(rows[found[(found >= 0) & (found < len(rows))]])
    return sliced(data, chosen)


def _drawn(data: pd.DataFrame, size: Callable[[int], float], replace: bool) -> pd.DataFrame:
    draw = shared_stream().positions
    return sliced(data, [g[draw(len(g), size(len(g)), replace)] for g in group_rows(data)])


def sample_n(tbl: pd.DataFrame, size: Any, replace: bool = False) -> pd.DataFrame:
    return _drawn(tbl, lambda rows: number(size), replace)


def sample_frac(tbl: pd.DataFrame, size: Any = 1, replace: bool = False) -> pd.DataFrame:
    return _drawn(tbl, lambda rows: round(number(size) * rows), replace)


def slice_sample(
    data: pd.DataFrame, /, *, n: Any = 1, prop: Any = None, replace: bool = False
) -> pd.DataFrame:
    def size(rows: int) -> float:
        wanted = number(n) if prop is None else math.floor(number(prop) * rows)
        return wanted if replace else min(wanted, rows)

    return _drawn(data, size, replace)
