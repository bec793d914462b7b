"""data.table's ``fread`` and ``fwrite``, which have types and doubles of their own."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from parity.base.atomic_write import PathLike
from parity.base.errors import DataError
from parity.rlang.reading.delimited import in_quotes, split_rows
from parity.rlang.runtime.arguments import number, text, words
from parity.rlang.runtime.base.files import write_text
from parity.rlang.runtime.data_table.tables import text_as_factors
from parity.rlang.runtime.dplyr.select import others, selected
from parity.rlang.runtime.lubridate import ymd
from parity.rlang.runtime.readr import SPECIAL, file_text, quoted
from parity.rlang.text.names import make_names
from parity.rlang.values.columns import MAX_INTEGER
from parity.rlang.values.frames import as_data_table, columns_of, frame_of
from parity.rlang.values.lifting import lift
from parity.rlang.values.number_options import OPTIONS
from parity.rlang.values.vectors import (
    NA,
    RValue,
    Unsupported,
    Vec,
    doubles,
    integers,
    logicals,
    strings,
)

_INTEGER = re.compile(r"[-+]?[0-9]+")
_DOUBLE = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:.*)?")
_TRUTHS = (("TRUE", "FALSE"), ("True", "False"), ("true", "false"))
#: fread heeds this many digits, and multiplies them by a power of ten with this many bits.
_DIGITS, _BITS = 18, 64


def _extended(x: Fraction) -> Fraction:
    """Return a positive number as an 80-bit float holds it."""
    exponent = x.numerator.bit_length() - x.denominator.bit_length()
    unit = Fraction(2) ** (exponent - _BITS + (Fraction(2) ** exponent <= x))
    return round(x / unit) * unit


def _double(cell: str) -> float:
    if cell.lower() in SPECIAL:
        return float(SPECIAL[cell.lower()])
    if not 1e-300 < abs(float(cell)) < 1e300:
        return float(cell)
    negative, digits, exponent = Decimal(cell).as_tuple()
    scale = Fraction(10) ** (int(exponent) + len(digits[_DIGITS:]))
    size = float(_extended(int("".join(map(str, digits[:_DIGITS]))) * _extended(scale)))
    return -size if negative else size


def _inside(cell: str) -> str:
    """Return a cell without its quotes. fread leaves a doubled quote in it as it is."""
    if cell.startswith('"') and not cell.endswith('"'):
        raise Unsupported("a file whose quotes do not pair up")
    return cell[1:-1] if cell.startswith('"') else cell


def _column(cells: list[str], absent: set[str]) -> Vec:
    texts = list(map(_inside, cells))
    seen = set(texts) - absent - {""}

    def read(value: Any) -> list[float]:
        values = {cell: value(cell) for cell in seen}
        return [values.get(cell, NA) for cell in texts]

    for yes, no in _TRUTHS:
        if seen <= {yes, no}:
            return logicals(read(yes.__eq__))
    if all(map(_INTEGER.fullmatch, seen)):
        if any(abs(int(cell)) > MAX_INTEGER for cell in seen):
            raise Unsupported("a column of 64-bit integers")
        return integers(read(int))
    if all(_DOUBLE.fullmatch(cell) or cell.lower() in SPECIAL for cell in seen):
        return doubles(read(_double))
    if all(map(_DATE.fullmatch, seen)):
        return lift(ymd(strings(cell if cell in seen else None for cell in texts))).bare()
    if all(map(_TIME.fullmatch, seen)):
        raise Unsupported("a column of times")
    return strings(None if cell in absent else _inside(cell) for cell in cells)


def _separator(content: str) -> str:
    first = re.sub(r'"[^"]*"', "", content.lstrip("\n").partition("\n")[0]).strip()
    found = [sep for sep in ",\t|;" if sep in first]
    if len(found) > 1 or (not found and " " in first):
        raise Unsupported("a file whose separator is in doubt")
    return found[0] if found else ","


def fread(
    path: PathLike,
    sep: str = "auto",
    *,
    nrows: RValue = np.inf,
    header: bool | str = "auto",
    na_strings: RValue = "NA",
    strings_as_factors: bool = False,
    select: RValue = None,
    drop: RValue = None,
    col_names: RValue = None,
    check_names: bool = False,
    data_table: bool = True,
) -> pd.DataFrame:
    """data.table's `fread`: a text file as a table, with that package's own types and doubles."""
    content = file_text(path)
    if not content.strip():
        raise DataError(f"{str(path)!r} has no rows")
    sep = _separator(content) if sep == "auto" else sep
    if sep == " ":  # fread takes several spaces for one.
        content = re.sub(f"({in_quotes().pattern})|(?m:^) +| (?= )", lambda m: m[1] or "", content)
    rows = [[cell.strip(" ") for cell in row] for row in split_rows(content.strip("\n"), sep)]
    absent = set(words(na_strings))
    if any(len(row) != len(rows[0]) for row in rows):
        raise Unsupported("a file whose rows have different numbers of cells")
    if sep != "," and any(re.fullmatch(r"-?\d+,\d+", cell) for row in rows for cell in row):
        raise Unsupported("a file that may have decimal commas")
    if header == "auto":
        above = [_column([cell], absent).type == "character" for cell in rows[0]]
        below = (_column([row[at] for row in rows[1:]], absent) for at in np.flatnonzero(above))
        header = all(above) or any(column.type != "character" for column in below)
    titles = rows.pop(0) if header else [""] * len(rows[0])
    names = [_inside(title) or f"V{at}" for at, title in enumerate(titles, 1)]
    names = make_names(names, unique=True) if check_names else names
    rows = rows[: int(min(number(nrows), len(rows)))] if number(nrows) >= 0 else rows
    result = frame_of((n, _column([row[at] for row in rows], absent)) for at, n in enumerate(names))
    if select is not None or drop is not None:
        chosen = selected(result, [drop if select is None else select])
        result = result[others(result, chosen) if select is None else chosen]
    result = result if col_names is None else result.set_axis(words(col_names), axis=1)
    result = text_as_factors(result) if strings_as_factors else result
    return as_data_table(result) if data_table else result


def _number(x: float) -> str:
    """Return up to 15 digits, in fixed notation unless that is wider."""
    if not math.isfinite(x):
        return "Inf" if x > 0 else "-Inf"
    mantissa, exponent = f"{x + 0.0:.14e}".split("e")
    scientific = f"{mantissa.rstrip('0').rstrip('.')}e{exponent}"
    fixed = f"{Decimal(scientific):f}"
    return fixed if len(fixed) <= len(scientific) + OPTIONS["scipen"] else scientific


def fwrite(
    x: pd.DataFrame,
    path: PathLike = "",
    *,
    quote: bool | str = "auto",
    sep: str = ",",
    na: RValue = "",
    row_names: bool = False,
    col_names: bool = True,
) -> None:
    """data.table's `fwrite`: write a table as a text file, with numbers to 15 digits."""
    if row_names or not isinstance(x, pd.DataFrame):
        raise Unsupported("fwrite() of row names, or of a list")
    # Where NA is written as a word, quotes tell text from it.
    always = quote is True or (quote == "auto" and text(na) != "")

    def written(cell: str) -> str:
        if always or (quote and not cell):
            return '"' + cell.replace('"', '""') + '"'
        return quoted(cell, sep) if quote else cell

    columns = []
    for name, column in columns_of(x):
        texts = map(_number, column.data.tolist()) if column.type == "double" else words(column)
        texts = map(written, texts) if column.type in ("character", "factor") else texts
        cells = [text(na) if no else word for word, no in zip(texts, column.missing, strict=True)]
        columns.append([written(name), *cells] if col_names else cells)
    write_text(path, "".join(sep.join(row) + "\n" for row in zip(*columns, strict=True)))
