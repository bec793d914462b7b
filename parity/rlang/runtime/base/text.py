"""Putting text together, and taking it apart."""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import choice, count, text, words
from parity.rlang.text import abbreviate as shortening
from parity.rlang.text.padding import width as text_width
from parity.rlang.values.frames import cellwise
from parity.rlang.values.keeping import row_by_row
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Vec, integers, logicals, strings


def paste(*parts: RValue, sep: str = " ", collapse: str | None = None) -> RValue:
    """R's `paste`: the parts joined by `sep`: one text if all are single or with `collapse`, else
    an array.

    Examples
    --------
    >>> paste("x", [1, 2], sep="", collapse=" + ")
    'x1 + x2'
    """
    columns = [words(part) for part in parts]
    size, glue = max(map(len, columns), default=0), text(sep, "sep")
    texts = [glue.join(c[at % len(c)] if c else "" for c in columns) for at in range(size)]
    if collapse is not None:
        return text(collapse, "collapse").join(texts)
    return texts[0] if size == 1 else np.array(texts, object)


def paste0(*parts: RValue, collapse: str | None = None) -> RValue:
    """R's `paste0`: `paste` with nothing between the parts."""
    return paste(*parts, sep="", collapse=collapse)


def each_text(function: Callable[[str], str | None], x: Any) -> Any:
    """Apply a function to each text that is not missing, and keep names and shape."""
    value = lift(x)
    value = value.bare() if value.type in ("factor", "list") and value.named else value
    changed = strings(None if word is None else function(word) for word in value.texts())
    return changed.shaped_like(value).python()


def tolower(x: RValue) -> RValue:
    """R's `tolower`: each text in lower case."""
    return each_text(str.lower, x)


def toupper(x: RValue) -> RValue:
    """R's `toupper`: each text in upper case."""
    # R changes one character into one, so that a sharp s stays.
    return each_text(lambda word: "".join(c if len(c.upper()) > 1 else c.upper() for c in word), x)


def trimws(x: RValue, which: str = "both") -> RValue:
    """R's `trimws`: each text without white space at both ends, or at the left or the right."""
    strip = {"b": str.strip, "l": str.lstrip, "r": str.rstrip}[which[0]]
    return each_text(lambda word: strip(word, " \t\r\n"), x)


def nchar(x: RValue, type: str = "chars") -> RValue:
    """R's `nchar`: the length of each text, in characters, bytes or width."""
    size = {"chars": len, "bytes": lambda word: len(word.encode()), "width": text_width}[
        choice(type, "chars", "bytes", "width")
    ]

    def lengths(value: Vec) -> Vec:
        absent = 2 if type[0] == "w" else np.nan
        return integers([absent if word is None else size(word) for word in value.texts()])

    return cellwise(lengths, x)


def substr(x: RValue, start: RValue, stop: RValue) -> RValue:
    """R's `substr`: the characters of each text from `start` to `stop`, both inclusive and
    from 1.
    """
    value = lift(x)
    first, last = (lift(end).recycled(len(value)).to("integer").data for end in (start, stop))
    parts = [
        None if word is None or a != a or b != b else word[max(int(a), 1) - 1 : max(int(b), 0)]
        for word, a, b in zip(value.texts(), first, last, strict=True)
    ]
    return strings(parts).shaped_like(value).python()


def substring(text: RValue, first: RValue, last: RValue = 1_000_000) -> RValue:
    """R's `substring`: like `substr`, but it repeats the text for longer positions.

    Examples
    --------
    >>> substring("abc", [1, 2]).tolist()
    ['abc', 'bc']
    """
    value = lift(text)
    value = value if value.type == "character" else value.unnamed()
    size = max(len(value), len(lift(first)), len(lift(last))) if len(value) else 0
    return substr(value.recycled(size), first, last)


def set_substr(x: RValue, start: RValue, stop: RValue = 1_000_000, *, value: RValue) -> RValue:
    """R's `substr<-` and `substring<-`: each text overwritten from `start`, from 1.

    It keeps its length.
    """
    old = lift(x)
    firsts, lasts = (lift(end).recycled(len(old)).to("integer").data for end in (start, stop))
    news = lift(value).recycled(len(old)).texts()

    def changed(word: str | None, first: float, last: float, new: str | None) -> str | None:
        if word is None or new is None or math.isnan(first + last):
            return None
        at = max(int(first), 1) - 1
        part = new[: max(min(int(last), len(word)) - at, 0)]
        return word[:at] + part + word[at + len(part) :]

    return strings(map(changed, old.texts(), firsts, lasts, news)).shaped_like(old).python()


def _at_an_end(test: Any, x: Any, part: Any) -> Any:
    def compute(texts: Vec, parts: Vec) -> Vec:
        found = list(map(test, words(texts), words(parts)))
        return logicals(found, texts.missing | parts.missing)

    return cellwise(compute, lift(x).unnamed(), lift(part).bare())


@row_by_row("x")
def starts_with_text(x: RValue, prefix: RValue) -> RValue:
    """R's `startsWith`: whether each text starts so. `starts_with` is the one that
    chooses columns.
    """
    return _at_an_end(str.startswith, x, prefix)


@row_by_row("x")
def ends_with_text(x: RValue, suffix: RValue) -> RValue:
    """R's `endsWith`: whether each text ends so. `ends_with` is the one that chooses columns."""
    return _at_an_end(str.endswith, x, suffix)


def nzchar(x: RValue) -> RValue:
    """R's `nzchar`: whether each text is other than empty."""
    value = lift(x)
    return logicals([word != "" for word in value.texts()]).shaped_like(value).python()


def _characters(listed: Any) -> str:
    def spelled(found: re.Match[str]) -> str:
        return "".join(map(chr, range(ord(found[1]), ord(found[2]) + 1)))

    return re.sub("(.)-(.)", spelled, text(listed))


def chartr(old: RValue, new: RValue, x: RValue) -> RValue:
    """R's `chartr`: each text with the characters of `old` changed into those of `new`."""
    before, after = _characters(old), _characters(new)
    if len(before) > len(after):
        raise DataError("chartr() has more old characters than new ones")
    table = str.maketrans(before, after[: len(before)])
    return each_text(lambda word: word.translate(table), x)


def strrep(x: RValue, times: RValue) -> RValue:
    """R's `strrep`: each text so many times in a row."""

    def compute(texts: Vec, counts: Vec) -> Vec:
        pairs = zip(texts.texts(), counts.numbers(), strict=True)
        return strings(None if word is None or n != n else word * int(n) for word, n in pairs)

    return cellwise(compute, x, lift(times).bare())


def abbreviate(names_arg: RValue, minlength: RValue = 4) -> RValue:
    """R's `abbreviate`: each text shortened to `minlength`, or to as much more as keeps it
    distinct.
    """
    given = lift(names_arg).texts()
    present = [name for name in given if name is not None]
    short = dict(zip(present, shortening.abbreviate(present, count(minlength)), strict=True))
    return (
        strings(None if name is None else short[name] for name in given).with_names(given).python()
    )
