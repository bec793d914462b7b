"""The factors of a model: ``relevel``, ``reorder`` and ``contrasts``."""

from collections.abc import Callable
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import count, text
from parity.rlang.runtime.base.apply import tapply
from parity.rlang.runtime.base.factors import as_coded, with_levels
from parity.rlang.runtime.base.sorting import order
from parity.rlang.runtime.base.summaries import mean
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported, doubles, matrix_of


def relevel(x: RValue, ref: RValue) -> RValue:
    """stats' `relevel`: the factor with this level first, which is a name or a position from 1."""
    value = lift(x)
    if value.type != "factor" or value.ordered:
        raise DataError("relevel() needs a factor that is not ordered; put factor() around it")
    place = count(ref) if lift(ref).is_number else 0
    first = value.levels[place - 1] if 0 < place <= len(value.levels) else text(ref)
    if first not in value.levels or place > len(value.levels):
        raise DataError(f"{first!r} is not a level")
    return with_levels(value, [first, *value.levels]).python()


def contrasts(x: RValue) -> RValue:
    """stats' `contrasts`: the columns that stand for a factor in a model, one per level but the
    first.
    """
    value = lift(x)
    if value.type != "factor" or value.ordered:
        raise Unsupported("contrasts() of what is not an unordered factor")
    size = len(value.levels)
    cells = doubles(np.eye(size)[1:])
    return matrix_of(cells, size, size - 1, [*value.levels], [*value.levels[1:]]).python()


def reorder(
    x: RValue, by: RValue, fun: Callable[[Any], Any] = mean, *, decreasing: bool = False
) -> RValue:
    """stats' `reorder`: a factor whose levels are in the order of a summary of other values."""
    value = as_coded(x)
    places = order(lift(tapply(by, value, fun)).bare(), decreasing=decreasing)
    return with_levels(value, (value.levels[at - 1] for at in places)).python()
