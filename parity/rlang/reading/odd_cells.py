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
from parity.rlang.reading.cells import option
from parity.rlang.text.decimals import matches

_MARKER = (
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


def check_text(name: str, cells: Any, numeric: NDArray[np.bool_], lines: NDArray[Any]) -> None:
    """Refuse a text column that is really one of numbers.

    `cells` are its trimmed cells that are not missing, and `numeric` says which are numbers.
    """
    if not matches(pc.unique(cells), "(?s).*[0-9].*").any():
        return
    odd, odd_lines = cells.filter(~numeric), lines[~numeric]
    as_text = f"If the column is text, pass {option('text', name)}"
    marker, dressed = matches(odd, _MARKER), matches(odd, _DRESSED)
    others = ~marker & ~dressed
    if dressed.any() and others.sum() <= _RARE * len(cells):
        at = int(dressed.argmax())
        dress = next(name for name, form in _DRESSES.items() if matches(odd[at : at + 1], form)[0])
        raise DataError(
            f"column {name!r} holds numbers with {dress}, such as {odd[at].as_py()!r} on line "
            f"{odd_lines[at]:,}. Save them as plain numbers. {as_text}"
        )
    # "Nan" is a name, and no evidence of numbers.
    numerals = cells.filter(numeric)
    numerals = numerals.filter(~matches(numerals, r"\pL+"))
    words = pc.unique(odd)
    if len(numerals):
        few = len(words) <= _FEW_WORDS
        if (
            others.sum() <= _RARE * len(cells)
            or (others.sum() == 1 and len(numerals) > 3)
            or (few and len(pc.unique(numerals)) >= _MANY_NUMBERS)
        ):
            raise DataError(
                f"column {name!r} holds numbers, but line {odd_lines[0]:,} has "
                f"{odd[0].as_py()[:40]!r}. Correct it, or if it means missing, pass "
                f"{option('na', [word[:40] for word in words[:5].to_pylist()])}. {as_text}"
            )
        if few and numeric.mean() >= 0.5:
            _warn(f"column {name!r} is read as text because of {odd[0].as_py()[:40]!r}", name)
    if len(words) >= _MANY_NUMBERS and matches(words, f"{_WITH_UNIT}|{_MARKER}").all():
        units = pc.unique(pc.replace_substring_regex(words, r"^[^\pL]*", ""))
        if len(units) <= _FEW_WORDS:
            _warn(f"column {name!r} is read as text: {words[0].as_py()!r} is not a number", name)


def check_spelling(name: str, cells: Any) -> None:
    """Warn of levels that differ only in case, spaces or a last period, and so stay apart."""
    levels = pc.unique(cells).drop_null()
    if len(levels) > _MOST_LEVELS:
        return
    seen: dict[str, str] = {}
    for level in levels.to_pylist():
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
