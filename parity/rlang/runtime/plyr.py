"""plyr, whose functions know no groups and sort text as R itself does."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import words
from parity.rlang.runtime.base.factors import set_levels
from parity.rlang.runtime.base.replacement import replaced
from parity.rlang.runtime.dplyr.groups import first_rows
from parity.rlang.runtime.dplyr.joins import matching_rows, stacked_tables
from parity.rlang.runtime.dplyr.rows import sort_keys
from parity.rlang.runtime.dplyr.select import others, renamed
from parity.rlang.runtime.tidyr.pivot import sorted_groups, taken
from parity.rlang.values.frames import Columns, column_names, frame_of, numbered_anew, take_rows
from parity.rlang.values.keeping import unshared
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.ordering import first_matches, firsts, ordering
from parity.rlang.values.vectors import RValue, Unsupported, integers, strings


def plyr_rename(x: RValue, replace: RValue) -> RValue:
    """plyr's `rename`: the value with new names. The names of `replace` are the old ones."""
    if not is_frame(x):
        return lift(x).with_names(words(revalue(strings(lift(x).names or []), replace))).python()
    return renamed(x, dict(zip(map(str, lift(replace).names or []), words(replace), strict=True)))


def plyr_arrange(df: pd.DataFrame, *keys: Any) -> pd.DataFrame:
    """plyr's `arrange`: the rows sorted by the keys, with text in R's order."""
    order = ordering(sort_keys(df, keys, by_code_point=False))
    return numbered_anew(take_rows(df, order))


def plyr_count(df: RValue, vars: RValue = None) -> pd.DataFrame:
    """plyr's `count`: a row for each combination of values, with its count as "freq"."""
    if (lift(df).type == "list" and not is_frame(df)) or len(lift(df).dim) > 1:
        raise Unsupported("plyr's count() of a list or a matrix")
    data = df if is_frame(df) else frame_of([("x", lift(df).bare())])
    names = column_names(data) if vars is None else words(vars)
    if "freq" in data.columns:
        raise Unsupported("plyr's count() of a table that has counts")
    groups = sorted_groups(taken(data, names), len(data))
    sizes = integers([len(rows) for rows in groups])
    return frame_of([*taken(data, names, first_rows(groups)), ("freq", sizes)])


def rbind_fill(*parts: RValue) -> pd.DataFrame:
    """plyr's `rbind.fill`: tables one below the other. A column that one lacks is missing there."""
    tables = [t for p in parts for t in ([p] if is_frame(p) else lift(p).items()) if t is not None]
    if len(tables) == 1:
        return unshared(tables[0])
    return frame_of(stacked_tables(tables))


def _as_rows(result: Any) -> pd.DataFrame:
    if is_frame(result):
        return result
    x = lift(result)
    if x.type in ("list", "factor") or len(x.dim) > 1:
        raise Unsupported("results that are lists, factors or matrices")
    names = x.names or [f"V{at + 1}" for at in range(len(x))]
    return frame_of((str(name), x.bare().take(np.array([at]))) for at, name in enumerate(names))


def _labelled(results: list[Any], labels: Columns) -> pd.DataFrame:
    """Return the results one below the other, after the labels that they do not hold."""
    tables = [_as_rows(result) for result in results]
    columns = stacked_tables(tables)
    origins = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    lacking = [(name, x.take(origins)) for name, x in labels if name not in dict(columns)]
    return frame_of([*lacking, *columns])


def ddply(data: pd.DataFrame, variables: RValue, fun: Callable[[Any], Any]) -> pd.DataFrame:
    """plyr's `ddply`: the function's results for each group of rows, as one table."""
    names = words(variables)
    groups = sorted_groups(taken(data, names), len(data))
    results = [fun(take_rows(data, rows).reset_index(drop=True)) for rows in groups]
    return _labelled(results, taken(data, names, first_rows(groups)))


def ldply(data: RValue, fun: Callable[[Any], Any] | None = None) -> pd.DataFrame:
    """plyr's `ldply`: the function's results for each element of a list, as one table."""
    x = lift(data)
    results = x.items() if fun is None else [fun(element) for element in x.items()]
    return _labelled(results, [] if x.names is None else [(".id", strings(x.names))])


def plyr_join(
    x: pd.DataFrame, y: pd.DataFrame, by: RValue = None, type: str = "left", match: str = "all"
) -> pd.DataFrame:
    """plyr's `join`: a left or an inner join, with the rows in the order of `x`."""
    if type not in ("left", "inner"):
        raise Unsupported(f"plyr's {type} join")
    keys = others(x, others(x, y.columns)) if by is None else words(by)
    ours, theirs = matching_rows(x, y, keys, keys)
    kept = (theirs >= 0) | (type == "left")
    kept &= firsts(ours) | (match == "all")
    left = taken(x, column_names(x), ours[kept])
    return frame_of([*left, *taken(y, others(y, keys), theirs[kept])])


def mapvalues(x: RValue, from_: RValue, to: RValue) -> RValue:
    """plyr's `mapvalues`: the elements or the levels, with some replaced by others."""
    value = lift(x)
    if len(lift(from_)) != len(lift(to)):
        raise DataError("the old values and the new ones have different lengths")
    if value.type == "factor":
        return set_levels(value, mapvalues(strings(value.levels), from_, to))
    found = first_matches(value, lift(from_))
    return replaced(value, np.flatnonzero(found >= 0), lift(to).take(found[found >= 0])).python()


def revalue(x: RValue, replace: RValue) -> RValue:
    """plyr's `revalue`: `mapvalues`, in which the names of `replace` are the old values."""
    return mapvalues(x, strings(lift(replace).names or []), lift(replace).bare())
