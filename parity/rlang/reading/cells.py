"""The cells of a text file or a worksheet, as rows of text."""

import csv
import datetime
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from parity.base.errors import DataError, did_you_mean

# On a tie the earlier one wins: commas turn up in cells more often than tabs do.
_SEPARATORS = "\t;|,"
_SAMPLE_CHARACTERS = 100_000
_ROWS_AT_A_TIME = 500
_ROW = pa.large_list(pa.large_string())


@dataclass(frozen=True)
class Cells:
    """Rows of any length, as an Arrow array of lists, with the line on which each starts."""

    rows: Any
    lines: NDArray[np.int64]
    #: None for a worksheet.
    separator: str | None
    #: The cells of a worksheet that it holds as dates, by their text.
    dates: dict[str, datetime.datetime] = field(default_factory=dict)


def option(name: str, value: object) -> str:
    """Spell an option for Python and for the command line."""
    values = value if isinstance(value, list) else [value]
    words = [word if re.fullmatch(r"\w[\w./-]*", word) else repr(word) for word in map(str, values)]
    return f"{name}={value!r} ({' '.join(f'--{name} {word}' for word in words)})"


def text_cells(path: Path, skip: int, encoding: str) -> Cells:
    try:
        content = path.read_text(encoding).removeprefix("\ufeff")
    except LookupError:
        raise DataError(f"there is no encoding named {encoding!r}") from None
    except UnicodeError:
        content = "\0"
    if "\0" in content:
        raise DataError(
            f"it is not {encoding} text. Give its encoding, such as {option('encoding', 'cp1252')} "
            f"for Excel's CSV or {option('encoding', 'utf-16')} for its Unicode text"
        )
    parts = content.split("\n", skip)
    content = parts[skip] if len(parts) > skip else ""
    if declared := re.match(r'"?sep=([^"\n])"?\n', content):  # A line that Excel obeys and hides.
        content, skip = content[declared.end() :], skip + 1
    separator = declared[1] if declared else _separator(content[:_SAMPLE_CHARACTERS])
    reader = csv.reader(io.StringIO(content), delimiter=separator, strict=True)
    lines = [skip + 1]

    def rows() -> Iterator[list[str]]:
        for row in reader:
            lines.append(skip + reader.line_num + 1)
            yield row

    try:
        packed = _packed(rows())
    except csv.Error as error:
        raise DataError(
            f"line {lines[-1]:,} has a quotation mark that is not closed at the end of its cell "
            f"({error}). Cells are separated by commas, semicolons, tabs or |, and a quotation "
            "mark inside a quoted cell is doubled"
        ) from None
    return Cells(packed, np.array(lines[:-1], np.int64), separator)


def _separator(sample: str) -> str:
    """Choose the separator that splits the most rows into one and the same number of cells."""

    def evenness(separator: str) -> float:
        rows = csv.reader(io.StringIO(sample), delimiter=separator)
        widths = [len(row) for row in islice(rows, 200) if "".join(row).strip()]
        counts = Counter(width for width in widths if width > 1)
        # One that is absent from the first row splits a title's table, or only a column of text.
        return max(counts.values()) / len(widths) + (widths[0] > 1) / 4 if counts else 0

    best = max(_SEPARATORS, key=evenness)
    return best if evenness(best) > 0.5 else ","


def _packed(rows: Iterable[Sequence[str]]) -> Any:
    pending = iter(rows)
    chunks = iter(lambda: list(islice(pending, _ROWS_AT_A_TIME)), [])
    return pa.chunked_array([pa.array(chunk, _ROW) for chunk in chunks], _ROW).combine_chunks()


def sheet_cells(path: Path, skip: int, sheet: str | int | None) -> Cells:
    import openpyxl

    dates: dict[str, datetime.datetime] = {}
    unset: set[str] = set()

    def as_text(cell: Any) -> str:
        value = cell.value
        if value is None and cell.data_type == "n" and hasattr(cell, "coordinate"):
            unset.add(cell.coordinate)  # A cell with only a style, or only a formula.
        if isinstance(value, bool):
            return "TRUE" if value else "FALSE"
        if isinstance(value, datetime.datetime):
            text = str(value).removesuffix(" 00:00:00")
            dates[text] = value
            return text
        return "" if value is None else str(value)

    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About styles and other things that are not read.
        try:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            page = _chosen(book.worksheets, sheet)
            page.reset_dimensions()  # Some programs state a wrong size.
            packed = _packed(list(map(as_text, row)) for row in page.iter_rows(min_row=skip + 1))
            if unset:
                _refuse_formulas(openpyxl.load_workbook(file, read_only=True)[page.title], unset)
        except DataError:
            raise
        except Exception as error:  # The library lets the errors of zip and XML through.
            raise DataError(f"it is not a readable Excel workbook ({error})") from None
    return Cells(packed, np.arange(len(packed)) + skip + 1, None, dates)


def _refuse_formulas(page: Any, unset: set[str]) -> None:
    """Refuse a formula that was never calculated, which would pass for a missing value."""
    page.reset_dimensions()
    for row in page.iter_rows():
        for cell in row:
            if cell.data_type == "f" and cell.coordinate in unset:
                raise DataError(
                    f"the formula in cell {cell.coordinate} has no saved value. "
                    "Open the workbook in a spreadsheet program and save it again"
                )


def _chosen(pages: list[Any], sheet: str | int | None) -> Any:
    titles = [page.title for page in pages]
    listed = ", ".join(map(repr, titles))
    if sheet is None:
        used = [
            page
            for page in pages
            if page.sheet_state == "visible"
            and any(value is not None for row in page.values for value in row)
        ]
        if len(used) > 1:
            example = option("sheet", used[0].title)
            raise DataError(f"it has the sheets {listed}. Choose one, as with {example}")
        return (used or pages)[0]
    if isinstance(sheet, str) and sheet in titles:
        return pages[titles.index(sheet)]
    if str(sheet) in map(str, range(1, len(pages) + 1)):
        return pages[int(sheet) - 1]
    raise DataError(
        f"it has no sheet {sheet!r}.{did_you_mean(str(sheet), titles)} "
        f"Its sheets, numbered from 1, are {listed}"
    )
