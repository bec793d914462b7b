"""Find the header, the row names and the columns among a file's first rows."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa

from parity.base.errors import DataError
from parity.rlang.reading.options import option
from parity.rlang.text.decimals import NUMBER, matches

#: How far down a header is looked for, to suggest how many lines to skip.
TOP_ROWS = 50
# What pandas calls its own index after reading it back as a column.
_SAVED_INDEX = "Unnamed: 0"


class Row(NamedTuple):
    #: The number of the line on which it starts.
    line: int
    cells: list[str]

    @property
    def is_blank(self) -> bool:
        return not "".join(self.cells).strip()

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]

    def __str__(self) -> str:
        text = ", ".join(self.filled)
        return f"line {self.line:,} ({text if len(text) <= 50 else text[:47] + '...'!r})"


@dataclass(frozen=True)
class Layout:
    header: Row
    #: A name for each position in a row, blank for a column that has none.
    titles: list[str]
    #: The position of the row names.
    row_names: int | None
    #: False for a worksheet, whose rows stop at their last cell.
    in_text: bool

    @cached_property
    def positions(self) -> list[int]:
        return [at for at, name in enumerate(self.titles) if name and at != self.row_names]

    @cached_property
    def names(self) -> list[str]:
        return [self.titles[at] for at in self.positions]

    @cached_property
    def reach(self) -> int:
        """The number of cells up to the last that has a name."""
        return max(at for at, name in enumerate(self.titles) if name) + 1

    @cached_property
    def _gaps(self) -> list[int]:
        return [at for at in range(self.reach) if not self.titles[at] and at != self.row_names]

    def unnamed(self, width: int) -> list[int]:
        """Return the positions that must be blank in a row of so many cells."""
        return [at for at in self._gaps if at < width] + list(range(self.reach, width))

    def is_ragged(self, row: Row) -> bool:
        """Blank cells at the end do no harm, but a row that stops early may have lost any cell."""
        beyond = "".join(row.cells[len(self.titles) :]).strip()
        return self.in_text and (len(row.cells) < self.reach or bool(beyond))

    def fault(self, row: Row) -> DataError | None:
        """Return the error for a row that does not fit the header."""
        count = len(row.cells)
        if count == self.reach and not self._gaps:
            return None
        if self.is_ragged(row):
            advice = "Complete the line, or delete it if it is a note"
            if count > self.reach:
                advice = "Put quotation marks around a cell that holds the separator"
            return DataError(
                f"its rows are ragged: the header has {self.reach} cells, and {row} has {count}. "
                + advice
            )
        for at in self.unnamed(count):
            if row.cells[at].strip():
                return DataError(
                    f"column {at + 1} has no name on line {self.header.line}, but holds "
                    f"{row.cells[at][:40]!r} on line {row.line:,}. Name the column or clear it"
                )
        return None


def find_layout(rows: list[Row], separator: str | None) -> Layout:
    """Take the first of these rows, of which none is blank, as the header."""
    if not rows:
        raise DataError("it is empty, or has nothing below the lines skipped")
    header, *body = rows
    titles = [cell.strip() for cell in header.cells]
    if separator and (len(titles) > 1 or separator == " ") and _lacks_one_name(titles, body):
        titles.insert(0, "")
    layout = Layout(header, titles, _row_names(titles, body), separator is not None)
    ragged = sum(map(layout.is_ragged, body))
    misfit = ragged > len(body) / 2 if ragged else any(map(layout.fault, body))
    if misfit:
        _refuse_title(rows)
    return layout


def _lacks_one_name(titles: list[str], body: list[Row]) -> bool:
    """Recognise what R's write.table writes: row names, with no cell above them."""
    return (
        all(titles)
        and all(len(row.cells) == len(titles) + 1 for row in body)
        and any(row.cells[-1].strip() for row in body)
        and len({row.cells[0] for row in body}) == len(body)
    )


def _row_names(titles: list[str], body: list[Row]) -> int | None:
    for at, name in enumerate(titles):
        if name:
            return at if name == _SAVED_INDEX else None
        if any("".join(row.cells[at : at + 1]).strip() for row in body):
            return at
    return None


def _refuse_title(rows: list[Row]) -> None:
    """Refuse lines above the header, if a row below looks more like one."""
    lengths = Counter(len(row.cells) for row in rows)
    usual = max(sorted(lengths), key=lengths.__getitem__)
    fitting = [len(row.filled) if len(row.cells) >= usual - 1 else 0 for row in rows[:TOP_ROWS]]
    if len(rows[0].cells) > usual:
        fitting[0] = 0
    enough = max(max(fitting) - 1, 2)
    at = next((at for at, count in enumerate(fitting) if count >= enough), 0)
    if at in (0, len(rows) - 1) or matches(pa.array(rows[at].filled), NUMBER).all():
        return
    raise DataError(
        f"{rows[0]} looks like a title, as it does not fit the columns below. If the header is "
        f"{rows[at]}, pass {option('skip', rows[at].line - 1)}"
    )
