"""R's rules for names, and the column of a table that a name refers to."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

RESERVED = frozenset(
    {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
    | {"TRUE", "FALSE", "NULL", "Inf", "NaN"}
    | {"NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_"}
)
#: The characters that R writes with a backslash and a letter.
ESCAPES = dict(zip("\a\b\f\n\r\t\v", "abfnrtv", strict=True))

_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9._]*")
_VOWEL_SIGNS = ("VOWEL SIGN", "CHARACTER SARA", "SIGN ANUSVARA", "SIGN VISARGA", "CANDRABINDU")


def is_letter(character: str) -> bool:
    """Say whether R takes the character for a letter, as it does the digits of other scripts."""
    if character.isascii():
        return character.isalpha()
    category = unicodedata.category(character)
    if category[0] == "M":
        return any(sign in unicodedata.name(character) for sign in _VOWEL_SIGNS)
    return category[0] == "L" or category in ("Nd", "Nl")


def in_name(character: str) -> bool:
    """Say whether the character may follow the first one of a name without backticks."""
    return character in "0123456789._" or is_letter(character)


def make_name(name: str) -> str:
    """Return the name as R's ``make.names`` mends it.

    Examples
    --------
    >>> make_name("sepal length (cm)"), make_name("2020"), make_name("if")
    ('sepal.length..cm.', 'X2020', 'if.')
    """
    if not _PLAIN.fullmatch(name):
        if not (is_letter(name[:1]) or re.match(r"\.(?![0-9])", name)):
            name = "X" + name
        name = "".join(character if in_name(character) else "." for character in name)
    return name + "." if name in RESERVED else name


def make_names(names: Iterable[str], unique: bool = False) -> list[str]:
    """Return R's ``make.names``. R's ``read.csv`` mends a header with ``unique=True``.

    Examples
    --------
    >>> make_names(["a b", "a.b", "", "x", "x"], unique=True)
    ['a.b.1', 'a.b', 'X', 'x', 'x.1']
    """
    given = list(names)
    mended = [make_name(name) for name in given]
    if not unique:
        return mended
    # A name that needed no mending has the first claim to its spelling.
    order = sorted(range(len(given)), key=lambda at: given[at] != mended[at])
    placed = dict(zip(order, made_unique([mended[at] for at in order]), strict=True))
    return [placed[at] for at in range(len(given))]


def quote_name(name: str) -> str:
    """Return a name as it is written in a formula: in backticks where R needs them.

    Examples
    --------
    >>> quote_name("Sepal.Length"), quote_name("sepal length")
    ('Sepal.Length', '`sepal length`')
    """
    return name if make_name(name) == name else quoted(name, "`")


def quoted(text: str, mark: str = '"') -> str:
    """Return text between quotation marks, with R's escapes."""
    return mark + "".join(_escaped(character, mark) for character in text) + mark


def _escaped(character: str, mark: str) -> str:
    if character in (mark, "\\") or character in ESCAPES:
        return "\\" + ESCAPES.get(character, character)
    if unicodedata.category(character) not in ("Cc", "Cs", "Cn", "Zl", "Zp"):
        return character
    code = ord(character)
    if code < 128:
        return f"\\{code:03o}"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{{{code:06x}}}"


class ColumnNames:
    """Finds a table's columns by their own names, or else by R's mended ones.

    Examples
    --------
    >>> names = ColumnNames(["a b", 7, "x", "x"])
    >>> names.find("a b"), names.find("a.b"), names.find("X7"), names.find("x"), names.find("y")
    ([0], [0], [1], [2, 3], [])
    """

    def __init__(self, labels: Iterable[Hashable]) -> None:
        self.labels = list(labels)
        self.own = [str(label) for label in self.labels]
        self._by_own = _positions(self.own)

    @cached_property
    def mended(self) -> list[str]:
        return make_names(self.own, unique=True)

    @cached_property
    def _by_mended(self) -> dict[str, list[int]]:
        return _positions(self.mended)

    def find(self, name: str) -> list[int]:
        """Return the positions of the columns that answer to `name`."""
        if name in self._by_own:
            return self._by_own[name]
        # The last case is a table that went through R, which mended its names on the way.
        return self._by_mended.get(name) or self._by_own.get(make_name(name), [])


def _positions(names: list[str]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        positions.setdefault(name, []).append(position)
    return positions


def made_unique(names: Sequence[str], sep: str = ".") -> list[str]:
    """R's ``make.unique``."""
    taken, counts, result = set(names), dict[str, int](), []
    for name in names:
        new = name
        while name in counts and new in taken:
            counts[name] += 1
            new = f"{name}{sep}{counts[name]}"
        counts.setdefault(name, 0)
        taken.add(new)
        result.append(new)
    return result
