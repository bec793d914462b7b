"""stringr, whose patterns are ICU's, and in which anything missing gives a missing result."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import choice, count, number, text
from parity.rlang.runtime.base.regex import compiled
from parity.rlang.values.keeping import row_by_row
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import (
    NA,
    Names,
    RValue,
    Unsupported,
    Vec,
    integers,
    list_of,
    logicals,
    matrix_of,
    strings,
)

Regex = re.Pattern[str]
# To ICU, the signs $+<=>^`|~ are no punctuation.
_PUNCTUATION = r"!-#%-*,-/:;?@\[-\]_{}¡§«¶·»¿\u2010-\u2027\u2030-\u2043"
_SETS = re.compile(r"\\.|\[(?:\[:\w+:\]|\\.|[^]])*\]", re.DOTALL)


@dataclass(frozen=True)
class Pattern:
    texts: Any
    ignore_case: bool = False
    is_fixed: bool = False


def fixed(pattern: RValue, ignore_case: bool = False) -> Pattern:
    """stringr's `fixed`: a pattern that is matched letter for letter."""
    return Pattern(pattern, ignore_case, is_fixed=True)


def regex(pattern: RValue, ignore_case: bool = False) -> Pattern:
    """stringr's `regex`: a regular expression with its options."""
    return Pattern(pattern, ignore_case)


@lru_cache(256)
def icu(pattern: str, ignore_case: bool = False, posix: bool = False) -> Regex:
    """Return ICU's pattern as Python's. With `posix`, its classes are those of R's own patterns."""

    def one_set(found: re.Match[str]) -> str:
        part = f"[{found[0]}]" if re.fullmatch(r"\[:\w+:\]", found[0]) else found[0]
        if part[0] == "[" and re.search(r"\[|&&|--", re.sub(r"\\.|\[:\w+:\]", "", part[1:])):
            raise Unsupported("a pattern with a set inside a set")
        return part.replace("[:punct:]", _PUNCTUATION)

    try:
        return compiled(pattern if posix else _SETS.sub(one_set, pattern), ignore_case, True, False)
    except re.error as error:
        raise Unsupported(f"the pattern {pattern!r}") from error


def _patterns(pattern: Any) -> list[Regex | None]:
    given = pattern if isinstance(pattern, Pattern) else Pattern(pattern)
    flags = re.IGNORECASE if given.ignore_case else 0

    def one(word: str) -> Regex:
        if not given.is_fixed:
            return icu(word, given.ignore_case)
        return re.compile(re.escape(word), flags | (re.ASCII if word.isascii() else 0))

    return [None if word is None else one(word) for word in lift(given.texts).texts()]


def _texts(string: Any) -> Names:
    if is_frame(string):
        raise Unsupported("a function of text on a whole table")
    return lift(string).texts()


def _numbers(x: Any) -> list[int | None]:
    return [None if n != n else int(n) for n in np.clip(lift(x).numbers(), -(2**31), 2**31)]


def _each(function: Callable[..., Any], *columns: list[Any], absent: Any = None) -> list[Any]:
    """Apply a function to each row of arguments that has nothing missing."""
    size = next((len(column) for column in columns if len(column) != 1), 1)
    if any(len(column) not in (1, size) for column in columns):
        raise DataError("the arguments have different lengths")
    rows = zip(*(c if len(c) == size else c * size for c in columns), strict=True)
    return [absent if None in row else function(*row) for row in rows]


def _like(string: Any, result: Vec) -> Any:
    """Return a result with the names of the text that it came from."""
    given = lift(string)
    return (result.with_names(given.names) if len(given) == len(result) else result).python()


def _changed(function: Callable[..., str | None], string: Any, *others: list[Any]) -> Any:
    return _like(string, strings(_each(function, _texts(string), *others)))


def _tested(test: Callable[[str, Regex], Any], string: Any, pattern: Any, negate: bool) -> Any:
    found = _each(
        lambda s, p: bool(test(s, p)) != negate, _texts(string), _patterns(pattern), absent=NA
    )
    return _like(string, logicals(found))


@row_by_row("string")
def str_detect(string: RValue, pattern: RValue, negate: bool = False) -> RValue:
    """stringr's `str_detect`: whether each text has a match."""
    return _tested(lambda s, p: p.search(s), string, pattern, negate)


@row_by_row("string")
def str_starts(string: RValue, pattern: RValue, negate: bool = False) -> RValue:
    """stringr's `str_starts`: whether each text starts with a match."""
    return _tested(lambda s, p: p.match(s), string, pattern, negate)


@row_by_row("string")
def str_ends(string: RValue, pattern: RValue, negate: bool = False) -> RValue:
    """stringr's `str_ends`: whether each text ends with a match."""
    return _tested(lambda s, p: re.search(f"(?:{p.pattern})$", s, p.flags), string, pattern, negate)


def str_which(string: RValue, pattern: RValue, negate: bool = False) -> RValue:
    """stringr's `str_which`: the positions, from 1, of the texts that have a match."""
    hits = lift(str_detect(string, pattern, negate))
    found = np.flatnonzero(hits.data == 1)
    return integers(found + 1).with_names(hits.take(found).names).python()


def str_subset(string: RValue, pattern: RValue, negate: bool = False) -> RValue:
    """stringr's `str_subset`: the texts that have a match."""
    found = np.flatnonzero(lift(str_detect(string, pattern, negate)).data == 1)
    return lift(string).to("character").take(found).python()


@row_by_row("string")
def str_count(string: RValue, pattern: RValue = "") -> RValue:
    """stringr's `str_count`: the number of matches in each text."""

    def matches(word: str, p: Regex) -> int:
        return len(p.findall(word)) if p.pattern else len(word)

    return _like(string, integers(_each(matches, _texts(string), _patterns(pattern), absent=NA)))


@row_by_row("string")
def str_length(string: RValue) -> RValue:
    """stringr's `str_length`: the number of characters in each text."""
    return _like(string, integers(_each(len, _texts(string), absent=NA)))


def _found(string: Any, pattern: Any) -> list[re.Match[str] | None]:
    return _each(lambda s, p: p.search(s), _texts(string), _patterns(pattern))


@row_by_row("string")
def str_extract(string: RValue, pattern: RValue, group: RValue = 0) -> RValue:
    """stringr's `str_extract`: each text's first match, or a group of it.

    It is missing if there is none.
    """
    return _like(string, strings(m[count(group)] if m else None for m in _found(string, pattern)))


def str_locate(string: RValue, pattern: RValue) -> RValue:
    """stringr's `str_locate`: a matrix with the start and the end, from 1, of each text's first
    match.
    """
    found = _found(string, pattern)
    ends = [*(m.start() + 1 if m else NA for m in found), *(m.end() if m else NA for m in found)]
    return matrix_of(integers(ends), len(found), 2, lift(string).names, ["start", "end"]).python()


def _grid(string: Any, rows: list[Names], width: int, padding: str | None = "") -> Any:
    cells = strings(row[at] if at < len(row) else padding for at in range(width) for row in rows)
    return matrix_of(cells, len(rows), width, lift(string).names, None).python()


def str_match(string: RValue, pattern: RValue) -> RValue:
    """stringr's `str_match`: a matrix with each text's first match, and then its groups."""
    patterns = [p for p in _patterns(pattern) if p]
    if any(p.groupindex for p in patterns):
        raise Unsupported("str_match() with groups that have names")
    rows: list[Names] = [[m[0], *m.groups()] if m else [] for m in _found(string, pattern)]
    return _grid(string, rows, 1 + max((p.groups for p in patterns), default=0), None)


def _several(string: Any, rows: list[Names], simplify: bool, least: int = 0) -> Any:
    if simplify:
        return _grid(string, rows, max(least, *map(len, rows), 0))
    return _like(string, list_of(strings(row).python() for row in rows))


def str_extract_all(string: RValue, pattern: RValue, simplify: bool = False) -> RValue:
    """stringr's `str_extract_all`: a list with all matches in each text or, with `simplify`, a
    matrix.
    """
    rows = _each(
        lambda s, p: [m[0] for m in p.finditer(s)],
        _texts(string),
        _patterns(pattern),
        absent=[None],
    )
    return _several(string, rows, simplify)


def pieces(pattern: Regex, word: str, most: int = 0) -> list[str]:
    """Return the text between the matches. The last of `most` pieces is all the rest."""
    if not pattern.pattern:
        cut = most - 1 if 0 < most < len(word) else len(word)
        return [*word[:cut], word[cut:]] if word[cut:] else list(word)
    result, start = list[str](), 0
    for found in pattern.finditer(word):
        if len(result) + 1 == most:
            break
        result.append(word[start : found.start()])
        start = found.end()
    return [*result, word[start:]]


def str_split(
    string: RValue, pattern: RValue, n: RValue = np.inf, simplify: bool = False
) -> RValue:
    """stringr's `str_split`: a list with up to `n` pieces of each text or, with `simplify`, a
    matrix.
    """
    most = 0 if np.isinf(number(n)) else count(n)
    rows = _each(lambda s, p: pieces(p, s, most), _texts(string), _patterns(pattern), absent=[None])
    return _several(string, rows, simplify, most)


def str_split_fixed(string: RValue, pattern: RValue, n: RValue) -> RValue:
    """stringr's `str_split_fixed`: a matrix with `n` pieces of each text."""
    return str_split(string, pattern, n, simplify=True)


@row_by_row("string")
def str_split_i(string: RValue, pattern: RValue, i: RValue) -> RValue:
    """stringr's `str_split_i`: each text's piece at a position, from 1.

    A negative one counts from the end.
    """

    def piece(word: str, p: Regex) -> str | None:
        found, place = pieces(p, word), count(i)
        return found[place - 1 if place > 0 else place] if abs(place) <= len(found) else None

    return _changed(piece, string, _patterns(pattern))


def _replaced(string: Any, pattern: Any, replacement: Any, most: int) -> Any:
    if callable(replacement):
        raise Unsupported("a replacement that is a function")
    is_fixed = isinstance(pattern, Pattern) and pattern.is_fixed

    def one(word: str, p: Regex, given: Names) -> str | None:
        if (new := given[0]) is None:
            return None if p.search(word) else word

        def filled(found: re.Match[str]) -> str:
            def piece(mark: re.Match[str]) -> str:
                return (found[int(mark[1])] or "") if mark[1].isdigit() else mark[1]

            return new if is_fixed else re.sub(r"\\(.)", piece, new)

        return p.sub(filled, word, most)

    return _changed(one, string, _patterns(pattern), [[new] for new in _texts(replacement)])


@row_by_row("string")
def str_replace(string: RValue, pattern: RValue, replacement: RValue) -> RValue:
    """stringr's `str_replace`: each text with its first match replaced."""
    return _replaced(string, pattern, replacement, 1)


@row_by_row("string")
def str_replace_all(string: RValue, pattern: RValue, replacement: RValue = None) -> RValue:
    """stringr's `str_replace_all`: each text with all its matches replaced.

    Without a replacement, the names of `pattern` are replaced by its values, one by one.
    """
    if replacement is not None:
        return _replaced(string, pattern, replacement, 0)
    if isinstance(pattern, Pattern) or (names := lift(pattern).names) is None:
        raise Unsupported("this str_replace_all() without a replacement")
    for old, new in zip(names, _texts(pattern), strict=True):
        string = _replaced(string, old, strings([new]), 0)
    return string


@row_by_row("string")
def str_remove(string: RValue, pattern: RValue) -> RValue:
    """stringr's `str_remove`: each text without its first match."""
    return str_replace(string, pattern, "")


@row_by_row("string")
def str_remove_all(string: RValue, pattern: RValue) -> RValue:
    """stringr's `str_remove_all`: each text without any of its matches."""
    return str_replace_all(string, pattern, "")


@row_by_row("string")
def str_replace_na(string: RValue, replacement: RValue = "NA") -> RValue:
    """stringr's `str_replace_na`: the texts, with a word in the place of each missing one."""
    return _like(string, strings(text(replacement) if s is None else s for s in _texts(string)))


@row_by_row("string")
def str_sub(string: RValue, start: RValue = 1, end: RValue = -1) -> RValue:
    """stringr's `str_sub`: the characters from `start` to `end`, from 1.

    A negative one counts from the end.
    """

    def part(word: str, first: int, last: int) -> str:
        first, last = (place + len(word) + 1 if place < 0 else place for place in (first, last))
        return word[max(first, 1) - 1 : max(last, 0)]

    if len((places := lift(start)).dim) == 2 and places.dim[1] == 2:
        start, end = places.grid().T
    return _changed(part, string, _numbers(start), _numbers(end))


@row_by_row("string")
def word(string: RValue, start: RValue = 1, end: RValue = None, sep: RValue = None) -> RValue:
    """stringr's `word`: the words from `start` to `end`, from 1.

    A negative one counts from the end.
    """

    def part(whole: str, first: int, last: int, p: Regex) -> str | None:
        gaps = [found.span() for found in p.finditer(whole)]
        starts, stops = [0, *(b for _, b in gaps)], [*(a for a, _ in gaps), len(whole)]
        first, last = (place + len(starts) + 1 if place < 0 else place for place in (first, last))
        if first > len(starts) or not 0 < last <= len(starts):
            return None
        return whole[starts[max(first, 1) - 1] : stops[last - 1]]

    ends = _numbers(start if end is None else end)
    return _changed(part, string, _numbers(start), ends, _patterns(" " if sep is None else sep))


@row_by_row("string")
def str_trim(string: RValue, side: str = "both") -> RValue:
    """stringr's `str_trim`: each text without white space at both ends, or at the left or the
    right.
    """
    strip = {"both": str.strip, "left": str.lstrip, "right": str.rstrip}
    return _changed(strip[choice(side, *strip)], string)


@row_by_row("string")
def str_squish(string: RValue) -> RValue:
    """stringr's `str_squish`: each text with single spaces between its words, and none at
    its ends.
    """
    return _changed(lambda whole: " ".join(whole.split()), string)


@row_by_row("string")
def str_to_lower(string: RValue) -> RValue:
    """stringr's `str_to_lower`: each text in lower case."""
    return _changed(str.lower, string)


@row_by_row("string")
def str_to_upper(string: RValue) -> RValue:
    """stringr's `str_to_upper`: each text in upper case."""
    return _changed(str.upper, string)


@row_by_row("string")
def str_to_title(string: RValue) -> RValue:
    """stringr's `str_to_title`: each text with a capital at the start of each word, and
    no others.
    """
    words = re.compile(r"\w+(?:(?<=[^\W\d_])['\u2019.](?=[^\W\d_])\w+)*")
    return _changed(lambda whole: words.sub(lambda found: found[0].capitalize(), whole), string)


@row_by_row("string")
def str_pad(string: RValue, width: RValue, side: str = "left", pad: RValue = " ") -> RValue:
    """stringr's `str_pad`: each text filled up to a width, by default on the left."""
    share = {"left": 1, "right": 0, "both": 0.5}[choice(side, "left", "right", "both")]

    def padded(whole: str, size: int, sign: str) -> str:
        if max(whole, default=" ") >= "\u0300":
            raise Unsupported("padding text whose letters may have other widths")
        room = max(size - len(whole), 0)
        return (sign * int(room * share) + whole).ljust(size, sign)

    return _changed(padded, string, _numbers(width), _texts(pad))


@row_by_row("string")
def str_dup(string: RValue, times: RValue) -> RValue:
    """stringr's `str_dup`: each text so many times in a row."""
    return _changed(str.__mul__, string, _numbers(times))


def _collapsed(texts: Iterable[str | None], glue: str) -> Any:
    parts = list(texts)
    return strings([None if None in parts else glue.join(map(str, parts))]).python()


@row_by_row("parts")
def str_c(*parts: RValue, sep: RValue = "", collapse: RValue = None) -> RValue:
    """stringr's `str_c`: the parts joined by `sep`. The result is missing where a part is."""
    columns = [_texts(part) for part in parts if part is not None]
    texts = _each(lambda *row: text(sep).join(row), *columns)
    return strings(texts).python() if collapse is None else _collapsed(texts, text(collapse))


def str_flatten(string: RValue, collapse: RValue = "") -> RValue:
    """stringr's `str_flatten`: all texts joined into one."""
    return _collapsed(_texts(string), text(collapse))


def glue(*parts: RValue) -> RValue:
    """stringr's `str_glue`, and glue's `glue`: the pieces of a template in a row.

    Unlike in `str_c`, a missing one is "NA".
    """
    return str_c(*map(str_replace_na, parts))
