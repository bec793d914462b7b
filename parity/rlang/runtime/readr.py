"""readr's files and numbers, whose types and doubles differ from those of ``read.csv``."""

import math
import re
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from parity.base.atomic_write import PathLike
from parity.base.errors import DataError
from parity.rlang.reading.delimited import in_quotes, split_rows, unquoted
from parity.rlang.runtime.arguments import count, number, text, words
from parity.rlang.runtime.base.factors import with_levels
from parity.rlang.runtime.base.files import write_text
from parity.rlang.runtime.dplyr.joins import repaired
from parity.rlang.runtime.lubridate import ymd
from parity.rlang.values.frames import FROM_READR, columns_of, frame_of, marked
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import (
    NA,
    NAN,
    Names,
    RValue,
    Unsupported,
    Vec,
    doubles,
    integers,
    logicals,
    strings,
)

_TRUTHS = dict.fromkeys(("T", "t", "TRUE", "true", "True"), 1.0) | dict.fromkeys(
    ("F", "f", "FALSE", "false", "False"), 0.0
)
_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d")
_TIME = re.compile(r"\d\d?:\d\d.*|\d{4}[-/]\d\d[-/]\d\d[T ]\d\d.*")
_CODE = re.compile(r"0[^.]")
#: readr guesses a column's type from this many rows, which are spread evenly.
_GUESSED = 1000

DOUBLE = re.compile(r"([-+]?)(?=\.?[0-9])([0-9]*)\.?([0-9]*)(?:[eEdDfFlLsS]([-+]?[0-9]+)?)?")
#: A number that may have commas between its digits.
GROUPED = re.compile(r"(-?)(?=\.?[0-9])([0-9,]*)(?:\.([0-9]*))?(?:[eE]([-+]?[0-9]+))?")
SPECIAL = {"inf": math.inf, "-inf": -math.inf, "+inf": math.inf, "nan": NAN}
#: readr heeds this many digits, counting zeros at the start.
_DIGITS = 18


def file_text(path: PathLike) -> str:
    if "\n" in str(path) or not isinstance(path, str | Path):
        raise Unsupported("a table that is given as text, or as several files")
    try:
        return Path(path).read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise Unsupported("a file that is compressed, or is not in UTF-8") from None


def _guess(cells: Names, most: float) -> str:
    """Return readr's letter for the type of a column."""
    if len(cells) > most:
        cells = [*cells[:: len(cells) // int(most)][: int(most) - 1], cells[-1]]
    seen = {cell for cell in cells if cell is not None}
    if seen <= _TRUTHS.keys():
        return "l"
    if not any(map(_CODE.match, seen)):
        if all(DOUBLE.fullmatch(cell) or cell.lower() in SPECIAL for cell in seen):
            return "d"
        if all(map(GROUPED.fullmatch, seen)):
            return "n"
    if all(map(_DATE.fullmatch, seen)):
        return "c" if lift(ymd(strings(seen))).missing.any() else "D"
    if all(_TIME.fullmatch(cell) or _DATE.fullmatch(cell) for cell in seen):
        raise Unsupported("a column of times")
    return "c"


def _whole(cell: str) -> float:
    return float(cell) if re.fullmatch(r"[-+]?[0-9]+", cell) and abs(int(cell)) < 2**31 else NA


def _column(cells: Names, kind: str) -> Vec:
    """Return cells in a type. What does not fit it is missing."""
    if kind == "c":
        return strings(cells)
    if kind == "f":
        return with_levels(strings(cells), strings(cells).labelled()[1])
    if kind == "D":
        return lift(ymd(strings(c if c and _DATE.fullmatch(c) else None for c in cells))).bare()
    truths = _TRUTHS | {"1": 1.0, "0": 0.0}
    readers: dict[str, Any] = {
        "l": (logicals, lambda cell: truths.get(cell, NA)),
        "i": (integers, _whole),
        "d": (doubles, as_double),
        "n": (doubles, first_number),
    }
    if kind not in readers:
        raise Unsupported(f"a column of readr's type {kind!r}")
    make, read = readers[kind]
    values = {cell: NA if cell is None else read(cell) for cell in set(cells)}
    return make([values[cell] for cell in cells])


def _cell(written: str, padding: str) -> str:
    cell = written.strip(padding)
    return in_quotes().sub(unquoted, cell, 1).strip(padding) if cell.startswith('"') else cell


def read_delim(
    path: PathLike,
    delim: str = ",",
    *,
    col_names: RValue = True,
    col_types: str | dict[str, str] | None = None,
    na: RValue = ("", "NA"),
    trim_ws: bool = True,
    skip: RValue = 0,
    n_max: RValue = np.inf,
    guess_max: RValue = _GUESSED,
) -> pd.DataFrame:
    """readr's `read_csv`, `read_tsv` and `read_delim`: a text file as a tibble, with readr's own
    types and doubles.

    `col_types` has readr's letter for each column, in order or by name and for ".default".
    """
    content = "\n".join(file_text(path).split("\n")[count(skip) :])
    padding = " \t" if trim_ws else ""
    rows = [[_cell(cell, padding) for cell in row] for row in split_rows(content, delim)]
    rows = [row for row in rows if row != [""]]
    if not rows:
        raise DataError(f"{str(path)!r} has no rows")
    if isinstance(col_names, bool):
        numbered = [f"X{at + 1}" for at in range(len(rows[0]))]
        names = repaired(rows.pop(0)) if col_names else numbered
    else:
        names = words(col_names)
    rows = rows[: int(min(number(n_max), len(rows)))]
    if any(len(row) != len(names) for row in rows):
        raise Unsupported("a file whose rows have different numbers of cells")
    kinds = dict(zip(names, col_types, strict=False)) if isinstance(col_types, str) else col_types
    columns, absent, kinds = [], set(words(na)), kinds or {}
    for at, name in enumerate(names):
        cells = [None if row[at] in absent else row[at] for row in rows]
        kind = kinds.get(name, kinds.get(".default", "?"))
        if kind == "?":
            kind = _guess(cells, number(guess_max)) if rows else "c"
        if kind not in "_-":
            columns.append((name, _column(cells, kind)))
    result = marked(frame_of(columns), tibble=True)
    result.attrs[FROM_READR] = True
    return result


def quoted(cell: str, sep: str) -> str:
    """Return a cell in quotes, if it needs them."""
    return '"' + cell.replace('"', '""') + '"' if set(cell) & {sep, '"', "\n", "\r"} else cell


def write_delim(
    x: pd.DataFrame, path: PathLike, delim: str = ",", *, na: RValue = "NA", col_names: bool = True
) -> pd.DataFrame:
    """readr's `write_csv` and `write_tsv`: write a table as readr does, and return it."""
    columns = []
    for name, column in columns_of(x):
        texts = map(shortest, column.data.tolist()) if column.type == "double" else words(column)
        pairs = zip(texts, column.missing, strict=True)
        cells = [text(na) if absent else quoted(word, delim) for word, absent in pairs]
        columns.append([quoted(name, delim), *cells] if col_names else cells)
    write_text(path, "".join(delim.join(row) + "\n" for row in zip(*columns, strict=True)))
    return x


def _power_of_ten(exponent: int) -> float:
    """Return the product of the powers 1e1, 1e2, 1e4 and so on, which is rounded at each step."""
    bits = (bit for bit in range(exponent.bit_length()) if exponent >> bit & 1)
    return math.prod((float(f"1e{2**bit}") for bit in bits), start=1.0)


def as_double(cell: str) -> float:
    """Return the double that readr reads from a cell, and NA if it is no number."""
    if not (found := DOUBLE.fullmatch(cell)):
        return float(SPECIAL.get(cell.lower(), NA))
    digits = (found[2] + found[3])[:_DIGITS]
    exponent = int(found[4] or 0) + len(found[2]) - len(digits)
    scale = _power_of_ten(abs(exponent))
    size = int(digits) * scale if exponent > 0 else int(digits) / scale
    return -size if found[1] == "-" else size


def first_number(cell: str) -> float:
    """Return the number at the first digit, sign or point, and NA if none starts there."""
    start = re.search(r"[-.0-9]", cell)
    if not start or not (found := GROUPED.match(cell, start.start())):
        return float(NA)
    size, unit = 0.0, 1.0
    for digit in found[2].replace(",", ""):
        size = size * 10 + int(digit)
    for digit in found[3] or "":
        unit *= 10
        size += int(digit) / unit
    size *= 10.0 ** min(int(found[4] or 0), 308)
    return -size if found[1] else size


def parse_number(x: RValue, na: RValue = ("", "NA")) -> RValue:
    """readr's `parse_number`: the first number in each text, whatever stands around it."""
    absent = {None, *words(na)}
    return doubles([NA if w in absent else first_number(str(w)) for w in lift(x).texts()]).python()


def shortest(x: float) -> str:
    """Return a double as readr writes it: with the fewest digits that give it back."""
    if not math.isfinite(x):
        return "Inf" if x > 0 else "-Inf" if x < 0 else "NA"
    number = Decimal(repr(x)).normalize()
    if 0 < abs(x) < 0.001:
        return f"{number:e}"
    zeros = int(number.as_tuple().exponent)
    return f"{number.scaleb(-zeros):f}e{zeros}" if abs(x) >= 1e15 and zeros > 2 else f"{number:f}"
