"""The options for reading a table, and the kinds of file to which they apply."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError, DataError

Kind = Literal["text", "sheet", "parquet", "r"]

PARQUET = (".parquet", ".pq")
_KINDS: dict[Kind, tuple[str, ...]] = {
    "sheet": (".xlsx", ".xlsm"),
    "parquet": PARQUET,
    "r": (".rds", ".rdata", ".rda"),
}
_FOREIGN = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".sav", ".dta", ".sas7bdat", ".feather")
_ARCHIVES = (".zip", ".gz", ".bz2", ".xz", ".zst")
_NOT_FOR: dict[Kind, tuple[str, ...]] = {
    "text": ("sheet",),
    "sheet": ("encoding",),
    "parquet": ("skip", "sheet", "text", "decimal", "dates", "encoding"),
    "r": ("skip", "sheet", "text", "decimal", "dates"),
}


@dataclass(frozen=True)
class Options:
    """The arguments of `read_table`, checked."""

    skip: int
    na: list[str]
    encoding: str | None
    sheet: str | int | None
    text: list[str]
    decimal: str | None
    dates: list[str]


def checked_options(
    skip: int = 0,
    na: object = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    text: object = None,
    decimal: str | None = None,
    dates: object = None,
) -> Options:
    if isinstance(skip, bool) or not hasattr(skip, "__index__") or not 0 <= skip < 2**31:
        raise ControlError(f"skip must be a number of lines, not {skip!r}")
    if decimal not in (None, ".", ","):
        raise ControlError(f"decimal must be '.' or ',', not {decimal!r}")
    forms = listed(dates)
    for form in forms:
        if not _is_date_format(form):
            raise ControlError(f"dates must be a format such as '%d/%m/%Y', not {form!r}")
    named = str(encoding) if encoding else None
    return Options(int(skip), listed(na), named, sheet, listed(text), decimal, forms)


def _is_date_format(form: str) -> bool:
    try:
        pd.to_datetime(["1"], format=form, errors="coerce")
    except (ValueError, re.error):
        return False
    return re.search("%[YyHI]", form) is not None


def listed(given: object) -> list[str]:
    if given is None:
        return []
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return [str(item) for item in (given if several else [given])]  # type: ignore[attr-defined]


def option(name: str, value: object) -> str:
    """Spell an option for Python and for the command line."""
    flags = []
    for word in map(str, value if isinstance(value, list) else [value]):
        plain = re.fullmatch(r"\w[\w./-]*", word)
        flags.append(f"--{name} {word if plain else repr(word)}")
    return f"{name}={value!r} ({' '.join(flags)})"


@contextmanager
def reading(path: PathLike, options: Options) -> Iterator[tuple[Path, Kind]]:
    """Yield the file and its kind, and put its name before any error in reading it."""
    if not isinstance(path, str | os.PathLike):
        raise ControlError(f"path must be a file's name, not {type(path).__name__}")
    try:
        file = Path(os.path.expanduser(path))
        kind = _kind(file)
        for name in _NOT_FOR[kind]:
            if getattr(options, name) or (name == "sheet" and options.sheet is not None):
                raise DataError(f"{name}= (--{name}) does not apply to this kind of file")
        yield file, kind
    except DataError as error:
        raise DataError(f"cannot read {str(path)!r}: {error}") from None
    except OSError as error:
        raise DataError(f"cannot read {str(path)!r}: {error.strerror or error}") from None


def _kind(file: Path) -> Kind:
    suffix = file.suffix.lower()
    if "\0" in str(file):
        raise DataError("a file's name cannot hold a NUL character")
    if file.parts and file.parts[0].lower() in ("http:", "https:", "ftp:"):
        raise DataError("it is an address, and nothing is downloaded. Save the file first")
    if suffix in _FOREIGN:
        raise DataError(f"{suffix} files are not read. Save it as .csv or .xlsx")
    if suffix in _ARCHIVES:
        raise DataError("it is compressed. Unpack it first")
    if file.is_dir():
        return "parquet"
    return next((kind for kind, suffixes in _KINDS.items() if suffix in suffixes), "text")
