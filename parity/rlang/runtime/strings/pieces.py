"""Parts of text, and text made from numbers and names."""

import math
import posixpath
import re
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.rlang.runtime.base.text import each_text, paste, substr, with_marks
from parity.rlang.runtime.data.arguments import count, text as one_text, words
from parity.rlang.runtime.data.settings import number_texts
from parity.rlang.runtime.data.tables import cellwise
from parity.rlang.runtime.data.vectors import Unsupported, Vec, lift, logicals, made_unique, strings
from parity.rlang.text import abbreviate as shortening, names as naming

__all__ = [
    "abbreviate", "basename", "chartr", "ends_with_text", "format_c", "make_names", "make_unique",
    "nzchar", "pretty_num", "set_substr", "starts_with_text", "strrep", "substring", "to_string",
]  # fmt: skip


def substring(text: Any, first: Any, last: Any = 1_000_000) -> Any:
    """Return R's ``substring``, which unlike `substr` repeats the text for longer positions.

    Examples
    --------
    >>> substring("abc", [1, 2]).tolist()
    ['abc', 'bc']
    """
    value = lift(text)
    value = value if value.type == "character" else value.unnamed()
    size = max(len(value), len(lift(first)), len(lift(last))) if len(value) else 0
    return substr(value.recycled(size), first, last)


def set_substr(x: Any, start: Any, stop: Any = 1_000_000, *, value: Any) -> Any:
    """``substr(x, start, stop) <- value``, which keeps each text's length."""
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


def starts_with_text(x: Any, prefix: Any) -> Any:
    """R's ``startsWith``."""
    return _at_an_end(str.startswith, x, prefix)


def ends_with_text(x: Any, suffix: Any) -> Any:
    """R's ``endsWith``."""
    return _at_an_end(str.endswith, x, suffix)


def nzchar(x: Any) -> Any:
    value = lift(x)
    return logicals([word != "" for word in value.texts()]).shaped_like(value).python()


def _characters(listed: Any) -> str:
    def spelled(found: re.Match[str]) -> str:
        return "".join(map(chr, range(ord(found[1]), ord(found[2]) + 1)))

    return re.sub("(.)-(.)", spelled, one_text(listed))


def chartr(old: Any, new: Any, x: Any) -> Any:
    before, after = _characters(old), _characters(new)
    if len(before) > len(after):
        raise DataError("chartr() has more old characters than new ones")
    table = str.maketrans(before, after[: len(before)])
    return each_text(lambda word: word.translate(table), x)


def strrep(x: Any, times: Any) -> Any:
    def compute(texts: Vec, counts: Vec) -> Vec:
        pairs = zip(texts.texts(), counts.numbers(), strict=True)
        return strings(None if word is None or n != n else word * int(n) for word, n in pairs)

    return cellwise(compute, x, lift(times).bare())


def to_string(x: Any, *, collapse: str = ", ") -> Any:
    return paste(x, collapse=collapse)


def basename(path: Any) -> Any:
    return each_text(lambda word: posixpath.basename(word.rstrip("/")), lift(path).bare())


def make_names(names: Any, unique: bool = False) -> Any:
    return strings(naming.make_names(words(names), unique)).python()


def make_unique(names: Any, sep: str = ".") -> Any:
    return strings(made_unique(words(names), sep)).python()


def abbreviate(names_arg: Any, minlength: Any = 4) -> Any:
    given = lift(names_arg).texts()
    present = [name for name in given if name is not None]
    short = dict(zip(present, shortening.abbreviate(present, count(minlength)), strict=True))
    return (
        strings(None if name is None else short[name] for name in given).with_names(given).python()
    )


def format_c(
    x: Any,
    width: Any = 0,
    digits: Any = None,
    format: str | None = None,
    flag: str = "",
    *,
    big_mark: str = "",
) -> Any:
    """Return R's ``formatC``: each element on its own, in one of C's formats.

    Examples
    --------
    >>> format_c(3.14159, digits=2, format="f")
    '3.14'
    """
    value, room = lift(x), count(width, "width")
    letter = format or {"character": "s", "integer": "d"}.get(value.type, "g")
    if letter not in tuple("sdfeEgG") or value.type not in ("character", "integer", "double"):
        raise Unsupported(f"formatC() of a {value.type} value in the format {letter!r}")
    if set(flag) - set("0+- #") or (big_mark and "0" in flag):
        raise Unsupported(f"formatC() with the flag {flag!r}")
    flag += "-" if room < 0 else ""
    wanted = 4 if digits is None else count(digits)
    places = "" if letter == "d" or wanted < 0 else f".{wanted}"

    def written(cell: Any, word: str) -> str:
        if value.type != "character" and letter != "s" and np.isfinite(cell):
            number = int(cell) if letter == "d" else cell
            word = f"%{flag}{abs(room) if '0' in flag else ''}{places}{letter}" % number
            word = with_marks(word, big_mark)
        return word.ljust(abs(room)) if "-" in flag else word.rjust(room)

    texts = list(map(written, value.data, words(value)))
    if value.is_number:  # What is not finite gets one width.
        odd = np.flatnonzero(~np.isfinite(value.data))
        widest = max((len(texts[at]) for at in odd), default=0)
        for at in odd:
            texts[at] = texts[at].rjust(widest)
    return strings(texts).shaped_like(value).python()


def pretty_num(x: Any, big_mark: str = "") -> Any:
    value = lift(x)
    if not value.is_number:
        raise Unsupported("prettyNum() of text")
    cells = zip(value.data.tolist(), words(value), strict=True)
    texts = [number_texts([n])[0] if n == n and value.type == "double" else w for n, w in cells]
    return strings(with_marks(word, big_mark) for word in texts).shaped_like(value).python()
