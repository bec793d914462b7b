"""Read a table from a file, typed as R types it."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import pandas as pd

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError, DataError, did_you_mean
from parity.rlang.reading.cells import sheet_cells, text_cells
from parity.rlang.reading.column_types import typed_table
from parity.rlang.reading.header import find_layout
from parity.rlang.reading.stored_tables import parquet_table, r_table
from parity.rlang.text.names import ColumnNames

_STORED = {".parquet": parquet_table, ".pq": parquet_table} | dict.fromkeys(
    (".rds", ".rdata", ".rda"), r_table
)
_WORKBOOKS = (".xlsx", ".xlsm")
_FOREIGN = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".sav", ".dta", ".sas7bdat", ".feather")
_ARCHIVES = (".zip", ".gz", ".bz2", ".xz", ".zst")


class TextOptionError(DataError):
    """The file has types of its own, or lacks a column that was to be kept as text."""


def read_table(
    path: PathLike,
    *,
    skip: int = 0,
    na: str | Iterable[str] | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    text: str | Iterable[str] | None = None,
    decimal: Literal[".", ","] | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, xlsx, Parquet or .rds file, with the types and the doubles that R gives it.

    Parameters
    ----------
    path
        The file. One with any other suffix than .xlsx, .parquet, .rds or .RData is text, separated
        by commas, semicolons, tabs or ``|``.
    skip
        The number of lines above the header.
    na
        Cells that mean missing, besides ``NA`` and, in a column of numbers, a blank.
    encoding
        The encoding of a text file. The default is UTF-8.
    sheet
        A worksheet's name, or its number from 1. It is needed if several hold anything.
    text
        Columns to keep as text, whatever they hold.
    decimal
        The decimal mark, for a file whose numbers leave it in doubt.

    Returns
    -------
    DataFrame
        With the file's own column names. An unnamed first column becomes the index.

    Raises
    ------
    DataError
        If the file cannot be read or is ambiguous. The message names the option that settles it.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = Path(folder, "fruit.csv")
    ...     _ = file.write_text("kind;kg\\nNone;1,5\\nfig;?\\n")
    ...     read_table(file, na="?")
       kind   kg
    0  None  1.5
    1   fig  NaN
    """
    if not isinstance(path, str | os.PathLike):
        raise ControlError(f"path must be a file's name, not {type(path).__name__}")
    if isinstance(skip, bool) or not hasattr(skip, "__index__") or not 0 <= skip < 2**31:
        raise ControlError(f"skip must be a number of lines, not {skip!r}")
    if decimal not in (None, ".", ","):
        raise ControlError(f"decimal must be '.' or ',', not {decimal!r}")
    markers, verbatim = _listed(na), _listed(text)
    file = Path(os.path.expanduser(path))
    suffix = file.suffix.lower()
    given = {"skip": skip, "na": markers, "text": verbatim, "decimal": decimal}
    given |= {"encoding": encoding, "sheet": sheet is not None}
    try:
        _check_kind(file, [name for name, value in given.items() if value])
        if suffix in _STORED:
            return _STORED[suffix](file)
        if suffix in _WORKBOOKS:
            cells = sheet_cells(file, int(skip), sheet)
        else:
            cells = text_cells(file, int(skip), str(encoding or "UTF-8"))
        layout = find_layout(cells)
        positions = _positions(verbatim, [column.name for column in layout.columns])
        return typed_table(cells, layout, ["NA", *markers], positions, decimal)
    except DataError as error:
        kind = TextOptionError if isinstance(error, TextOptionError) else DataError
        raise kind(f"cannot read {str(path)!r}: {error}") from None
    except OSError as error:
        raise DataError(f"cannot read {str(path)!r}: {error.strerror or error}") from None


def _listed(given: object) -> list[str]:
    if given is None:
        return []
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return [str(item) for item in (given if several else [given])]  # type: ignore[attr-defined]


def _check_kind(file: Path, options: list[str]) -> None:
    suffix = file.suffix.lower()
    if "\0" in str(file):
        raise DataError("a file's name cannot hold a NUL character")
    if file.parts and file.parts[0].lower() in ("http:", "https:", "ftp:"):
        raise DataError("it is an address, and nothing is downloaded. Save the file first")
    if suffix in _FOREIGN:
        raise DataError(f"{suffix} files are not read. Save it as .csv or .xlsx")
    if suffix in _ARCHIVES:
        raise DataError("it is compressed. Unpack it first")
    if suffix in _STORED:
        unused = options
    else:
        unused = [
            name for name in options if name == ("encoding" if suffix in _WORKBOOKS else "sheet")
        ]
    if unused:
        kind = TextOptionError if unused[0] == "text" else DataError
        raise kind(f"{unused[0]}= (--{unused[0]}) does not apply to this kind of file")


def _positions(wanted: list[str], columns: list[str]) -> set[int]:
    names = ColumnNames(columns)
    for name in wanted:
        if not names.find(name):
            raise TextOptionError(
                f"text= (--text) names {name!r}, and there is no such column."
                + did_you_mean(name, columns)
            )
    return {at for name in wanted for at in names.find(name)}
