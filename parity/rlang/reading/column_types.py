"""Give a column of text its type."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from parity.rlang.reading import type_convert as conversion
from parity.rlang.reading.dates import iso_times, stated_times
from parity.rlang.reading.entries import Entries
from parity.rlang.text.decimals import DECIMAL, NUMBER, matches, read_doubles


@dataclass(frozen=True)
class Spelling:
    """How a file writes its values."""

    decimal: str
    #: The formats of its dates, besides ISO's.
    dates: list[str]
    #: A worksheet holds doubles, whose text must give back those same doubles.
    stores_doubles: bool


def typed(column: Entries, spelling: Spelling) -> pd.Series | None:
    """Return the column as logicals, numbers, dates or times, or None if it is text."""
    cells = column.cells
    if conversion.all_match(cells, conversion.LOGICAL):
        return column.series(conversion.logicals(cells))
    if (times := stated_times(column, spelling.dates)) is not None:
        return column.series(times)
    if conversion.all_match(cells, conversion.INTEGER):
        return column.series(conversion.integers(cells))
    numerals = conversion.with_point(cells, spelling.decimal)
    if conversion.all_match(numerals, NUMBER):
        return column.series(_doubles(numerals, spelling))
    times = iso_times(column)
    return None if times is None else column.series(times)


def are_numbers(column: Entries, spelling: Spelling) -> NDArray[np.bool_]:
    return matches(conversion.with_point(column.cells, spelling.decimal), NUMBER)


def _doubles(numerals: Any, spelling: Spelling) -> NDArray[np.float64]:
    if not spelling.stores_doubles:
        return read_doubles(numerals)
    held = matches(numerals, f"-?{DECIMAL}")
    values = np.empty(len(numerals))
    values[held] = numerals.filter(held).cast(pa.float64()).to_numpy()
    values[~held] = read_doubles(numerals.filter(~held))
    return values
