"""Give a file's columns R's types."""

import datetime
import re
import warnings
from collections.abc import Collection
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from parity.base.errors import DataError, ParityWarning
from parity.rlang.reading import type_convert as conversion
from parity.rlang.reading.cells import Cells, option
from parity.rlang.reading.header import Column, Layout
from parity.rlang.reading.odd_cells import check_spelling, check_text
from parity.rlang.text.decimals import DECIMAL, NUMBER, matches, read_doubles

_SUMMARY = re.compile(r"(?i)(grand |sub)?totals?:?|sum:?")
_WITH_MARK = r"[-+]?[0-9]*{0}[0-9]+(?:[eE][-+]?[0-9]+)?"
_LIKE_THOUSANDS = r"[-+]?[1-9][0-9]{{0,2}}{0}[0-9]{{3}}"
_ANY_NUMBER = rf"{NUMBER}|[-+]?[0-9]*,[0-9]+(?:[eE][-+]?[0-9]+)?"


class _Entries:
    """The cells of a column that are not missing, without the spaces around them."""

    def __init__(self, column: Column, na: Collection[str], verbatim: bool) -> None:
        self.name, self.verbatim = column.name, verbatim
        self.all = conversion.without(column.cells, na)
        trimmed = pc.utf8_trim_whitespace(self.all)
        # In a text column " NA" is a level, as in R.
        trimmed = conversion.without(trimmed, [marker.strip() for marker in na])
        self.present = conversion.is_filled(trimmed)
        self.cells = trimmed.filter(self.present)


def typed_table(
    source: Cells, layout: Layout, na: list[str], text: Collection[int], decimal: str | None
) -> pd.DataFrame:
    """Return the table. `text` has the positions of the columns that stay text."""
    layout = _without_units(layout, set(na) - {"NA", ""})
    columns = [_Entries(column, na, at in text) for at, column in enumerate(layout.columns)]
    free = [column for column in columns if not column.verbatim]
    _check_first_row(free, layout)
    _check_last_row(layout, text)
    decimal = decimal or _decimal_mark(free, source.separator)
    typed = [_typed(column, decimal, layout, source) for column in columns]
    table = pd.DataFrame(dict(enumerate(typed)), copy=False)
    table.columns = pd.Index([column.name for column in columns], dtype="str")
    if layout.row_names is not None:
        table.index = pd.Index(conversion.type_convert(layout.row_names.to_pylist(), na=()))
    return table


def _without_units(layout: Layout, markers: set[str]) -> Layout:
    """Leave out a first row that holds only the caller's markers: its units were given as such."""
    first = {cell.strip() for column in layout.columns for cell in column.cells[:1].to_pylist()}
    if not (first & markers and first <= {"", *markers}):
        return layout
    columns = [Column(column.name, column.cells[1:]) for column in layout.columns]
    row_names = None if layout.row_names is None else layout.row_names[1:]
    return Layout(columns, row_names, layout.header_line, layout.lines[1:])


def _typed(column: _Entries, decimal: str, layout: Layout, source: Cells) -> pd.Series:
    cells, present = column.cells, column.present
    if column.verbatim:
        return conversion.text_series(column.all)
    if len(cells) and _all_match(cells, conversion.INTEGER):
        return conversion.spread(conversion.integers(cells), present)
    if _all_match(cells, conversion.LOGICAL):
        return conversion.spread(conversion.logicals(cells), present)
    numerals = conversion.with_point(cells, decimal)
    numeric = matches(numerals, NUMBER)
    if numeric.all():
        # A worksheet holds doubles, whose text must give back those same doubles.
        held = source.separator is None and matches(numerals, f"-?{DECIMAL}").all()
        values = numerals.cast(pa.float64()).to_numpy() if held else read_doubles(numerals)
        return conversion.spread(values, present)
    if source.dates and all(cell in source.dates for cell in cells.to_pylist()):
        return _dates([source.dates.get(cell) for cell in column.all.to_pylist()])
    check_text(column.name, cells, numeric, layout.lines[present])
    check_spelling(column.name, column.all)
    return conversion.text_series(column.all)


def _all_match(cells: Any, pattern: str) -> bool:
    """The first cell usually settles it, which spares a pass over the column."""
    first = all(re.fullmatch(pattern, cell) for cell in cells[:1].to_pylist())
    return first and bool(matches(cells, pattern).all())


def _dates(moments: list[datetime.datetime | None]) -> pd.Series:
    return pd.Series(moments, dtype="datetime64[us]")


def _decimal_mark(columns: list[_Entries], separator: str | None) -> str:
    """Return the mark that the file's numbers show. 1,234 and 1.234 alone may show nothing."""
    certain: dict[str, int] = {".": 0, ",": 0}
    doubtful: dict[str, tuple[str, str]] = {}
    for column in columns:
        # Text that happens to hold a number or two is no evidence.
        if not len(column.cells) or matches(column.cells[:1000], _ANY_NUMBER).mean() <= 0.5:
            continue
        for mark in certain:
            marked = column.cells.filter(pc.match_substring(column.cells, mark))
            if not len(marked):
                continue
            marked = marked.filter(matches(marked, _WITH_MARK.format(re.escape(mark))))
            unsure = matches(marked, _LIKE_THOUSANDS.format(re.escape(mark)))
            certain[mark] += int((~unsure).sum())
            if unsure.any():
                doubtful.setdefault(mark, (column.name, marked[int(unsure.argmax())].as_py()))
    if any(certain.values()):
        return max(certain, key=certain.__getitem__)
    usual, unusual = ",." if separator == ";" else ".,"
    if unusual in doubtful and usual not in doubtful:
        name, cell = doubtful[unusual]
        raise DataError(
            f"column {name!r} holds numbers such as {cell!r}, where {unusual!r} may be a decimal "
            f"mark or a thousands separator. Pass {option('decimal', unusual)} if it is the "
            "first; otherwise save them as plain numbers"
        )
    return usual


def _check_first_row(columns: list[_Entries], layout: Layout) -> None:
    """Recognise a header that is really data, and a row of units or a second header below it."""
    names = [column.name for column in layout.columns]
    numbers = [
        column
        for column in columns
        if matches(column.cells[1:1000], _ANY_NUMBER).all() and len(column.cells) > 2
    ]
    named_by_number = matches(
        pa.array([column.name for column in numbers], pa.string()), _ANY_NUMBER
    )
    if len(numbers) and named_by_number.all() and names != list(map(str, range(len(names)))):
        warnings.warn(
            f"line {layout.header_line} is taken as the header, though it holds numbers such as "
            f"{numbers[0].name!r}; if it is data, add a line of names above it",
            ParityWarning,
            stacklevel=2,
        )
    firsts = [column.cells[:1] for column in numbers if column.present[0]]
    units = [first[0].as_py() for first in firsts if not matches(first, _ANY_NUMBER)[0]]
    if units and len(units) == len(firsts) and len(numbers) > 1:
        cells = (column.cells[0].as_py().strip() for column in layout.columns)
        markers = list(dict.fromkeys(cell[:40] for cell in cells if cell))
        raise DataError(
            f"line {layout.lines[0]} looks like a row of units or a second header: it has "
            f"{units[0][:40]!r} above a column of numbers. Delete it, or mark it as missing with "
            f"{option('na', markers[:20])}. If it is the real header, pass "
            f"{option('skip', int(layout.lines[0]) - 1)}"
        )


def _check_last_row(layout: Layout, text: Collection[int]) -> None:
    """Refuse a spreadsheet's row of totals, which would pass for one more case."""
    if len(layout.lines) < 3:
        return
    for at, column in enumerate(layout.columns):
        last = column.cells[-1].as_py()
        if at in text or not _SUMMARY.fullmatch(last.strip()):
            continue
        if pc.index(column.cells, last).as_py() == len(layout.lines) - 1:
            raise DataError(
                f"line {layout.lines[-1]:,} ({last!r}) looks like a row of totals. Delete it, or "
                f"if it is data, pass {option('text', column.name)}"
            )
