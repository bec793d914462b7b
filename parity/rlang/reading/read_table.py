"""Read a table from a file, typed as R types it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import pandas as pd

from parity.base.atomic_write import PathLike
from parity.base.terminal import progress_bar
from parity.rlang.reading.blocks import from_the_top
from parity.rlang.reading.entries import Marks
from parity.rlang.reading.options import Kind, Options, checked_options, reading
from parity.rlang.reading.stored_tables import parquet_table, r_table, without_marks
from parity.rlang.reading.whole_table import Progress, whole_table


def read_table(
    path: PathLike,
    *,
    skip: int = 0,
    na: str | Iterable[str] | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    text: str | Iterable[str] | None = None,
    decimal: Literal[".", ","] | None = None,
    dates: str | Iterable[str] | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, xlsx, Parquet or .rds file, with the types and the doubles that R gives it.

    Parameters
    ----------
    path
        The file. One with any other suffix than .xlsx, .parquet, .rds or .RData is text, separated
        by commas, semicolons, tabs or ``|``. A folder is read as the parts of one Parquet table.
    skip
        The number of lines above the header.
    na
        Cells that mean missing, besides ``NA`` and, in a column of numbers, a blank. A number
        matches by value, so -99 also finds ``-99.0``.
    encoding
        The encoding of a text file, or of an R file that does not state its own.
        The default is UTF-8.
    sheet
        A worksheet's name, or its number from 1. It is needed if several hold anything.
    text
        Columns to keep as text, whatever they hold.
    decimal
        The decimal mark, if the numbers leave it in doubt, or if it is a comma between commas.
    dates
        The format of dates that are not written as 2024-01-31, such as ``"%d/%m/%Y"``, or several.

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
    options = checked_options(skip, na, encoding, sheet, text, decimal, dates)
    with reading(path, options) as (file, kind), progress_bar("Reading") as progress:
        table = _table(file, kind, options, progress)
    if options.na:
        table.attrs["na"] = options.na
    return table


def _table(file: Path, kind: Kind, options: Options, progress: Progress) -> pd.DataFrame:
    if kind == "parquet":
        return without_marks(parquet_table(file, progress), Marks(options.na))
    if kind == "r":
        return without_marks(r_table(file, options.encoding), Marks(options.na))
    with from_the_top(file, kind, options, progress) as start:
        return whole_table(start, options, progress)
