"""Files as R reads and writes them, and the values that R left for a lab."""

import csv
import io
import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from parity.base.atomic_write import PathLike, write_whole
from parity.base.errors import DataError
from parity.porting.output.stored_values import read_value
from parity.porting.rlike.vectors import as_character, factor
from parity.porting.translate.values import has_labels, kind_of, plain_column, python_form
from parity.rlang.reading.type_convert import type_convert
from parity.rlang.rng import set_state
from parity.rlang.text.names import make_names

_WORD = re.compile(r""""([^"]*)"|'([^']*)'|(#.*)|([^\s#]+)""")


def load(path: PathLike) -> Any:
    """Return a value that ``parity port`` stored: one that R computed, or one of R's data sets."""
    return python_form(read_value(path))


def restore_stream(path: PathLike) -> None:
    """Put the random stream where R's was after a statement that was not translated."""
    set_state(read_value(path).data)


def read_csv(
    path: PathLike, *, header: bool = True, sep: str = ",", **options: Any
) -> pd.DataFrame:
    """Return R's ``read.csv``. The options are those of `read_table`."""
    return read_table(path, header=header, sep=sep, **options)


def read_table(
    path: PathLike,
    *,
    header: bool | None = None,
    sep: str = "",
    dec: str = ".",
    na_strings: str | Sequence[str] = "NA",
    strings_as_factors: bool = False,
    col_names: Sequence[str] | None = None,
    row_names: int | str | None = None,
    check_names: bool = True,
    strip_white: bool = False,
    skip: int = 0,
    nrows: int | None = None,
    encoding: str = "utf-8-sig",
) -> pd.DataFrame:
    """Return R's ``read.table``: its column names, its types and its doubles.

    The options are R's, with underscores. Unlike `parity.read_table`, it takes the file as R does,
    with no search for the separator or the header.
    """
    lines = io.StringIO(Path(path).read_text(encoding)).readlines()[skip:]
    split = csv.reader(lines, delimiter=sep) if sep else map(_words, lines)
    rows = [[cell.strip(" \t") for cell in row] if strip_white else row for row in split if row]
    if not rows:
        raise DataError(f"{str(path)!r} has no rows")
    width = max(map(len, rows[:5]))
    labelled = header is not False and len(rows[0]) == width - 1
    if header or labelled:
        names = [name.strip(" \t") for name in rows.pop(0)]
    else:
        names = [f"V{number + 1}" for number in range(width)]
    names = names if col_names is None else list(col_names)
    names = make_names(names, unique=True) if check_names else names
    cells = list(zip_longest(*rows[:nrows], fillvalue=""))
    labels = cells.pop(0) if labelled else None
    if len(cells) != len(names):
        raise DataError(f"{str(path)!r} has {len(names)} column names for {len(cells)} columns")
    markers = [na_strings] if isinstance(na_strings, str) else list(na_strings)
    columns = [plain_column(type_convert(column, markers, dec)) for column in cells]
    if row_names is not None:
        at = names.index(row_names) if isinstance(row_names, str) else row_names - 1
        labels, _ = columns.pop(at), names.pop(at)
        labels = labels - 1 if kind_of(labels) == "integer" else labels
    if strings_as_factors:
        columns = [factor(c) if kind_of(c) == "text" else c for c in columns]
    frame = pd.concat(columns, axis=1).set_axis(names, axis=1)
    return frame if labels is None else frame.set_axis(list(labels))


def _words(line: str) -> list[str]:
    return [
        found[1] or found[2] or found[4] or "" for found in _WORD.finditer(line) if not found[3]
    ]


def write_csv(
    data: Any,
    path: PathLike,
    *,
    row_names: bool = True,
    quote: bool = True,
    na: str = "NA",
    sep: str = ",",
) -> None:
    """Write what R's ``write.csv`` writes: rows numbered from 1, 15 digits, TRUE and FALSE."""
    frame = pd.DataFrame(data if getattr(data, "ndim", 1) == 2 else {"x": data})

    def quoted(text: str) -> str:
        return '"' + text.replace('"', '""') + '"' if quote else text

    names, columns = [str(name) for name in frame.columns], []
    for _, column in frame.items():
        texts = as_character(column)
        is_text = kind_of(column) in ("text", "factor")
        columns.append(
            (texts.map(quoted, "ignore") if is_text else texts).astype(object).fillna(na)
        )
    if row_names:
        labels = frame.index if has_labels(frame) else frame.index + 1
        names, columns = ["", *names], [[quoted(str(label)) for label in labels], *columns]
    rows = [map(quoted, names), *zip(*columns, strict=True)]
    write_whole(path, "".join(sep.join(row) + "\n" for row in rows))
