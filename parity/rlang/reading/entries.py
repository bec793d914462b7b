"""A column of text as its distinct cells, which are fewer to examine, and its missing marks."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parity.rlang.reading import type_convert as conversion
from parity.rlang.reading.arrow_tables import arrow_column
from parity.rlang.reading.type_convert import is_among
from parity.rlang.text.decimals import scan_cells


class Marks:
    """The caller's marks for a missing value. One that is a number matches any spelling of it."""

    def __init__(self, marks: Iterable[str]) -> None:
        self.texts = [mark.strip() for mark in marks]
        numerals = [mark.replace(",", ".") for mark in self.texts]
        as_r = scan_cells(pa.array(numerals, pa.string()), ".")[0]
        known = ~np.isnan(as_r)
        # A file that stores doubles has the nearest one, which may not be R's.
        nearest = [float(numeral) for numeral, ok in zip(numerals, known, strict=True) if ok]
        self.numbers = np.concatenate((as_r[known], nearest))

    def among(self, trimmed: Any, decimal: str | None) -> NDArray[np.bool_]:
        """Return which cells are marks. Without a `decimal` mark, only their text counts."""
        found = is_among(trimmed, self.texts)
        if decimal and len(self.numbers):
            # Either mark will do where it cannot separate thousands.
            numerals = pc.replace_substring_regex(trimmed, "[.,]([0-9]{1,2})$", rf"{decimal}\1")
            found = found | np.isin(scan_cells(numerals, decimal)[0], self.numbers)
        return found


class Entries:
    """A column's distinct `cells` that are neither missing nor blank, without spaces around them.

    They are in the order in which they first appear.
    """

    def __init__(
        self, name: str, column: Any, lines: NDArray[np.int64], marks: Marks, decimal: str | None
    ) -> None:
        self.name, self._lines = name, lines
        encoded = column.dictionary_encode()
        #: The distinct cells as they are written, and which of them are marks.
        self.written = encoded.dictionary
        # A null cell has the code that follows the last.
        self._codes = encoded.indices.fill_null(len(self.written)).to_numpy()
        trimmed = pc.utf8_trim_whitespace(self.written)
        self.marked = marks.among(trimmed, decimal)
        self._kept = np.flatnonzero(~self.marked & ~is_among(trimmed, ["", "NA"]))
        self.cells = trimmed.take(self._kept)
        #: How many rows hold each of `cells`.
        self.counts = np.bincount(self._codes, minlength=len(self.written))[self._kept]

    @property
    def has_digits(self) -> bool:
        return bool(pc.any(pc.match_substring_regex(self.cells, "[0-9]")).as_py())

    def shown(self, at: int | np.integer) -> str:
        return repr(self.cells[int(at)].as_py()[:40])

    def line(self, at: int | np.integer) -> str:
        """Name the first line that holds one of `cells`."""
        return f"line {self._lines[(self._codes == self._kept[at]).argmax()]:,}"

    def series(self, values: Any) -> pd.Series:
        """Return the column, given a NumPy or Arrow array with the value of each of `cells`."""
        positions = np.full(len(self.written) + 1, -1)
        positions[self._kept] = np.arange(len(self._kept))
        rows = positions[self._codes]
        if isinstance(values, np.ndarray):
            return conversion.spread(values[rows[rows >= 0]], rows >= 0)
        return arrow_column(values.take(pa.array(rows, mask=rows < 0)))

    def text(self, missing: list[str]) -> pd.Series:
        """Return the column as written, but for its marks and the cells that equal `missing`."""
        absent = np.append(self.marked | is_among(self.written, missing), True)[self._codes]
        return self.written.take(pa.array(self._codes, mask=absent)).to_pandas()
