"""Functions that give few numbers for many. `skipna` is R's ``na.rm``."""

import math
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.engine import extended
from parity.rlang.values.frames import cells_of
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.ordering import sort_numbers
from parity.rlang.values.vectors import NA, NAN, RValue, Unsupported, Vec, doubles, integers, joined


def present(x: Vec, skipna: bool) -> Vec:
    return x.bare().take(np.flatnonzero(~x.missing)) if skipna else x.bare()


def pooled(parts: tuple[Any, ...], skipna: bool) -> Vec:
    return present(joined([cells_of(part) for part in parts]), skipna)


def _lost(x: Vec) -> np.float64:
    """Return the result of a computation on numbers of which some are missing."""
    return NA if (x.missing & ~x.undefined).any() else NAN


def sum_(*parts: RValue, skipna: bool = False) -> RValue:
    """R's `sum`: the sum of all elements, in extended precision as there. `skipna` is ``na.rm``."""
    values = [present(cells_of(part), skipna) for part in parts]
    totals = [extended.total(x.numbers()) for x in values]
    total = totals[0] if len(totals) == 1 else extended.total(totals)
    if total != total:
        return _lost(joined(values))
    whole = all(x.type != "double" for x in values)
    return lift(np.int64(total)).python() if whole else np.float64(total)


def prod(*parts: RValue, skipna: bool = False) -> np.float64:
    """R's `prod`: the product of all elements. `skipna` is ``na.rm``."""
    return np.float64(extended.product(pooled(parts, skipna).numbers()))


def mean(x: RValue, skipna: bool = False, *, trim: float = 0) -> np.float64:
    """R's `mean`: the mean to R's last bit, which matters if a tree is then grown on it.

    `skipna` is ``na.rm``.

    Examples
    --------
    >>> float(mean([0.1, 0.2, 0.3]))
    0.2
    """
    value = present(lift(x), skipna)
    if value.type == "date":
        raise Unsupported("the mean of dates")
    if value.type not in ("logical", "integer", "double"):
        return NA
    if not len(value) or value.missing.any():
        return _lost(value)
    cut = min(math.floor(len(value) * min(trim, 0.5)), (len(value) - 1) // 2)  # At most the median.
    data = np.sort(value.data)[cut : len(value) - cut] if trim > 0 else value.data
    return np.float64(extended.mean(data, refine=value.type == "double"))


def _extreme(parts: tuple[Any, ...], skipna: bool, sign: int) -> Vec:
    value = pooled(parts, skipna)
    if value.type == "factor" and not value.ordered:
        raise DataError("a factor has no least or greatest value")
    if not len(value):
        return doubles([-sign * math.inf])
    keys = sort_numbers(value)
    absent = np.flatnonzero(value.missing & ~value.undefined)
    best = value.take(absent[:1] if len(absent) else np.array([np.argmax(sign * keys)]))
    return best.to("integer") if best.type == "logical" else best


def max_(*parts: RValue, skipna: bool = False) -> RValue:
    """R's `max`: the greatest element of all the parts. `skipna` is ``na.rm``."""
    return _extreme(parts, skipna, 1).python()


def min_(*parts: RValue, skipna: bool = False) -> RValue:
    """R's `min`: the least element of all the parts. `skipna` is ``na.rm``."""
    return _extreme(parts, skipna, -1).python()


def range_(*parts: RValue, skipna: bool = False) -> RValue:
    """R's `range`: the least and the greatest element of all the parts. `skipna` is ``na.rm``."""
    return joined([_extreme(parts, skipna, sign) for sign in (-1, 1)]).python()


def _which(x: Any, sign: int) -> Any:
    value = cells_of(x) if not is_frame(x) else lift(x)
    data = sign * value.to("double").data
    present = np.flatnonzero(~np.isnan(data))
    best = present[[np.argmax(data[present])]] if len(present) else present
    return integers(best + 1).with_names(value.take(best).names).python()


def which_max(x: RValue) -> RValue:
    """R's `which.max`: the position, from 1, of the first greatest element."""
    return _which(x, 1)


def which_min(x: RValue) -> RValue:
    """R's `which.min`: the position, from 1, of the first least element."""
    return _which(x, -1)
