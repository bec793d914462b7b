"""Choosing columns as tidyselect does: by name, by position or by a `Selector`."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import count, dots, text, words
from parity.rlang.runtime.base.names import set_names
from parity.rlang.runtime.base.operators import truth
from parity.rlang.runtime.base.regex import compiled
from parity.rlang.runtime.dplyr.groups import groups_of, verb
from parity.rlang.values.frames import column_names
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported


@dataclass(frozen=True)
class Selector:
    #: Gives the names of the columns.
    find: Callable[[pd.DataFrame], list[str]]
    #: Whether these are taken away from those chosen so far.
    removes: bool = False


def selected(data: pd.DataFrame, choices: Iterable[Any]) -> list[str]:
    """Return the names of the chosen columns, in the order of their choice."""
    if not data.columns.is_unique:
        raise Unsupported("a choice among columns that share a name")
    names: list[str] = []
    for number, choice in enumerate(choices):
        selector = _selector(choice)
        found = selector.find(data)
        if selector.removes:
            names = [n for n in (names if number else column_names(data)) if n not in found]
        else:
            names = list(dict.fromkeys([*names, *found]))
    return names


def others(data: pd.DataFrame, names: Iterable[str]) -> list[str]:
    """Return the names of the columns besides these."""
    taken = set(names)
    return [name for name in column_names(data) if name not in taken]


def _selector(choice: Any) -> Selector:
    if isinstance(choice, Selector):
        return choice
    if type(choice) is list and not all(isinstance(part, int | float) for part in choice):
        return Selector(lambda data: selected(data, choice))
    x = lift(choice)
    if x.names is not None and x.names != x.texts():
        raise Unsupported("a choice of columns by a vector with names")

    def find(data: pd.DataFrame) -> list[str]:
        names = column_names(data)
        if x.is_number:
            if not (abs(x.data) <= len(names)).all():
                raise DataError(f"there are only {len(names)} columns")
            return [names[abs(int(place)) - 1] for place in x.data if place]
        if absent := [name for name in words(x) if name not in names]:
            raise DataError(f"there is no column {absent[0]!r}")
        return words(x)

    return Selector(find, x.is_number and bool((x.data < 0).any()))


def column_or(name: str, variable: RValue) -> Selector:
    """dplyr's `select`: a bare name in a choice: that column, or else those that the variable
    names.
    """
    return Selector(lambda data: [name] if name in data.columns else selected(data, [variable]))


def without(*choices: Any) -> Selector:
    """dplyr's `select`: ``-column`` in a choice, which takes these from those chosen so far."""
    return Selector(lambda data: selected(data, choices), removes=True)


def all_but(*choices: Any) -> Selector:
    """dplyr's `select`: ``!column`` in a choice, which is all columns but these."""
    return Selector(lambda data: others(data, selected(data, choices)))


def in_both(first: Any, second: RValue) -> Selector:
    """dplyr's `select`: ``first & second`` in a choice, which is the columns that are in both."""
    return Selector(lambda data: selected(data, [[first], without(all_but(second))]))


def through(first: Any, last: Any) -> Selector:
    """dplyr's `select`: ``first:last`` in a choice, which is these two columns and
    those between.
    """

    def find(data: pd.DataFrame) -> list[str]:
        names = column_names(data)
        start, stop = (names.index(selected(data, [end])[0]) for end in (first, last))
        return names[start : stop + 1] if start <= stop else names[stop : start + 1][::-1]

    return Selector(find)


def everything() -> Selector:
    """dplyr's `everything`: choose all columns."""
    return Selector(column_names)


def last_col(offset: RValue = 0) -> Selector:
    """dplyr's `last_col`: choose the last column, or the one that is `offset` before it."""
    return Selector(lambda data: [column_names(data)[-1 - count(offset)]])


def any_of(*names: RValue) -> Selector:
    """dplyr's `any_of` and `one_of`: choose those of these columns that the table has."""
    if any(lift(part).is_number for part in names):
        raise Unsupported("any_of() with positions")
    return Selector(lambda data: [n for part in names for n in words(part) if n in data.columns])


def num_range(prefix: RValue, range: RValue) -> Selector:
    """dplyr's `num_range`: choose the columns that are named by a prefix and one of
    these numbers.
    """
    return any_of([text(prefix) + number for number in words(range)])


def where(fn: Callable[[Any], Any]) -> Selector:
    """dplyr's `where`: choose the columns for which the function is true."""
    return Selector(lambda data: [str(name) for name, x in data.items() if truth(fn(x))])


def _matching(form: Callable[[str], str], match: Any, ignore_case: bool) -> Selector:
    patterns = [compiled(form(word), ignore_case, False, False) for word in words(match)]
    return Selector(lambda data: [n for p in patterns for n in column_names(data) if p.search(n)])


def starts_with(match: RValue, ignore_case: bool = True) -> Selector:
    """dplyr's `starts_with`: choose the columns whose names start so."""
    return _matching(lambda word: f"^{re.escape(word)}", match, ignore_case)


def ends_with(match: RValue, ignore_case: bool = True) -> Selector:
    """dplyr's `ends_with`: choose the columns whose names end so."""
    return _matching(lambda word: f"{re.escape(word)}$", match, ignore_case)


def contains(match: RValue, ignore_case: bool = True) -> Selector:
    """dplyr's `contains`: choose the columns whose names have this text in them."""
    return _matching(re.escape, match, ignore_case)


def matches(match: RValue, ignore_case: bool = True) -> Selector:
    """dplyr's `matches`: choose the columns whose names match a regular expression."""
    return _matching(str, match, ignore_case)


def _new_names(data: pd.DataFrame, pairs: list[tuple[str, Any]]) -> dict[str, str]:
    new: dict[str, str] = {}
    for name, choice in pairs:
        found = selected(data, [choice]) if name else []
        new |= {old: f"{name}{at}" if found[1:] else name for at, old in enumerate(found, 1)}
    if len(new) < sum(bool(name) for name, _ in pairs):
        raise Unsupported("several new names for one column")
    return new


def renamed(data: pd.DataFrame, new: dict[str, str]) -> pd.DataFrame:
    return set_names(data, [new.get(name, name) for name in column_names(data)])


@verb
def select(data: pd.DataFrame, /, *choices: Any, **named: Any) -> pd.DataFrame:
    """dplyr's `select`, `select_at`, `select_if` and `select_all`: the chosen columns, and those of
    the groups.

    A choice is a name, a position from 1, or what `starts_with` and its kin return.
    """
    pairs = dots(choices, named)
    names = selected(data, [choice for _, choice in pairs])
    names = [*(name for name in groups_of(data) if name not in names), *names]
    return renamed(data[names], _new_names(data, pairs))


@verb
def rename(data: pd.DataFrame, /, **named: Any) -> pd.DataFrame:
    """dplyr's `rename`: the table with new names, as in ``new="old"``."""
    return renamed(data, _new_names(data, dots((), named)))


@verb
def rename_with(data: pd.DataFrame, /, fn: Callable[[Any], Any], cols: Any = None) -> pd.DataFrame:
    """dplyr's `rename_with`, `rename_at`, `rename_if` and `rename_all`: the table with some names,
    or all, changed by a function.
    """
    old = selected(data, [everything() if cols is None else cols])
    return renamed(data, dict(zip(old, words(fn(old)), strict=True)) if old else {})


@verb
def relocate(
    data: pd.DataFrame, /, *choices: Any, _before: Any = None, _after: Any = None
) -> pd.DataFrame:
    """dplyr's `relocate`: the table with some columns moved to the front, or before or after
    another.
    """
    names, moved = column_names(data), selected(data, choices)
    if _after is not None:
        cut = max(map(names.index, selected(data, [_after])), default=len(names)) + 1
    else:
        cut = min(map(names.index, selected(data, [_before])), default=0)
    left, right = ([n for n in side if n not in moved] for side in (names[:cut], names[cut:]))
    return data[[*left, *moved, *right]]


@verb
def pull(data: pd.DataFrame, /, var: Any = -1) -> pd.Series:
    """dplyr's `pull`: one column, by its name or its position from 1.

    A negative one counts from the end.
    """
    if not isinstance(var, Selector) and lift(var).is_number:
        return data.iloc[:, count(var) - 1 if count(var) > 0 else count(var)]
    return data[selected(data, [var])[0]]
