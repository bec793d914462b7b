"""Bounds on the time and the memory that a term can take, since a formula may come from a file."""

import re
from typing import Any

from parity.base.errors import DataError
from parity.rlang.values.vectors import Vec

#: The most elements that ``a:b`` or ``c()`` may give.
MAX_SEQUENCE = 1_000_000
#: The most characters of a pattern, and the most that one call may add to a text.
_MAX_TEXT = 1_000
_MAX_REPLACEMENT = 100
#: The most ways in which a pattern may try a text of about 32 characters.
_MAX_WAYS = 200_000
# What leaves a search no choice: an escape, a set of characters, and an exact number of repeats.
_SURE = re.compile(r"\\.|\[\^?\]?(?:\[:\w+:\]|[^]\\]|\\[^]])*\]|(?<!\))\{\d{1,3}\}", re.DOTALL)


def most_held(rows: int) -> int:
    """Return how many values the arguments of one call may have in all."""
    return max(10_000 * rows, 10 * MAX_SEQUENCE)


def check_size(function: str, size: float, longest: int = 0) -> None:
    if size > max(2 * longest, MAX_SEQUENCE):
        raise DataError(f"{function} can give at most {MAX_SEQUENCE:,} values")


def _check_pattern(pattern: str) -> None:
    """Refuse a regular expression on which a search by trial and error may never end."""
    shape = _SURE.sub("x", pattern[: _MAX_TEXT + 1])
    repeats = len(re.findall(r"[*+{]", shape))
    choices = (shape.count("|") + 1) ** min(shape.count("("), shape.count("|"))
    ways = 32**repeats * 2 ** shape.count("?") * choices
    if len(pattern) > _MAX_TEXT or ways > _MAX_WAYS or re.search(r"\)[*+{]|\(\?", shape):
        raise DataError(
            "a formula's pattern cannot repeat a group, use (? or have many repeats and choices; "
            "compute this as a column first"
        )


def _longest(x: Vec) -> int:
    return max(map(len, x.labelled()[1]), default=0)


def check_text(function: str, constants: list[Vec], parts: int, settings: dict[str, Any]) -> None:
    """Refuse a call that may search for ever, or make text of any length from a short formula."""
    if "pattern" in settings and not settings.get("fixed"):
        _check_pattern(settings["pattern"])
    if "replacement" in settings and _longest(settings["replacement"]) > _MAX_REPLACEMENT:
        raise DataError(f"a replacement can have at most {_MAX_REPLACEMENT} characters")
    if function in ("paste", "paste0", "str_c") or "replacement" in settings:
        added = sum(map(_longest, constants)) + parts * len(settings.get("sep", ""))
        if max([added, *map(len, constants)]) > _MAX_TEXT:
            raise DataError(f"constants here can have at most {_MAX_TEXT:,} characters or values")


def check_growth(before: Vec, after: Vec) -> None:
    """Replacements inside one another would multiply a text's length each time."""
    if _longest(after) > _longest(before) + _MAX_TEXT:
        raise DataError(f"replacing can add at most {_MAX_TEXT:,} characters to a text")
