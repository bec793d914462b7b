"""Splitting text at a pattern, and finding where a pattern occurs."""

import re
from itertools import islice
from typing import Any

import pandas as pd

from parity.base.errors import DataError
from parity.rlang.runtime.base.patterns import Pattern
from parity.rlang.runtime.data.arguments import text as one_text
from parity.rlang.runtime.data.vectors import (
    NA,
    Names,
    Unsupported,
    as_list,
    integers,
    lift,
    strings,
)

__all__ = ["gregexpr", "match_lengths", "regexec", "regexpr", "regmatches", "strsplit"]

#: The key in `attrs` for the lengths of the matches whose starts a Series holds.
_LENGTHS = "match_length"
Span = tuple[float, float]


def _pieces(word: str, pattern: Pattern | None) -> list[str]:
    if pattern is None:
        return list(word)
    pieces = []
    while word and (found := pattern.search(word)):
        # An empty match at the start splits one character off.
        pieces.append(word[: found.start()] if found.end() else word[0])
        word = word[max(found.end(), 1) :]
    return [*pieces, word] if word else pieces


def strsplit(x: Any, split: Any, fixed: bool = False, perl: bool = False) -> Any:
    """Return a list with the pieces of each text. Nothing follows a match at the very end.

    Examples
    --------
    >>> strsplit("Doe, Mr. John", "[,.]")[0].tolist()
    ['Doe', ' Mr', ' John']
    """
    value, marks = lift(x), lift(split).texts() or [""]
    if value.type != "character" and not value.missing.all():
        raise DataError(f"strsplit() needs text, and was given a {value.type} value")
    patterns = [Pattern(mark, perl=perl, fixed=fixed) if mark else None for mark in marks]
    parts = []
    for at, word in enumerate(value.texts()):
        is_whole = word is None or marks[at % len(marks)] is None
        pieces: Any = [word] if is_whole else _pieces(str(word), patterns[at % len(marks)])
        parts.append(strings(pieces).python())
    return as_list(parts, value.names)


def _places(spans: list[Span]) -> pd.Series:
    result = integers([start for start, _ in spans]).series()
    result.attrs[_LENGTHS] = tuple(length for _, length in spans)
    return result


def _span(found: re.Match[str], group: int = 0) -> Span:
    return found.start(group) + 1, len(found[group] or "")


def _spans(pattern: Pattern, word: str | None, most: int | None = None) -> list[Span]:
    if word is None:
        return [(NA, NA)]
    spans = [_span(found) for found in islice(pattern.matches(word), most)]
    if most is None and not all(length for _, length in spans):
        raise Unsupported("gregexpr() with an empty match")
    return spans or [(-1, -1)]


def regexpr(
    pattern: Any, text: Any, ignore_case: bool = False, perl: bool = False, fixed: bool = False
) -> pd.Series:
    """Return where the first match in each text starts, from 1, or -1."""
    regex = Pattern(one_text(pattern, "pattern"), ignore_case, perl, fixed)
    return _places([_spans(regex, word, 1)[0] for word in lift(text).texts()])


def gregexpr(
    pattern: Any, text: Any, ignore_case: bool = False, perl: bool = False, fixed: bool = False
) -> Any:
    """Return a list with the starts of all matches in each text."""
    regex = Pattern(one_text(pattern, "pattern"), ignore_case, perl, fixed)
    return as_list([_places(_spans(regex, word)) for word in lift(text).texts()], None)


def regexec(
    pattern: Any, text: Any, ignore_case: bool = False, perl: bool = False, fixed: bool = False
) -> Any:
    """Return a list with the starts of each text's first match, and of its groups."""
    regex = Pattern(one_text(pattern, "pattern"), ignore_case, perl, fixed)

    def groups(word: str | None) -> list[Span]:
        if word is None or (found := regex.search(word)) is None:
            return _spans(regex, word)
        if None in found.groups():
            raise Unsupported("regexec() with a group that takes no part in the match")
        return [_span(found, group) for group in range(found.re.groups + 1)]

    return as_list([_places(groups(word)) for word in lift(text).texts()], None)


def match_lengths(places: Any) -> Any:
    """``attr(places, "match.length")``"""
    if _LENGTHS not in getattr(places, "attrs", ()) or len(places) != len(places.attrs[_LENGTHS]):
        raise Unsupported("positions of matches without their lengths")
    return integers(places.attrs[_LENGTHS]).python()


def _matched(words: Names, places: Any) -> dict[int, str]:
    """Return the text of each match, by its position among the places."""
    spans = zip(words, lift(places).data, lift(match_lengths(places)).data, strict=True)
    return {
        at: str(word)[int(start) - 1 : int(start + length) - 1]
        for at, (word, start, length) in enumerate(spans)
        if start > 0
    }


def regmatches(x: Any, m: Any) -> Any:
    """Return the text of the matches that `regexpr`, `gregexpr` or `regexec` found."""
    value, places = lift(x), lift(m)
    words, names = value.texts(), value.names
    if places.type != "list":
        found = _matched(words, m)
        return strings(found.values()).with_names(names and [names[at] for at in found]).python()
    pairs = zip(words, places.data, strict=True)
    parts = [strings(_matched([word] * len(some), some).values()).python() for word, some in pairs]
    return as_list(parts, names)
