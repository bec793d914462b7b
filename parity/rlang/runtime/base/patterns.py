"""Regular expressions in R's spelling."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from parity.rlang.runtime.base.text import each_text
from parity.rlang.runtime.data.arguments import text
from parity.rlang.runtime.data.vectors import Unsupported, integers, lift, logicals

__all__ = ["grep", "grepl", "gsub", "sub"]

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


def grepl(
    pattern: Any, x: Any, ignore_case: bool = False, perl: bool = False, fixed: bool = False
) -> Any:
    search = compiled(text(pattern, "pattern"), ignore_case, perl, fixed).search
    return logicals([word is not None and bool(search(word)) for word in lift(x).texts()]).python()


def grep(
    pattern: Any,
    x: Any,
    ignore_case: bool = False,
    perl: bool = False,
    value: bool = False,
    fixed: bool = False,
    *,
    invert: bool = False,
) -> Any:
    texts = lift(x).to("character")
    hits = lift(grepl(pattern, texts, ignore_case, perl, fixed)).data != invert
    found = np.flatnonzero(hits & ~texts.missing)
    return (texts.take(found) if value else integers(found + 1)).python()


def _substituted(
    regex: Pattern, replacement: Any, x: Any, perl: bool, fixed: bool, once: bool
) -> Any:
    [template] = lift(replacement).texts()[:1]

    def filled(found: re.Match[str]) -> str:
        case: Callable[[str], str] = str

        def piece(mark: re.Match[str]) -> str:
            nonlocal case
            if perl and mark[1] in _CASES:
                case = _CASES[mark[1]]
                return ""
            return case(found[int(mark[1])] or "") if mark[1].isdigit() else mark[1]

        return str(template) if fixed else re.sub(r"\\(.)", piece, str(template))

    def one(word: str) -> str | None:
        pieces, end = list[str](), 0
        for found in regex.matches(word):
            pieces += [word[end : found.start()], filled(found)]
            end = found.end()
            if once:
                break
        return None if pieces and template is None else "".join(pieces) + word[end:]

    return each_text(one, x)


def sub(
    pattern: Any,
    replacement: Any,
    x: Any,
    ignore_case: bool = False,
    perl: bool = False,
    fixed: bool = False,
) -> Any:
    regex = Pattern(text(pattern, "pattern"), ignore_case, perl, fixed)
    return _substituted(regex, replacement, x, perl, fixed, once=True)


def gsub(
    pattern: Any,
    replacement: Any,
    x: Any,
    ignore_case: bool = False,
    perl: bool = False,
    fixed: bool = False,
) -> Any:
    regex = Pattern(text(pattern, "pattern"), ignore_case, perl, fixed)
    return _substituted(regex, replacement, x, perl, fixed, once=False)
