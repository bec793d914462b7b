"""Two files as values that can be compared, whichever language's habits wrote them."""

import json
import re
import warnings
from contextlib import closing, suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pandas as pd

from parity.base.errors import DataError, ParityWarning
from parity.rlang.reading.read_table import read_table

PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".svg", ".pdf", ".eps", ".ps"}
R_FILES = {".rds", ".rdata", ".rda"}
_WORKBOOKS = {".xlsx", ".xlsm"}
_TYPED = {".parquet", ".pq", *R_FILES}
_DELIMITED = {".csv", ".tsv", ".tab", ".psv"}
_MAYBE_DELIMITED = {".txt", ".dat"}
_TRUTH = {True: True, False: False, "True": True, "False": False, "true": True, "false": False}


def file_values(ours: Path, theirs: Path) -> tuple[Any, Any, str]:
    """Return tables, the content of JSON, or else lines of text; and why, if tables were expected.

    Raises DataError if the files are of a kind that cannot be compared.
    """
    files, why = (ours, theirs), ""
    suffixes = {file.suffix.lower() for file in files}
    if suffixes & PICTURES:
        raise DataError("pictures are not compared")
    if suffixes <= _WORKBOOKS | _TYPED | _DELIMITED | _MAYBE_DELIMITED:
        try:
            with warnings.catch_warnings(action="ignore", category=ParityWarning):
                a, b = _tables(ours, theirs)
            if not suffixes & _MAYBE_DELIMITED or isinstance(a, dict) or a.shape[1] > 1:
                return a, b, ""
        except DataError as error:
            if not suffixes & _MAYBE_DELIMITED:
                why = f"Not compared by value: {error}"
    contents = [file.read_bytes() for file in files]
    if suffixes == {".json"}:
        with suppress(ValueError):
            return json.loads(contents[0]), json.loads(contents[1]), ""
    try:
        lines: list[list[Any]] = [content.decode("utf-8-sig").splitlines() for content in contents]
    except UnicodeDecodeError:
        if contents[0] != contents[1] and not suffixes <= _WORKBOOKS | _DELIMITED | {".parquet"}:
            raise DataError(why or "the files are neither tables nor UTF-8 text") from None
        return contents[0], contents[1], why
    if len(lines[0]) != len(lines[1]):  # Show the first line that differs, not only the count.
        lines = [[*side, *[None] * (max(map(len, lines)) - len(side))] for side in lines]
    return lines[0], lines[1], why


def _tables(ours: Path, theirs: Path) -> tuple[Any, Any]:
    sheets = [_sheets(file) for file in (ours, theirs)]
    if max(map(len, sheets)) > 1:
        books = [
            {name: _table(file, name) for name in names}
            for file, names in zip((ours, theirs), sheets, strict=True)
        ]
        return books[0], books[1]
    try:
        return _table(ours, None), _table(theirs, None)
    except DataError as error:
        if not {ours.suffix.lower(), theirs.suffix.lower()} <= {".csv", ".tsv"}:
            raise
        # Both may hold what read_table would ask about, such as 15/01/2024 or a row of totals.
        try:
            return _as_written(ours), _as_written(theirs)
        except (ValueError, pd.errors.ParserWarning):
            raise error from None


def _as_written(file: Path) -> pd.DataFrame:
    """Return a table with nothing guessed: each cell is a number, or else its text."""
    separator = "\t" if file.suffix.lower() == ".tsv" else ","
    options = {"dtype": object, "keep_default_na": False, "na_values": ["", "NA"]}
    with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
        table = pd.read_csv(file, sep=separator, index_col=False, **options)
    if table.columns[0] == "Unnamed: 0":
        table = table.set_index("Unnamed: 0").rename_axis(None)
        table.index = pd.Index([_cell(label) for label in table.index])
    cells = {name: [_cell(text) for text in column] for name, column in table.items()}
    return pd.DataFrame(cells, table.index, dtype=object)


def _cell(text: Any) -> Any:
    if not isinstance(text, str):
        return None
    if re.fullmatch(r"-?(0|[1-9][0-9]*)", text):
        return int(text)
    if re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?(e[-+][0-9]+)?|-?[Ii]nf", text):
        return float(text)
    return _TRUTH.get(text.capitalize(), text)


def _sheets(file: Path) -> list[str | None]:
    """Return the names of the sheets that hold anything."""
    from openpyxl import load_workbook

    if file.suffix.lower() not in _WORKBOOKS:
        return [None]
    try:
        with closing(load_workbook(file, read_only=True)) as book:
            return [sheet.title for sheet in book.worksheets if any(map(any, sheet.values))]
    except (BadZipFile, KeyError):
        return [None]  # read_table says what is wrong with it.


def _table(file: Path, sheet: str | None) -> pd.DataFrame:
    if file.suffix.lower() in _TYPED:
        return read_table(file)
    # pandas writes a missing value as nothing, where R writes NA.
    table = read_table(file, na="", sheet=sheet)
    names = table.columns[~table.columns.duplicated(keep=False)]
    numbers = [name for name in names if table[name].dtype.kind in "if"]
    spelled = read_table(file, na="", sheet=sheet, text=numbers) if numbers else table
    for name in numbers:
        cells = spelled[name].dropna().astype(str).str.strip()
        if len(cells) and cells.str.fullmatch(r"-?[0-9]+").all():
            table[name] = _identifiers(spelled[name], cells.str.match(r"0[0-9]").any())
    for name in names.difference(numbers):
        if table[name].isna().all():
            table[name] = None  # It could be of any type.
        elif set(table[name].dropna().unique()) <= _TRUTH.keys():
            table[name] = table[name].map(_TRUTH).astype("boolean")
    return table


def _identifiers(cells: pd.Series, padded: bool) -> pd.Series:
    """R's types would take 007 for 7, and make a long integer a double, which has a tolerance."""
    if padded:
        return cells
    return pd.Series([None if pd.isna(c) else int(c) for c in cells], cells.index, object)
