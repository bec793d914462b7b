"""Comparing whole values: ``identical`` and ``all.equal``."""

from typing import Any

import numpy as np

from parity.engine import extended
from parity.rlang.runtime.arguments import number, words
from parity.rlang.runtime.base.types import class_
from parity.rlang.values.lifting import is_data, is_frame, lift
from parity.rlang.values.number_options import number_texts
from parity.rlang.values.vectors import RValue, Unsupported, Vec, labels_of


def _attributes(x: Any) -> tuple[Any, ...]:
    if not is_data(x):
        raise Unsupported("a comparison of models or functions")
    value = lift(x)
    rows = labels_of(x.index) if is_frame(x) else None
    titles = value.titles if any(value.titles) else ()
    return len(value), value.names, value.levels, value.dim, value.dimnames, titles, rows


def identical(x: RValue, y: RValue) -> bool:
    """R's `identical`: whether two values have the same elements, names, levels and shape."""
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


def all_equal(target: RValue, current: RValue, *, tolerance: RValue = 1.5e-8) -> RValue:
    """R's `all.equal`: True, or R's words for the difference of two vectors of numbers."""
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
