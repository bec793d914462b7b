"""Find the header, the row names and the columns among a file's cells."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parity.base.errors import DataError, ParityWarning
from parity.rlang.reading.cells import Cells, option
from parity.rlang.reading.type_convert import is_filled
from parity.rlang.text.decimals import NUMBER, matches

# How far down a header is looked for, to suggest how many lines to skip.
_TOP_ROWS = 50


@dataclass(frozen=True)
class Column:
    name: str
    #: Arrow text, one cell per row.
    cells: Any


@dataclass(frozen=True)
class Layout:
    columns: list[Column]
    row_names: Any | None
    header_line: int
    lines: NDArray[np.int64]


class _Rows:
    """The rows that hold anything."""

    def __init__(self, cells: Cells) -> None:
        offsets = cells.rows.offsets.to_numpy()
        filled = np.flatnonzero(is_filled(cells.rows.values))
        before = np.searchsorted(filled, offsets)
        kept = np.flatnonzero(np.diff(before))
        self.flat = cells.rows.values
        self.starts, self.lines = offsets[kept], cells.lines[kept]
        #: Per row: its cells, those that are not blank, and those up to the last such.
        self.lengths = np.diff(offsets)[kept]
        self.filled = np.diff(before)[kept]
        self.reach = filled[before[kept + 1] - 1] - self.starts + 1

    def row(self, at: int) -> list[str]:
        cells = self.flat.slice(self.starts[at], self.lengths[at]).to_pylist()
        return [cell.strip() for cell in cells]

    def column(self, at: int) -> Any:
        """Return a column below the header, blank where a row stops short of it."""
        positions = pa.array(self.starts[1:] + at, mask=self.lengths[1:] <= at)
        return self.flat.take(positions).fill_null("")

    def shown(self, at: int) -> str:
        text = ", ".join(cell for cell in self.row(at) if cell)
        return repr(text if len(text) <= 50 else text[:47] + "...")


def find_layout(cells: Cells) -> Layout:
    """Take the first row that is not blank as the header. Blank rows and columns are left out."""
    rows = _Rows(cells)
    if not len(rows.lines):
        raise DataError("it is empty, or has nothing below the lines skipped")
    header = rows.row(0)
    in_text = cells.separator is not None
    if in_text and _lacks_one_name(rows):
        message = "the header is one name short, so the first column is taken as row names, as in R"
        warnings.warn(message, ParityWarning, stacklevel=2)
        header.insert(0, "")
    elif in_text:
        _check_lengths(rows)
    header += [""] * (rows.reach.max() - len(header))
    columns: list[Column] = []
    row_names = None
    for at, name in enumerate(header):
        column = rows.column(at)
        if name:
            columns.append(Column(name, column))
        elif len(used := np.flatnonzero(is_filled(column))):
            if columns or row_names is not None:
                raise _title(rows) or DataError(
                    f"column {at + 1} has no name on line {rows.lines[0]}, but holds "
                    f"{column[used[0]].as_py()[:40]!r} on line {rows.lines[used[0] + 1]:,}. "
                    "Name the column or clear it"
                )
            row_names = column
    return Layout(columns, row_names, int(rows.lines[0]), rows.lines[1:])


def _lacks_one_name(rows: _Rows) -> bool:
    """Recognise what R's write.table writes: row names, with no cell above them."""
    names = rows.lengths[0]
    return (
        1 < names == rows.filled[0]
        and rows.reach.max() == names + 1
        and (rows.lengths[1:] == names + 1).all()
        and len(pc.unique(rows.column(0))) == len(rows.lines) - 1
    )


def _check_lengths(rows: _Rows) -> None:
    named = rows.reach[0]
    # Blank cells at the end of a row do no harm, but one that stops early may have lost any cell.
    ragged = (rows.lengths < named) | (rows.reach > rows.lengths[0])
    if not ragged.any():
        return
    if ragged[1:].mean() > 0.5 and (title := _title(rows)):
        raise title
    at = int(ragged.argmax())
    advice = "Complete the line, or delete it if it is a note"
    if rows.lengths[at] > named:
        advice = "Put quotation marks around a cell that holds the separator"
    raise DataError(
        f"its rows are ragged: the header has {named} cells, and line {rows.lines[at]:,} "
        f"({rows.shown(at)}) has {rows.lengths[at]}. {advice}"
    )


def _title(rows: _Rows) -> DataError | None:
    """Return the error for lines above the header, if a row below looks more like one."""
    usual = np.bincount(rows.lengths).argmax()
    fitting = np.where(rows.lengths[:_TOP_ROWS] >= usual - 1, rows.filled[:_TOP_ROWS], 0)
    fitting[0] *= rows.lengths[0] <= usual
    at = int((fitting >= max(fitting.max() - 1, 2)).argmax())
    if at in (0, len(rows.lines) - 1) or matches(pa.array(rows.row(at)), f"|{NUMBER}").all():
        return None
    return DataError(
        f"line {rows.lines[0]} ({rows.shown(0)}) looks like a title, as it does not fit the "
        f"columns below. If the header is line {rows.lines[at]} ({rows.shown(at)}), pass "
        f"{option('skip', int(rows.lines[at]) - 1)}"
    )
