"""Columns of plain numbers, read block by block so that their text need not be kept."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from parity.engine.extended.numerals import DECIMAL, LONG, MISSING, OTHER, WHOLE
from parity.rlang.reading.entries import Marks
from parity.rlang.reading.type_convert import spread
from parity.rlang.text.decimals import matches, read_doubles, scan_cells

_NOT_FINITE = "[-+]?(?i:infinity|inf|nan)"
# Pages that are never written take no memory.
_SPARE_ROOM = 1.2


class NumberColumn:
    """Gives what `typed` would, much sooner, or declines. `decimal` is None while in doubt."""

    def __init__(self, marks: Marks, decimal: str | None) -> None:
        self._marks, self._decimal = marks, decimal
        self._values = np.empty(0)
        self._count = self._kinds = 0

    def add(self, cells: Any, fraction: float = 1.0) -> bool:
        """Take in the cells that end at this `fraction` of the file, if they are all numbers."""
        values, kinds = scan_cells(cells, self._decimal)
        if len(self._marks.numbers):
            marked = np.isin(values, self._marks.numbers)
            values[marked], kinds[marked] = np.nan, MISSING
        if len(odd := np.flatnonzero(kinds == OTHER)):
            words = pc.utf8_trim_whitespace(cells.take(odd))
            marked = self._marks.among(words, None)
            words = words.filter(~marked)
            if not matches(words, _NOT_FINITE).all():
                return False
            values[odd[~marked]] = read_doubles(words)
            kinds[odd] = np.where(marked, MISSING, DECIMAL)
        self._kinds |= int(np.bitwise_or.reduce(kinds))
        if self._kinds & LONG and not self._kinds & DECIMAL:
            return False
        start, self._count = self._count, self._count + len(values)
        if self._count > len(self._values):
            larger = np.empty(int(self._count / fraction * _SPARE_ROOM) + 1)
            larger[:start] = self._values[:start]
            self._values = larger
        self._values[start : self._count] = values
        return True

    def series(self) -> pd.Series:
        """Hand over the column, which ends this object's use."""
        values, self._values = self._values, np.empty(0)
        values.resize(self._count, refcheck=False)
        if self._kinds & DECIMAL:
            return pd.Series(values, copy=False)
        present = ~np.isnan(values)
        return spread(values[present].astype(np.int64 if self._kinds & WHOLE else bool), present)
