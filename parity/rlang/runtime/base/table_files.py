"""Tables in text files, as R reads and writes them."""

import csv
import io
import re
import sys
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from parity.base.atomic_write import PathLike, write_whole
from parity.base.errors import DataError
from parity.rlang.reading.type_convert import type_convert
from parity.rlang.runtime.base.frames import Unnamed, assembled, with_factors
from parity.rlang.runtime.data.arguments import count, text, words
from parity.rlang.runtime.data.tables import columns_of, frame_of, row_index, with_float_gaps
from parity.rlang.runtime.data.vectors import Unsupported, is_frame, labels_of, lift
from parity.rlang.text.names import make_names

__all__ = ["read_csv", "read_table", "write_csv", "write_lines"]

_WORD = re.compile(r""""([^"]*)"|'([^']*)'|(#.*)|([^\s#]+)""")


def read_csv(path: PathLike, header: bool = True, sep: str = ",", **options: Any) -> pd.DataFrame:
    """Return R's ``read.csv``. The options are those of `read_table`."""
    return read_table(path, header, sep, **options)


def read_table(
    path: PathLike,
    header: bool | None = None,
    sep: str = "",
    *,
    dec: str = ".",
    na_strings: Any = "NA",
    strings_as_factors: bool = False,
    as_is: bool | None = None,
    col_names: Any = None,
    row_names: int | str | None = None,
    check_names: bool = True,
    strip_white: bool = False,
    skip: int = 0,
    nrows: int | None = None,
    encoding: str = "utf-8-sig",
    nullable: bool = False,
) -> pd.DataFrame:
    """Return R's ``read.table``: its column names, its types and its doubles.

    The options are R's, with underscores. Unlike `parity.read_table`, it takes the file as R does,
    with no search for the separator or the header. With `nullable`, whole numbers stay integers
    where some are missing, as in R; without it they become floats, as in pandas.
    """
    if as_is is not None and not isinstance(as_is, bool):
        raise Unsupported("as.is for some of the columns")
    content = Path(path).read_text(encoding.replace("-BOM", "-sig"))
    lines = io.StringIO(content).readlines()[count(skip) :]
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
    names = names if col_names is None else words(col_names)
    names = make_names(names, unique=True) if check_names else names
    rows = rows if nrows is None or nrows < 0 else rows[: count(nrows)]
    cells = list(zip_longest(*rows, fillvalue="")) if rows else [()] * len(names)
    labels: list[str | None] | None = list(cells.pop(0)) if labelled else None
    if len(cells) != len(names):
        raise DataError(f"{str(path)!r} has {len(names)} column names for {len(cells)} columns")
    columns = [lift(type_convert(column, words(na_strings), dec)) for column in cells]
    if row_names is not None and not labelled:
        at = names.index(row_names) if isinstance(row_names, str) else count(row_names) - 1
        labels, _ = columns.pop(at).texts(), names.pop(at)
    frame = frame_of(zip(names, columns, strict=True), row_index(labels, len(rows)))
    frame = frame if nullable else with_float_gaps(frame)
    return with_factors(frame) if (strings_as_factors if as_is is None else not as_is) else frame


def _words(line: str) -> list[str]:
    return [
        found[1] or found[2] or found[4] or "" for found in _WORD.finditer(line) if not found[3]
    ]


def write_text(path: PathLike, content: str) -> None:
    """Write a file whole, with its folder. As in R, the empty name is the screen."""
    if path == "":
        sys.stdout.write(content)
    else:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, content)


def write_lines(text: Any, con: PathLike = "", sep: str = "\n") -> None:
    write_text(con, "".join(line + sep for line in words(text)))


def write_csv(
    data: Any,
    path: PathLike = "",
    *,
    row_names: bool = True,
    quote: bool = True,
    na: str = "NA",
    sep: str = ",",
) -> None:
    """Write what R's ``write.csv`` writes: rows numbered from 1, 15 digits, TRUE and FALSE.

    The index of a Series gives the row names.
    """
    if not is_frame(data):
        x = lift(data)
        x = x.but(named=x.index is not None)
        if len(x.dim) == 2:
            titles = x.dimnames[1] or [f"V{number + 1}" for number in range(x.dim[1])]
            x = x.but(dimnames=(x.dimnames[0], titles), is_table=False)
        data = assembled([("", Unnamed("x", x))], check_names=x.type == "list")

    def quoted(word: str | None) -> str:
        return '"' + str(word).replace('"', '""') + '"' if quote else str(word)

    names, columns = [], []
    for name, column in columns_of(data):
        written = quoted if column.type in ("character", "factor") else str
        cells = zip(column.texts(), column.missing, strict=True)
        columns.append([text(na) if absent else written(word) for word, absent in cells])
        names.append(name)
    if row_names:
        names, columns = ["", *names], [[*map(quoted, labels_of(data.index))], *columns]
    rows = [map(quoted, names), *zip(*columns, strict=True)]
    write_text(path, "".join(sep.join(row) + "\n" for row in rows))
