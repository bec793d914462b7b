"""Recognise a first or last row that is not what it would be taken for."""

import re
import warnings
from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from parity.base.errors import DataError, ParityWarning
from parity.rlang.reading.blocks import Block
from parity.rlang.reading.decimal_mark import ANY_NUMBER
from parity.rlang.reading.entries import Entries, Marks
from parity.rlang.reading.header import Layout
from parity.rlang.reading.options import option
from parity.rlang.reading.type_convert import is_among
from parity.rlang.text.decimals import matches

_SUMMARY = re.compile(r"(?i)(grand |sub)?totals?:?|sum:?")


def check_first_row(block: Block, layout: Layout, free: Collection[int], marks: Marks) -> None:
    """Recognise a header that is really data, and a row of units or a second header below it.

    `free` has the positions of the columns that need not be text.
    """
    numbers: list[str] = []
    firsts: list[str] = []
    for at in free:
        cells = pc.utf8_trim_whitespace(block.columns[at][:1000]).fill_null("")
        present = ~is_among(cells, ["", "NA"]) & ~marks.among(cells, None)
        cells = cells.filter(present)
        if len(cells) > 2 and matches(cells[1:], ANY_NUMBER).all():
            numbers.append(layout.titles[at])
            firsts += cells[:1].to_pylist() if present[0] else []
    counted = layout.names == list(map(str, range(len(layout.names))))
    if numbers and matches(pa.array(numbers), ANY_NUMBER).all() and not counted:
        warnings.warn(
            f"line {layout.header.line} is taken as the header, though it holds numbers such as "
            f"{numbers[0]!r}; if it is data, add a line of names above it",
            ParityWarning,
            stacklevel=2,
        )
    if firsts and len(numbers) > 1 and not matches(pa.array(firsts), ANY_NUMBER).any():
        row = (column[0].as_py().strip() for column in block.columns)
        units = list(dict.fromkeys(cell[:40] for cell in row if cell))
        raise DataError(
            f"line {block.lines[0]} looks like a row of units or a second header: it has "
            f"{firsts[0][:40]!r} above a column of numbers. Delete it, or mark it as missing with "
            f"{option('na', units[:20])}. If it is the real header, pass "
            f"{option('skip', int(block.lines[0]) - 1)}"
        )


def row_of_totals(column: Entries, last_line: int) -> str | None:
    """Say so if the last row is a spreadsheet's totals, which would pass for one more case."""
    at, name = len(column.cells) - 1, column.name
    if at < 0 or not _SUMMARY.fullmatch(column.cells[at].as_py()):
        return None
    doubt = f"looks like a row of totals. Delete it, or if it is data, pass {option('text', name)}"
    is_last = column.line(at) == f"line {last_line:,}"
    return f"{column.line(at)} ({column.shown(at)}) {doubt}" if is_last else None
