"""dplyr's groups, which a table carries in its `attrs`, and computing within them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.rlang.runtime.data.ordering import grouped_positions, sort_numbers
from parity.rlang.runtime.data.tables import GROUPS, take_rows
from parity.rlang.runtime.data.vectors import Vec, joined, lift

Rows = NDArray[np.intp]


def groups_of(data: pd.DataFrame) -> list[str]:
    return list(data.attrs.get(GROUPS, ()))


def group_rows(data: pd.DataFrame, by: Sequence[str] | None = None) -> list[Rows]:
    """Return the positions of each group's rows. A table without groups is one group."""
    names = groups_of(data) if by is None else by
    if not names:
        return [np.arange(len(data))]
    return grouped_positions([sort_numbers(lift(data[name]), by_code_point=True) for name in names])


def part_of(data: pd.DataFrame, rows: Rows) -> pd.DataFrame:
    return data if len(rows) == len(data) else data.take(rows)


def computed(value: Any, data: pd.DataFrame) -> Any:
    """Return an argument's value for some rows: a function's result, or the value itself."""
    return value(data) if callable(value) else value


def spread(results: list[Any], groups: list[Rows]) -> Vec:
    """Return one column from a result for each group, which has one value or one for each row."""
    parts = [lift(result).bare() for result in results]
    if any(len(part) not in (1, len(rows)) for part, rows in zip(parts, groups, strict=True)):
        raise DataError("a column needs one value, or one for each row of its group")
    whole = joined([part.recycled(len(rows)) for part, rows in zip(parts, groups, strict=True)])
    return whole.take(np.argsort(np.concatenate(groups)))


def sliced(data: pd.DataFrame, rows: Sequence[Rows]) -> pd.DataFrame:
    """Return these rows. dplyr keeps row names that are text, and counts the others anew."""
    places = np.concatenate([np.empty(0, np.intp), *rows])
    result = take_rows(data, places)
    if data.index.dtype.kind not in "iu" and not (names := data.index[places]).is_unique:
        pairs = enumerate(zip(names, names.duplicated(keep=False), strict=True), 1)
        result.index = pd.Index(
            [f"{name}...{at}" if twice else name for at, (name, twice) in pairs]
        )
    return result.reset_index(drop=True) if result.index.dtype.kind in "iu" else result
