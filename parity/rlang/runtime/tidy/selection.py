"""Choosing columns as tidyselect does: by name, by position or by a `Selector`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from parity.base.errors import DataError
from parity.rlang.runtime.base.operators import truth
from parity.rlang.runtime.data.arguments import words
from parity.rlang.runtime.data.tables import column_names
from parity.rlang.runtime.data.vectors import lift

__all__ = ["contains", "ends_with", "everything", "starts_with", "through", "where", "without"]


@dataclass(frozen=True)
class Selector:
    #: Gives the names of the columns.
    find: Callable[[pd.DataFrame], list[str]]
    #: Whether these are taken away from those chosen so far.
    removes: bool = False


def selected(data: pd.DataFrame, choices: Iterable[Any]) -> list[str]:
    """Return the names of the chosen columns, in the order of their choice."""
    names: list[str] = []
    for number, choice in enumerate(choices):
        selector = _selector(choice)
        found = selector.find(data)
        if selector.removes:
            names = [
                name for name in (names if number else column_names(data)) if name not in found
            ]
        else:
            names = list(dict.fromkeys([*names, *found]))
    return names


def _selector(choice: Any) -> Selector:
    if isinstance(choice, Selector):
        return choice
    if type(choice) is list and not all(isinstance(part, int | float) for part in choice):
        return Selector(lambda data: selected(data, choice))
    x = lift(choice)

    def find(data: pd.DataFrame) -> list[str]:
        names = column_names(data)
        if x.is_number:
            return [names[abs(int(place)) - 1] for place in x.data if place]
        if absent := [name for name in words(x) if name not in names]:
            raise DataError(f"there is no column {absent[0]!r}")
        return words(x)

    return Selector(find, x.is_number and bool((x.data < 0).any()))


def without(*choices: Any) -> Selector:
    """``-column``"""
    return Selector(lambda data: selected(data, choices), removes=True)


def through(first: Any, last: Any) -> Selector:
    """``first:last``"""

    def find(data: pd.DataFrame) -> list[str]:
        names = column_names(data)
        start, stop = (names.index(selected(data, [end])[0]) for end in (first, last))
        return names[start : stop + 1] if start <= stop else names[stop : start + 1][::-1]

    return Selector(find)


def everything() -> Selector:
    return Selector(column_names)


def where(fn: Callable[[Any], Any]) -> Selector:
    return Selector(lambda data: [str(name) for name, x in data.items() if truth(fn(x))])


def _matching(test: Callable[[str, str], bool], match: Any, ignore_case: bool) -> Selector:
    fold = str.lower if ignore_case else str
    return Selector(
        lambda data: [n for m in words(match) for n in column_names(data) if test(fold(n), fold(m))]
    )


def starts_with(match: Any, ignore_case: bool = True) -> Selector:
    return _matching(str.startswith, match, ignore_case)


def ends_with(match: Any, ignore_case: bool = True) -> Selector:
    return _matching(str.endswith, match, ignore_case)


def contains(match: Any, ignore_case: bool = True) -> Selector:
    return _matching(str.__contains__, match, ignore_case)
