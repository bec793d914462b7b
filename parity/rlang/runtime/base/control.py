"""Choices, errors, and tests of whole values."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.engine import extended
from parity.rlang.runtime.arguments import dots, number, words
from parity.rlang.runtime.base.subscripts import field
from parity.rlang.runtime.base.types import class_
from parity.rlang.values.number_options import number_texts
from parity.rlang.values.vectors import Unsupported, Vec, is_data, is_frame, labels_of, lift

__all__ = ["all_equal", "caught", "identical", "inherits", "stopifnot", "switch"]


def switch(x: Any, *cases: str | int) -> str | int | None:
    """Return the case that R's ``switch`` takes, or None. A case without a name is its position.

    Examples
    --------
    >>> switch("b", "a", "b", 3), switch("z", "a", "b", 3), switch(1, "a", "b")
    ('b', 3, 'a')
    """
    value = lift(x)
    if len(value) != 1:
        raise DataError("switch() needs one value")
    if value.type == "character":
        default = next((case for case in cases if isinstance(case, int)), None)
        return word if (word := words(value)[0]) in cases else default
    place = value.data[0]
    return cases[int(place) - 1] if 1 <= place < len(cases) + 1 else None


@dataclass(frozen=True)
class Condition:
    error: Exception


def caught(error: Exception) -> Condition:
    """Return what a handler of R's gets. What only this runtime cannot do is no error of R's."""
    if isinstance(error, Unsupported):
        raise error
    return Condition(error)


@field.register
def _message(condition: Condition, name: str) -> str:
    if name != "message" or type(condition.error) is not RuntimeError:
        raise Unsupported("the words of R's own error")
    return str(condition.error)


def stopifnot(*parts: Any, **named: Any) -> None:
    for place, (name, part) in enumerate(dots(parts, named), 1):
        value = lift(part)
        if value.type not in ("logical", "NULL") or not (value.data == 1).all():
            raise DataError(name or f"condition {place} of stopifnot() is not all TRUE")


def inherits(x: Any, what: Any) -> bool:
    return bool(set(words(class_(x))) & set(words(what)))


def _attributes(x: Any) -> tuple[Any, ...]:
    if not is_data(x):
        raise Unsupported("a comparison of models or functions")
    value = lift(x)
    rows = labels_of(x.index) if is_frame(x) else None
    titles = value.titles if any(value.titles) else ()
    return len(value), value.names, value.levels, value.dim, value.dimnames, titles, rows


def identical(x: Any, y: Any) -> bool:
    if _attributes(x) != _attributes(y):
        return False
    a, b = lift(x), lift(y)
    if a.type == b.type == "list":
        return words(class_(x)) == words(class_(y)) and all(map(identical, a.data, b.data))
    if a.type != b.type and not (a.is_number and b.is_number):
        return False
    if not ((a.data == b.data) | (a.missing & b.missing)).all():
        return False
    if (a.undefined != b.undefined).any():
        raise Unsupported("identical() of NA and NaN")
    if a.type != b.type or words(class_(x)) != words(class_(y)):
        # Python's own arithmetic does not always give R's type.
        raise Unsupported("identical() of equal values that may differ in their type")
    return True


def _relative_gap(target: Vec, current: Vec) -> float:
    apart = ~target.missing & (target.data != current.data)
    if not apart.any():
        return 0
    gap = extended.mean(np.abs(target.data[apart] - current.data[apart]))
    return gap / extended.mean(np.abs(target.data[apart]))


def all_equal(target: Any, current: Any, *, tolerance: Any = 1.5e-8) -> Any:
    """Return TRUE, or R's words for the difference of two vectors of numbers."""
    a, b, limit = lift(target), lift(current), number(tolerance, "tolerance")
    is_alike = _attributes(target) == _attributes(current)
    if is_alike and a.is_number and b.is_number and (a.missing != b.missing).any():
        return f"'is.NA' value mismatch: {b.missing.sum()} in current {a.missing.sum()} in target"
    if is_alike:
        if a.type == b.type == "list":
            pairs = zip(a.data, b.data, strict=True)
            if all(all_equal(u, v, tolerance=limit) is True for u, v in pairs):
                return True
        elif a.is_number and b.is_number:
            sizes = np.abs(a.data[~a.missing & (a.data != b.data)])
            if not len(sizes) or limit < sizes.mean() < np.inf:
                gap = _relative_gap(a, b)
                return gap <= limit or f"Mean relative difference: {number_texts([gap])[0]}"
        elif identical(target, current):
            return True
    raise Unsupported("all.equal() of values that differ in this way")
