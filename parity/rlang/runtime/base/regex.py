"""Regular expressions in R's spelling: matching, replacing and splitting."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import text as one_text
from parity.rlang.runtime.base.text import each_text
from parity.rlang.values.keeping import row_by_row
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import (
    NA,
    Names,
    RValue,
    Unsupported,
    as_list,
    integers,
    logicals,
    strings,
)

_CLASSES = {
    "alpha": "a-zA-ZªµºÀ-ÖØ-öø-˿Ͱ-ԯ",
    "digit": "0-9",
    "alnum": "0-9a-zA-ZªµºÀ-ÖØ-öø-˿Ͱ-ԯ",
    "upper": "A-ZÀ-ÖØ-Þ",
    "lower": "a-zß-öø-ÿ",
    "space": r"\s",
    "blank": r" \t",
    "punct": r"!-/:-@\[-`{-~",
    "xdigit": "0-9A-Fa-f",
    "cntrl": r"\x00-\x1f\x7f",
    "print": r" -~\xa0-\U0010ffff",
    "graph": r"!-~\xa1-\U0010ffff",
}
_CASES: dict[str, Callable[[str], str]] = {"U": str.upper, "L": str.lower, "E": str}
_PARTS = re.compile(r"(\[\^?)(\]?(?:\[:\w+:\]|\\[wdsWDS]|[^]])*)\]|\\.|\$", re.DOTALL)
_PERL_PARTS = re.compile(r"(\[\^?)(\]?(?:\[:\w+:\]|\\.|[^]])*)\]|\\.", re.DOTALL)

#: The key in `attrs` for the lengths of the matches whose starts a Series holds.
_LENGTHS = "match_length"
Span = tuple[float, float]


@lru_cache(256)
def compiled(pattern: str, ignore_case: bool, perl: bool, fixed: bool) -> re.Pattern[str]:
    """Return R's pattern as Python's."""
    if fixed:
        return re.compile(re.escape(pattern))

    def inside(found: re.Match[str]) -> str:
        if found[1]:
            return _CLASSES[found[1]]
        return found[0] if len(found[0]) == 2 else re.escape(found[0])

    def part(found: re.Match[str]) -> str:
        if not found[1]:
            ends = {} if perl else {r"\<": r"\b(?=\w)", r"\>": r"\b(?<=\w)", "$": r"\Z"}
            return ends.get(found[0], found[0])
        escapes = r"\\." if perl else r"\\[wdsWDS]"
        return found[1] + re.sub(rf"\[:(\w+):\]|{escapes}|[][\\&~|]", inside, found[2]) + "]"

    flags = (re.IGNORECASE if ignore_case else 0) | (0 if perl else re.DOTALL)
    spelled = (_PERL_PARTS if perl else _PARTS).sub(part, pattern)
    try:
        return re.compile(re.sub(r"(?<!\\)\(\?<(?=\w)", "(?P<", spelled), flags)
    except re.error as error:
        raise Unsupported(f"this regular expression: {error.msg}") from None


class Pattern:
    """Finds what R finds. Without `perl` that is the longest match, so "Mr|Mrs" takes "Mrs"."""

    def __init__(
        self, pattern: str, ignore_case: bool = False, perl: bool = False, fixed: bool = False
    ) -> None:
        self._regex = compiled(pattern, ignore_case, perl, fixed)
        self.perl, self.fixed = perl, fixed
        is_lazy = re.search(r"(?<!\\)[*+?}(]\?", pattern)
        self._loses_its_place = not (perl or fixed) and bool(re.search(r"\\[bB<>]", pattern))
        self._has_choices = "|" in pattern and not (perl or fixed or is_lazy)

    def search(self, word: str, start: int = 0) -> re.Match[str] | None:
        found = self._regex.search(word, start)
        while self._has_choices and found and found.end() < len(word):
            further = rf"(?:{self._regex.pattern})(?!.{{{len(word) - found.end()}}})"
            if not (longer := re.compile(further, self._regex.flags).match(word, found.start())):
                break
            found = longer
        return found

    def matches(self, word: str) -> Iterator[re.Match[str]]:
        """Unlike Python, R finds no empty match at the end of another."""
        start, end = 0, -1
        while start <= len(word) and (found := self.search(word, start)):
            if not found[0] and self._loses_its_place:
                raise Unsupported("an empty match at the edge of a word, without perl")
            if found[0] or found.start() != end:
                yield found
            start, end = found.end() + (not found[0]), found.end()


@row_by_row("x")
def grepl(
    pattern: RValue, x: RValue, ignore_case: bool = False, perl: bool = False, fixed: bool = False
) -> RValue:
    """R's `grepl`: whether each text has a match. One that is missing has none."""
    search = compiled(one_text(pattern, "pattern"), ignore_case, perl, fixed).search
    return logicals([word is not None and bool(search(word)) for word in lift(x).texts()]).python()


def grep(
    pattern: RValue,
    x: RValue,
    ignore_case: bool = False,
    perl: bool = False,
    value: bool = False,
    fixed: bool = False,
    *,
    invert: bool = False,
) -> RValue:
    """R's `grep`: the positions, from 1, of the texts that match or, with `value`, those texts."""
    texts = lift(x).to("character")
    hits = lift(grepl(pattern, texts, ignore_case, perl, fixed)).data != invert
    found = np.flatnonzero(hits & ~texts.missing)
    return (texts.take(found) if value else integers(found + 1)).python()


def _substituted(regex: Pattern, replacement: Any, x: Any, most: int | None = None) -> Any:
    [template] = lift(replacement).texts()[:1]

    def filled(found: re.Match[str]) -> str:
        case: Callable[[str], str] = str

        def piece(mark: re.Match[str]) -> str:
            nonlocal case
            if regex.perl and mark[1] in _CASES:
                case = _CASES[mark[1]]
                return ""
            return case(found[int(mark[1])] or "") if mark[1].isdigit() else mark[1]

        return str(template) if regex.fixed else re.sub(r"\\(.)", piece, str(template))

    def one(word: str) -> str | None:
        pieces, end = list[str](), 0
        for found in islice(regex.matches(word), most):
            pieces += [word[end : found.start()], filled(found)]
            end = found.end()
        return None if pieces and template is None else "".join(pieces) + word[end:]

    return each_text(one, x)


@row_by_row("x")
def sub(
    pattern: RValue,
    replacement: RValue,
    x: RValue,
    ignore_case: bool = False,
    perl: bool = False,
    fixed: bool = False,
) -> RValue:
    """R's `sub`: each text with its first match replaced."""
    regex = Pattern(one_text(pattern, "pattern"), ignore_case, perl, fixed)
    return _substituted(regex, replacement, x, 1)


def gsub(
    pattern: RValue,
    replacement: RValue,
    x: RValue,
    ignore_case: bool = False,
    perl: bool = False,
    fixed: bool = False,
) -> RValue:
    """R's `gsub`: each text with all its matches replaced."""
    regex = Pattern(one_text(pattern, "pattern"), ignore_case, perl, fixed)
    return _substituted(regex, replacement, x)


def _pieces(word: str, pattern: Pattern | None) -> list[str]:
    if pattern is None:
        return list(word)
    pieces = []
    while word and (found := pattern.search(word)):
        # An empty match at the start splits one character off.
        pieces.append(word[: found.start()] if found.end() else word[0])
        word = word[max(found.end(), 1) :]
    return [*pieces, word] if word else pieces


def strsplit(x: RValue, split: RValue, fixed: bool = False, perl: bool = False) -> RValue:
    """R's `strsplit`: a list with the pieces of each text. Nothing follows a match at the very end.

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
    pattern: RValue,
    text: RValue,
    ignore_case: bool = False,
    perl: bool = False,
    fixed: bool = False,
) -> pd.Series:
    """R's `regexpr`: where the first match in each text starts, from 1, or -1."""
    regex = Pattern(one_text(pattern, "pattern"), ignore_case, perl, fixed)
    return _places([_spans(regex, word, 1)[0] for word in lift(text).texts()])


def gregexpr(
    pattern: RValue,
    text: RValue,
    ignore_case: bool = False,
    perl: bool = False,
    fixed: bool = False,
) -> RValue:
    """R's `gregexpr`: a list with the starts, from 1, of all matches in each text."""
    regex = Pattern(one_text(pattern, "pattern"), ignore_case, perl, fixed)
    return as_list([_places(_spans(regex, word)) for word in lift(text).texts()], None)


def regexec(
    pattern: RValue,
    text: RValue,
    ignore_case: bool = False,
    perl: bool = False,
    fixed: bool = False,
) -> RValue:
    """R's `regexec`: a list with the starts, from 1, of each text's first match and of
    its groups.
    """
    regex = Pattern(one_text(pattern, "pattern"), ignore_case, perl, fixed)

    def groups(word: str | None) -> list[Span]:
        if word is None or (found := regex.search(word)) is None:
            return _spans(regex, word)
        if None in found.groups():
            raise Unsupported("regexec() with a group that takes no part in the match")
        return [_span(found, group) for group in range(found.re.groups + 1)]

    return as_list([_places(groups(word)) for word in lift(text).texts()], None)


def match_lengths(places: RValue) -> RValue:
    """R's `attr`: the "match.length" of what `regexpr` and its kin return."""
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


def regmatches(x: RValue, m: RValue) -> RValue:
    """R's `regmatches`: the text of the matches that `regexpr`, `gregexpr` or `regexec` found."""
    value, places = lift(x), lift(m)
    words, names = value.texts(), value.names
    if places.type != "list":
        found = _matched(words, m)
        return strings(found.values()).with_names(names and [names[at] for at in found]).python()
    pairs = zip(words, places.data, strict=True)
    parts = [strings(_matched([word] * len(some), some).values()).python() for word, some in pairs]
    return as_list(parts, names)
