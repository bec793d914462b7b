"""Tables in text files, as R reads and writes them."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

import pandas as pd

from parity.base.atomic_write import PathLike
from parity.base.errors import DataError
from parity.rlang.reading.delimited import in_quotes, split_rows, unquoted
from parity.rlang.reading.type_convert import type_convert
from parity.rlang.runtime.arguments import choice, count, text as one_text, words
from parity.rlang.runtime.base.data_frames import Unnamed, assembled
from parity.rlang.runtime.base.dates import dates_of
from parity.rlang.runtime.base.factors import factor
from parity.rlang.runtime.base.files import file_lines, write_text
from parity.rlang.runtime.base.subscripts import positions
from parity.rlang.text.names import make_names
from parity.rlang.values.frames import column_names, columns_of, frame_of, row_index
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import Names, RValue, Type, Unsupported, Vec, labels_of, strings

_BASIC: dict[str, Type] = {
    "numeric": "double",
    "double": "double",
    "integer": "integer",
    "logical": "logical",
}


def read_csv(
    path: PathLike = "", header: bool = True, sep: str = ",", **options: Any
) -> pd.DataFrame:
    """utils' `read.csv`, `read.csv2` and `read.delim`: a text file with a header.

    The options are `read_table`'s.
    """
    options = {"quote": '"', "comment_char": "", **options}
    return read_table(path, header, sep, **options)


def read_table(
    path: PathLike = "",
    header: bool | None = None,
    sep: str = "",
    *,
    text: RValue = None,
    quote: str = "\"'",
    comment_char: str = "#",
    col_classes: RValue = None,
    dec: str = ".",
    na_strings: RValue = "NA",
    strings_as_factors: bool = False,
    as_is: RValue = None,
    col_names: RValue = None,
    row_names: int | str | None = None,
    check_names: bool = True,
    strip_white: bool = False,
    fill: bool = True,
    skip: int = 0,
    nrows: int | None = None,
    encoding: str = "utf-8-sig",
    nullable: bool = True,
) -> pd.DataFrame:
    """utils' `read.table`: a text file as a table, with R's column names, types and doubles.

    The options are R's, with underscores. Unlike `parity.read_table`, it takes the file as R does,
    with no search for the separator or the header. Whole numbers stay integers where some are
    missing, as in R; with ``nullable=False`` they become floats, as in pandas.
    """
    source = file_lines(path, encoding) if text is None else "\n".join(words(text)).split("\n")
    rows = list(_rows("\n".join(source[count(skip) :]), sep, quote, comment_char, strip_white))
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
    if not fill and any(len(row) != width for row in rows):
        raise DataError(f"not every line of {str(path)!r} has {width} cells; use fill=True")
    cells = list(zip_longest(*rows, fillvalue=""))
    cells += [("",) * len(rows)] * (len(names) + labelled - len(cells))
    labels: list[str | None] | None = list(cells.pop(0)) if labelled else None
    if len(cells) != len(names):
        raise DataError(f"{str(path)!r} has {len(names)} column names for {len(cells)} columns")
    classes = _classes(col_classes, names, labelled)
    stay = not strings_as_factors if as_is is None else as_is
    texts = positions(stay, len(names), lambda: names)
    columns = [
        (name, _typed(column, kind, words(na_strings), dec, at not in texts))
        for at, (name, column, kind) in enumerate(zip(names, cells, classes, strict=True))
        if kind != "NULL"
    ]
    if labelled and row_names not in (None, 1):
        raise Unsupported("row_names= for a file whose first column has the row names")
    if row_names is not None and not labelled:
        if len(lift(row_names)) != 1:
            raise Unsupported("row names that are not a column of the file")
        [at] = positions(row_names, len(columns), lambda: [name for name, _ in columns])
        labels = columns.pop(at)[1].texts()
    if not nullable:
        gaps = [x.type == "integer" and x.missing.any() for _, x in columns]
        columns = [
            (n, x.to("double") if gap else x) for (n, x), gap in zip(columns, gaps, strict=True)
        ]
    return frame_of(columns, row_index(labels, len(rows)))


def _rows(content: str, sep: str, quote: str, comment: str, strip: bool) -> Iterator[list[str]]:
    """Yield the cells of each line that has any. Without `sep`, a quote only opens a cell."""
    inside = in_quotes(quote)
    is_quoted = inside.search if sep else inside.fullmatch
    for row in split_rows(content, sep, quote, comment, anywhere=True):
        cells = [cell.strip(" \t") for cell in row] if strip else row
        if cells != [""]:
            has_quotes = inside.search("".join(cells))
            yield (
                [inside.sub(unquoted, c) if is_quoted(c) else c for c in cells]
                if has_quotes
                else cells
            )


def _classes(given: Any, names: list[str], labelled: bool) -> Names:
    classes = lift(pd.NA if given is None else given)
    if classes.names is None:
        return classes.recycled(len(names) + labelled).texts()[labelled:]
    by_name = dict(zip(classes.names, classes.texts(), strict=True))
    return [by_name.get(name) for name in names]


def _typed(cells: Sequence[str], kind: str | None, na: list[str], dec: str, as_factor: bool) -> Vec:
    if kind is None:
        x = lift(type_convert(cells, na, dec))
        return lift(factor(x)) if as_factor and x.type == "character" else x
    x = strings(None if cell in na else cell for cell in cells)
    if kind in ("character", "factor"):
        return x if kind == "character" else lift(factor(x))
    if kind == "Date":
        return dates_of(x)
    if kind not in _BASIC:
        raise Unsupported(f"a column of the class {kind}")
    guessed = lift(type_convert(cells, na, dec))
    result = guessed.to(_BASIC[kind])
    if (result.missing != guessed.missing).any():
        raise DataError(f"a column that should be {kind} holds something else")
    return result


def write_csv(
    data: RValue,
    path: PathLike = "",
    *,
    row_names: RValue = True,
    quote: bool = True,
    na: str = "NA",
    sep: str = ",",
    dec: str = ".",
) -> None:
    """utils' `write.csv` and `write.csv2`: write a table as R does: rows numbered from 1, 15
    digits, TRUE and FALSE.

    The index of a Series gives the row names.
    """
    titles = True if row_names is False else pd.NA
    options = {"na": na, "dec": dec, "row_names": row_names, "col_names": titles}
    write_table(data, path, quote=quote, sep=sep, qmethod="double", **options)


def write_table(
    data: RValue,
    path: PathLike = "",
    append: bool = False,
    quote: bool = True,
    sep: str = " ",
    eol: str = "\n",
    na: str = "NA",
    dec: str = ".",
    row_names: RValue = True,
    col_names: RValue = True,
    qmethod: str = "escape",
) -> None:
    """utils' `write.table`: write a table as R does.

    NA as `col_names` puts a blank over the row names.
    """
    if not isinstance(quote, bool):
        raise Unsupported("quotes for some of the columns")
    if not is_frame(data):
        x = lift(data)
        x = x.but(named=x.index is not None)
        if len(x.dim) == 2:
            titles = x.dimnames[1] or [f"V{number + 1}" for number in range(x.dim[1])]
            x = x.but(dimnames=(x.dimnames[0], titles), is_table=False)
        data = assembled([("", Unnamed("x", x))], check_names=x.type == "list")

    escaped = '""' if choice(qmethod, "escape", "double") == "double" else '\\"'

    def quoted(word: str | None) -> str:
        return '"' + str(word).replace('"', escaped) + '"' if quote else str(word)

    def plain(word: str | None) -> str:
        return str(word).replace(".", dec)

    columns = []
    for _, column in columns_of(data):
        written = quoted if column.type in ("character", "factor") else plain
        cells = zip(column.texts(), column.missing, strict=True)
        columns.append([one_text(na) if absent else written(word) for word, absent in cells])
    if labels := _labels(row_names, labels_of(data.index)):
        columns.insert(0, [*map(quoted, labels)])
    names = _labels(col_names, [*column_names(data)])
    names = ["", *names] if col_names is pd.NA else names
    rows = [*([map(quoted, names)] if names else []), *zip(*columns, strict=True)]
    write_text(path, "".join(sep.join(row) + eol for row in rows), append)


def _labels(given: Any, own: Names) -> Names:
    if lift(given).type != "logical":
        return lift(given).texts()
    return [] if given is False else own
