"""Recognise a column of numbers that a few odd cells would turn into text.

R makes such a column a factor without a word, and the tree is then nonsense.
"""

import unicodedata
import warnings
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from parity.base.errors import DataError, ParityWarning
from parity.rlang.reading.entries import Entries
from parity.rlang.reading.options import option
from parity.rlang.reading.type_convert import all_match
from parity.rlang.text.decimals import matches

MARKER = (
    r"[^\pL\pN]+|#.*[!?]|(?i:#?n[./]?[ad]\.?|<na>|\(?(?:null|none|nil|blank|empty)\)?|missing"
    r"|unknown|unk|undefined|not (?:available|applicable|known|recorded)|no data|tbd|\\n)"
)
_SIGN = r"[-+\x{2212}\x{2013}]"
_SPACE = r"[ \x{a0}\x{202f}\x{2009}]"
_GROUPED = (
    "|".join(
        rf"[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{2}})*(?:{mark}[0-9]{{3}})+(?:{point}[0-9]+)?"
        for mark, point in ((",", r"\."), (rf"(?:['\x{{2019}}]|{_SPACE})", "[.,]"))
    )
    + r"|[1-9][0-9]{0,2}(?:\.[0-9]{3})+(?:,[0-9]+)?"
)
_FIGURE = rf"(?:{_GROUPED}|[0-9]*[.,]?[0-9]+)"
_CURRENCY = rf"{_SPACE}*(?:[A-Z]{{0,2}}\p{{Sc}}|USD|EUR|GBP|CHF|JPY){_SPACE}*"
#: Numbers as they are displayed and not as they are stored.
_DRESSES = {
    "percent signs": rf"{_SIGN}?{_FIGURE}{_SPACE}?%",
    "currency signs": rf"[-(]?(?:{_CURRENCY}[-(]?{_FIGURE}|{_FIGURE}{_CURRENCY})\)?",
    "thousands separators": rf"{_SIGN}?(?:{_GROUPED})",
    "another decimal mark than the rest of the file": r"[-+]?[0-9]*[.,][0-9]+(?:[eE][-+]?[0-9]+)?",
    "a minus sign other than a leading -": rf"{_SIGN}{_FIGURE}|\({_FIGURE}\)|{_FIGURE}-",
    "a spreadsheet's marks for text": rf"'-?{_FIGURE}|=?\"-?{_FIGURE}\"",
}
_DRESSED = "|".join(_DRESSES.values())
_WITH_UNIT = rf"-?{_FIGURE}{_SPACE}?(?:[\pL\x{{b0}}][\pL/\x{{b2}}\x{{b3}}]{{0,7}})"
_RARE = 0.05
_FEW_WORDS = 3
_MANY_NUMBERS = 8
# A column with more levels holds names or free text, where near-duplicates are no mistake.
_MOST_LEVELS = 200


def check_text(column: Entries, numeric: NDArray[np.bool_]) -> None:
    """Refuse a text column that is really one of numbers. `numeric` says which cells are."""
    name, cells, counts = column.name, column.cells, column.counts
    dressed = matches(cells, _DRESSED) & ~numeric
    others = counts[~numeric & ~dressed & ~matches(cells, MARKER)].sum()
    rare = others <= _RARE * counts.sum()
    if dressed.any() and rare:
        at = int(dressed.argmax())
        cell = cells[at : at + 1]
        dress = next(name for name, form in _DRESSES.items() if matches(cell, form)[0])
        way = "Save them as plain numbers"
        if matches(cell, "[-+]?[0-9]*,[0-9]+(?:[eE].*)?")[0]:
            way += f", or if the comma is the file's decimal mark, pass {option('decimal', ',')}"
        raise DataError(
            f"column {name!r} holds numbers with {dress}, such as {column.shown(at)} on "
            f"{column.line(at)}. {way}. {_as_text(name)}"
        )
    # "Nan" is a name, and no evidence of numbers.
    numerals = numeric & ~matches(cells, r"\pL+")
    words = pc.unique(cells.filter(~numeric))
    if numerals.any():
        few = len(words) <= _FEW_WORDS
        single = others == 1 and counts[numerals].sum() > 3
        if rare or single or (few and numerals.sum() >= _MANY_NUMBERS):
            raise stray_error(column, "numbers", ~numeric)
        if few and counts[numeric].sum() >= counts.sum() / 2:
            word = column.shown(int(numeric.argmin()))
            _warn(f"column {name!r} is read as text because of {word}", name)
    if len(words) >= _MANY_NUMBERS and all_match(words, f"{_WITH_UNIT}|{MARKER}"):
        units = pc.unique(pc.replace_substring_regex(words, r"^[^\pL]*", ""))
        if len(units) <= _FEW_WORDS:
            _warn(f"column {name!r} is read as text: {words[0].as_py()!r} is not a number", name)


def are_strays(column: Entries, odd: NDArray[np.bool_]) -> bool:
    """Tell whether these cells are too few, or too like missing marks, to make a column text."""
    counts = column.counts
    others = counts[odd & ~matches(column.cells, MARKER)].sum()
    return bool(
        others <= _RARE * counts.sum()
        or (others == 1 and counts[~odd].sum() > 3)
        or (odd.sum() <= _FEW_WORDS and (~odd).sum() >= _MANY_NUMBERS)
    )


def stray_error(column: Entries, holds: str, odd: NDArray[np.bool_]) -> DataError:
    at = int(odd.argmax())
    words = [word[:40] for word in pc.unique(column.cells.filter(odd))[:5].to_pylist()]
    return DataError(
        f"column {column.name!r} holds {holds}, but {column.line(at)} has {column.shown(at)}. "
        f"Correct it, or if it means missing, pass {option('na', words)}. {_as_text(column.name)}"
    )


def _as_text(name: str) -> str:
    return f"If the column is text, pass {option('text', name)}"


def check_spelling(name: str, levels: Any) -> None:
    """Warn of levels that differ only in case, spaces or a last period, and so stay apart."""
    if len(levels) > _MOST_LEVELS:
        return
    seen: dict[str, str] = {}
    for level in levels.to_pylist():
        if level == "NA":
            continue
        if level.strip() == "NA":
            return _warn(f"in column {name!r}, {level!r} is a level and is not missing", name)
        plain = unicodedata.normalize("NFKC", level).casefold().strip()
        if (first := seen.setdefault(plain.removesuffix(".") or plain, level)) != level:
            return _warn(f"column {name!r} has {first!r} and {level!r} as two levels", name)


def _warn(message: str, name: str) -> None:
    warnings.warn(
        f"{message}; {option('text', name)} keeps it so without this warning",
        ParityWarning,
        stacklevel=2,
    )
