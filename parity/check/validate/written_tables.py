"""Two tables as they were written: every row, their labels, and quoted text as text."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any
from zipfile import BadZipFile

import pandas as pd

from parity.base.errors import DataError
from parity.rlang.reading.options import checked_options
from parity.rlang.reading.text_file import TextFile

_WHOLE = re.compile(r"-?(0|[1-9][0-9]*)")
_NUMBER = re.compile(
    r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?|-?[Ii]nf|NaN|nan"
)
_TIME = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,6})?)?(Z|[-+]\d\d:?\d\d)?)?")
_ESCAPED = re.compile(r'["\\]"')
_TRUTH = {word: word[0] in "Tt" for word in ("TRUE", "True", "true", "FALSE", "False", "false")}


class _Quoted(str):
    """A cell that its writer marked as text."""

    __slots__ = ()


@dataclass(frozen=True)
class Written:
    """A table's cells, as text."""

    header: list[str]
    columns: list[Sequence[str]]
    #: The first column, if it has no name.
    labels: Sequence[str] | None
    decimal_comma: bool = False

    @classmethod
    def of(cls, rows: list[list[str]], decimal_comma: bool = False) -> "Written":
        if not rows:
            raise DataError("it is empty")
        header, body = rows[0], rows[1:]
        if body and all(len(row) == len(header) + 1 for row in body):
            header = ["", *header]  # As write.table has it.
        for number, row in enumerate(body, 1):
            if len(row) != len(header):
                raise DataError(f"row {number:,} has {len(row)} cells under {len(header)} names")
        columns: list[Sequence[str]] = [*zip(*body, strict=True)] or [()] * len(header)
        start = int(header[0] == "" and len(header) > 1)
        labels = columns[0] if start else None
        return cls([*map(str, header[start:])], columns[start:], labels, decimal_comma)


def delimited(content: bytes, always_quotes: bool) -> Written:
    """Split a text file. With `always_quotes`, quotes around every cell mark none as text."""
    separator = TextFile(io.BytesIO(content), checked_options()).separator
    text = content.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")
    mark = re.escape(separator)
    # write.table puts a backslash before a quotation mark, where others double it.
    quoted = r'"(?:[^"]++|"")*+"|"(?:[^"\\]++|\\.)*+"'
    rows: list[list[str]] = [[]]
    ended = text if text.endswith("\n") or not text else f"{text}\n"
    for cell in re.finditer(f"(?:({quoted})|([^{mark}\n]*))([{mark}\n])", ended):
        inside, plain, end = cell.groups()
        rows[-1].append(_Quoted(_ESCAPED.sub('"', inside[1:-1])) if inside else plain)
        if end == "\n":
            rows.append([])
    rows.pop()
    if rows and len(rows[0]) > 1:
        rows = [row for row in rows if row != [""]]
    if always_quotes and all(isinstance(cell, _Quoted) for row in rows for cell in row):
        rows = [[*map(str, row)] for row in rows]
    return Written.of(rows, separator == ";")


def sheets(content: bytes) -> dict[str, Written]:
    """Return the sheets of a workbook that hold anything."""
    from openpyxl import load_workbook

    def text(cell: Any) -> str:
        return "" if cell is None else _Quoted(cell) if isinstance(cell, str) else str(cell)

    try:
        book = load_workbook(io.BytesIO(content))
    except (BadZipFile, KeyError) as error:
        raise DataError(f"it is no workbook ({error})") from None
    rows = {each.title: [[*map(text, row)] for row in each.values] for each in book.worksheets}
    return {name: Written.of(cells) for name, cells in rows.items() if any(map(any, cells))}


def frames(tables: Sequence[Written]) -> list[pd.DataFrame]:
    """Return one table or two, in which the columns of one name are read alike."""
    by_name = [dict(zip(table.header, table.columns, strict=True)) for table in tables]
    results = []
    for table, other, cells in zip(tables, tables[::-1], by_name[::-1], strict=True):
        columns = {}
        for at, (name, column, beside) in enumerate(
            zip_longest(table.header, table.columns, other.columns)
        ):
            if name is not None:
                twin = cells.get(name, beside if len(table.header) == len(other.header) else ())
                columns[at] = _typed(column, twin, table.decimal_comma or other.decimal_comma)
        frame = pd.DataFrame(columns).set_axis(table.header, axis=1)
        if table.labels is not None:
            whole = all(map(_WHOLE.fullmatch, table.labels))
            frame.index = pd.Index([*map(int if whole else str, table.labels)])
        results.append(frame)
    return results


def _present(cells: Iterable[str]) -> set[str]:
    return {cell for cell in cells if cell and (cell != "NA" or isinstance(cell, _Quoted))}


def _typed(column: Sequence[str], twin: Sequence[str], decimal_comma: bool) -> pd.Series:
    words, theirs = _present(column), _present(twin)
    if "NA" in theirs and not any(isinstance(cell, _Quoted) for cell in column):
        cells: list[Any] = [cell or None for cell in column]  # pandas does not quote the text NA.
    else:
        cells = [None if not c or (c == "NA" and type(c) is str) else str(c) for c in column]
    is_text = any(isinstance(cell, _Quoted) and cell for cell in (*column, *twin))
    everything = words | theirs
    if not words:
        return pd.Series(cells, dtype=object)
    if all(map(_TIME.fullmatch, everything)):
        times = pd.to_datetime(pd.Series(cells), format="ISO8601", utc=True, errors="coerce")
        if times.count() == len(cells) - cells.count(None):
            return times.dt.tz_localize(None)
    if is_text:
        return pd.Series(cells, dtype=object)
    if words <= _TRUTH.keys():
        return pd.Series([*map(_TRUTH.get, cells)], dtype="boolean")
    if all(map(_WHOLE.fullmatch, everything)):
        return pd.Series([None if cell is None else int(cell) for cell in cells], dtype=object)
    comma = "," if decimal_comma else "."
    if all(_NUMBER.fullmatch(word.replace(comma, ".")) for word in everything):
        return pd.Series([float((cell or "nan").replace(comma, ".")) for cell in cells])
    return pd.Series(cells, dtype=object)
