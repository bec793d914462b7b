"""Putting text together."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.rlang.runtime.data.arguments import choice, count, text, words
from parity.rlang.runtime.data.settings import number_text, number_texts
from parity.rlang.runtime.data.tables import cellwise
from parity.rlang.runtime.data.vectors import Unsupported, Vec, integers, lift, strings
from parity.rlang.text.padding import pad, width as text_width

__all__ = [
    "file_path", "format_", "nchar", "paste", "paste0", "sprintf", "substr", "tolower", "toupper",
    "trimws",
]  # fmt: skip

_CONVERSION = re.compile(r"%(?:(\d+)\$)?([-+ #0]*)(\d*)(\.\d*)?([a-zA-Z%])")


def paste(*parts: Any, sep: str = " ", collapse: str | None = None) -> Any:
    """Return R's ``paste``: one text if all parts are single or with `collapse`, else an array.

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


def paste0(*parts: Any, collapse: str | None = None) -> Any:
    return paste(*parts, sep="", collapse=collapse)


def file_path(*parts: Any) -> Any:
    return paste(*parts, sep="/")


def each_text(function: Callable[[str], str | None], x: Any) -> Any:
    """Apply a function to each text that is not missing, and keep names and shape."""
    value = lift(x)
    value = value.bare() if value.type in ("factor", "list") and value.named else value
    changed = strings(None if word is None else function(word) for word in value.texts())
    return changed.shaped_like(value).python()


def tolower(x: Any) -> Any:
    return each_text(str.lower, x)


def toupper(x: Any) -> Any:
    # R changes one character into one, so that a sharp s stays.
    return each_text(lambda word: "".join(c if len(c.upper()) > 1 else c.upper() for c in word), x)


def trimws(x: Any, which: str = "both") -> Any:
    strip = {"b": str.strip, "l": str.lstrip, "r": str.rstrip}[which[0]]
    return each_text(lambda word: strip(word, " \t\r\n"), x)


def nchar(x: Any, type: str = "chars") -> Any:
    size = {"chars": len, "bytes": lambda word: len(word.encode()), "width": text_width}[
        choice(type, "chars", "bytes", "width")
    ]

    def lengths(value: Vec) -> Vec:
        absent = np.nan if value.type == "character" and type[0] != "w" else 2
        return integers([absent if word is None else size(word) for word in value.texts()])

    return cellwise(lengths, x)


def substr(x: Any, start: Any, stop: Any) -> Any:
    value = lift(x)
    first, last = (lift(end).recycled(len(value)).to("integer").data for end in (start, stop))
    parts = [
        None if word is None or a != a or b != b else word[max(int(a), 1) - 1 : max(int(b), 0)]
        for word, a, b in zip(value.texts(), first, last, strict=True)
    ]
    return strings(parts).shaped_like(value).python()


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
    x: Any,
    digits: Any = None,
    nsmall: Any = 0,
    *,
    trim: bool = False,
    width: Any = 0,
    scientific: bool | None = None,
    big_mark: str = "",
    justify: str = "left",
    format: str = "%F",
) -> Any:
    """Return R's ``format``: one notation and one width for all elements.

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


def sprintf(fmt: Any, *values: Any) -> Any:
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
