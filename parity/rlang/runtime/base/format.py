"""Numbers and other values as text."""

import re
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import choice, count, text, words
from parity.rlang.runtime.base.text import paste
from parity.rlang.text.padding import pad, width as text_width
from parity.rlang.values.keeping import row_by_row
from parity.rlang.values.lifting import lift
from parity.rlang.values.number_options import number_text, number_texts
from parity.rlang.values.vectors import RValue, Unsupported, Vec, strings

_CONVERSION = re.compile(r"%(?:(\d+)\$)?([-+ #0]*)(\d*)(\.\d*)?([a-zA-Z%])")


def with_marks(number: str, big_mark: str) -> str:
    """Return a number's text with a mark between its thousands."""
    return re.sub(
        r"\d+", lambda m: re.sub(r"\B(?=(\d{3})+$)", lambda _: big_mark, m[0]), number, count=1
    )


def _written_dates(x: Vec, format: str) -> Vec:
    if set(re.findall("%(.?)", format)) - set("YymdjbBaAUWwuF%"):
        raise Unsupported(f"the format {format!r} of a date")
    days = x.series().dt.strftime(format.replace("%F", "%Y-%m-%d"))
    return strings(None if absent else day for day, absent in zip(days, x.missing, strict=True))


def format_(
    x: RValue,
    digits: RValue = None,
    nsmall: RValue = 0,
    *,
    trim: bool = False,
    width: RValue = 0,
    scientific: bool | None = None,
    big_mark: str = "",
    justify: str = "left",
    format: str = "%F",
) -> RValue:
    """R's `format`: values as text, in one notation and one width for all elements.

    Examples
    --------
    >>> format_(0.5, nsmall=2)
    '0.50'
    """
    value = lift(x)
    if value.type == "list" or not isinstance(scientific, bool | None):
        raise Unsupported("format() of a list, or with a penalty")
    if value.type == "date":  # For a date, R's second argument is the format.
        return _written_dates(value.bare(), text(digits or format)).shaped_like(value).python()
    if value.type in ("character", "factor"):
        share = {"left": 0, "right": 2, "centre": 1}[choice(justify, "left", "right", "centre")]
        padded = []
        for word, full in zip(words(value), pad(words(value)), strict=True):
            gap = len(full) - len(word) + max(count(width) - text_width(full), 0)
            padded.append((" " * (gap * share // 2) + word).ljust(len(word) + gap))
        return strings(padded).shaped_like(value).python()
    texts = words(value)
    if value.type == "double":
        places, scipen = (
            None if digits is None else count(digits),
            None if scientific is None else -100 if scientific else 100,
        )
        found = number_texts(value.data.tolist(), places, count(nsmall), scipen)
        texts = list(np.where(value.missing, texts, [word.strip() for word in found]))
    texts = [with_marks(word, big_mark) for word in texts]
    room = max(count(width), 0 if trim else max(map(len, texts), default=0))
    return strings(str(word).rjust(room) for word in texts).shaped_like(value).python()


def _converted(flags: str, width: str, precision: str, letter: str, x: Vec) -> str:
    cell = x.data[0]
    if letter == "s":
        return f"%{flags.replace('0', '')}{width}{precision}s" % words(x)[0]
    if letter in "aA":
        raise Unsupported("sprintf() in hexadecimal")
    if x.type == "character":
        raise DataError(f"sprintf() needs a number for %{letter}")
    if not np.isfinite(cell):
        word = words(x)[0] if cell != cell else number_text(cell)
        sign = "+" if "+" in flags and word == "Inf" else ""
        return f"%{'-' if '-' in flags else ''}{width}s" % (sign + word)
    if letter in "dixXo" and cell != int(cell):
        raise DataError(f"sprintf() needs a whole number for %{letter}")
    return f"%{flags}{width}{precision}{letter}" % (int(cell) if letter in "dixXo" else cell)


@row_by_row("values")
def sprintf(fmt: RValue, *values: RValue) -> RValue:
    """R's `sprintf`: a template in C's manner, filled in for each element of the values."""
    parts = [lift(fmt), *map(lift, values)]

    def one(at: int) -> str:
        template, *cells = (x.take(np.array([at % len(x)])) for x in parts)
        waiting = iter(cells)

        def convert(found: re.Match[str]) -> str:
            place, flags, width, precision, letter = found.groups("")
            if letter == "%":
                return "%"
            return _converted(
                flags, width, precision, letter, cells[int(place) - 1] if place else next(waiting)
            )

        if "*" in "".join(re.findall(r"%[-+ #0-9.$]*.", text(template))):
            raise Unsupported("sprintf() with * as a width")
        return _CONVERSION.sub(convert, text(template))

    return strings(map(one, range(max(map(len, parts)) if all(map(len, parts)) else 0))).python()


def to_string(x: RValue, *, collapse: str = ", ") -> RValue:
    """R's `toString`: one text of all elements, with commas between them."""
    return paste(x, collapse=collapse)


def format_c(
    x: RValue,
    width: RValue = 0,
    digits: RValue = None,
    format: str | None = None,
    flag: str = "",
    *,
    big_mark: str = "",
) -> RValue:
    """R's `formatC`: each element as text on its own, in one of C's formats.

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


def pretty_num(x: RValue, big_mark: str = "") -> RValue:
    """R's `prettyNum`: each number as text on its own, with `big_mark` between its thousands."""
    value = lift(x)
    if not value.is_number:
        raise Unsupported("prettyNum() of text")
    cells = zip(value.data.tolist(), words(value), strict=True)
    texts = [number_texts([n])[0] if n == n and value.type == "double" else w for n, w in cells]
    return strings(with_marks(word, big_mark) for word in texts).shaped_like(value).python()
