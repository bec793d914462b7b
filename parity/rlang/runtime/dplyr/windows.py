"""dplyr's ranks, and its functions of an element's neighbours."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.rlang.runtime.arguments import count
from parity.rlang.runtime.dplyr.groups import common
from parity.rlang.values.keeping import row_by_row
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.ordering import ordering, sort_numbers
from parity.rlang.values.vectors import NA, RValue, Unsupported, Vec, doubles, integers, logicals


def _vector(x: Any) -> Vec:
    if is_frame(x) or getattr(x, "ndim", 0) > 1:
        raise Unsupported("this function of a table's rows")
    return lift(x).bare()


def _keys(x: Any) -> NDArray[np.float64]:
    return sort_numbers(_vector(x), by_code_point=True)


def _counted(x: Any, side: Any, distinct: bool = False) -> tuple[NDArray[np.float64], int]:
    """Return how many values lie below each, or not above it, and how many there are."""
    keys = _keys(x)
    present = keys[~np.isnan(keys)]
    known = np.unique(present) if distinct else np.sort(present)
    return np.where(np.isnan(keys), NA, np.searchsorted(known, keys, side)), len(present)


@row_by_row("x")
def min_rank(x: RValue) -> RValue:
    """dplyr's `min_rank`: each element's rank, from 1. Those that tie get the least of theirs."""
    return integers(_counted(x, "left")[0] + 1).python()


@row_by_row("x")
def dense_rank(x: RValue) -> RValue:
    """dplyr's `dense_rank`: each element's rank among the distinct values, from 1."""
    return integers(_counted(x, "right", distinct=True)[0]).python()


@row_by_row("x")
def percent_rank(x: RValue) -> RValue:
    """dplyr's `percent_rank`: `min_rank` on a scale from 0 to 1."""
    below, size = _counted(x, "left")
    with np.errstate(invalid="ignore"):
        return doubles(below / (size - 1)).python()


@row_by_row("x")
def cume_dist(x: RValue) -> RValue:
    """dplyr's `cume_dist`: for each element, the share of the values that are not above it."""
    reached, size = _counted(x, "right")
    return doubles(reached / max(size, 1)).python()


@row_by_row("x")
def row_number(x: RValue) -> RValue:
    """dplyr's `row_number`: each element's rank, from 1, with ties in the order that they came."""
    keys = _keys(x)
    return integers(np.where(np.isnan(keys), NA, np.argsort(ordering([keys])) + 1)).python()


@row_by_row("x")
def ntile(x: RValue, n: RValue) -> RValue:
    """dplyr's `ntile`: the number of each element's bucket, from 1. The larger buckets
    come first.
    """
    ranks = lift(row_number(x))
    size, larger = divmod(int((~ranks.missing).sum()), count(n))
    ends = np.cumsum(size + (np.arange(count(n)) < larger))
    return integers(np.where(ranks.missing, NA, np.searchsorted(ends, ranks.data) + 1)).python()


def _or_default(x: Vec, places: NDArray[np.intp], default: Any) -> Vec:
    if default is None:
        return x.take(places)
    inside = (places >= 0) & (places < len(x))
    return common([x, lift(default).bare()]).take(np.where(inside, places, len(x)))


@row_by_row("x")
def lag(x: RValue, n: RValue = 1, default: RValue = None, order_by: RValue = None) -> RValue:
    """dplyr's `lag`: for each element, the one that is `n` places before it, or `default`."""
    value = _vector(x)
    order = np.arange(len(value)) if order_by is None else ordering([_keys(order_by)])
    moved = _or_default(value.take(order), np.arange(len(value)) - count(n), default)
    return moved.take(np.argsort(order)).python()


def lead(x: RValue, n: RValue = 1, default: RValue = None, order_by: RValue = None) -> RValue:
    """dplyr's `lead`: for each element, the one that is `n` places after it, or `default`."""
    return lag(x, -count(n), default, order_by)


def nth(
    x: RValue, n: RValue, order_by: RValue = None, default: RValue = None, skipna: bool = False
) -> RValue:
    """dplyr's `nth`: the element at a position, from 1. A negative one counts from the end.

    `skipna` is ``na_rm``.
    """
    value = _vector(x)
    if order_by is not None:
        value = value.take(ordering([_keys(order_by)]))
    if skipna:
        value = value.take(np.flatnonzero(~value.missing))
    place = count(n) - 1 if count(n) >= 0 else len(value) + count(n)
    return _or_default(value, np.array([place]), default).items()[0]


def first(
    x: RValue, order_by: RValue = None, default: RValue = None, skipna: bool = False
) -> RValue:
    """dplyr's `first`: the first element, or `default` if there is none. `skipna` is ``na_rm``."""
    return nth(x, 1, order_by, default, skipna)


def last(
    x: RValue, order_by: RValue = None, default: RValue = None, skipna: bool = False
) -> RValue:
    """dplyr's `last`: the last element, or `default` if there is none. `skipna` is ``na_rm``."""
    return nth(x, -1, order_by, default, skipna)


@row_by_row("x")
def cummean(x: RValue) -> RValue:
    """dplyr's `cummean`: the mean so far."""
    values = _vector(x).numbers()
    return doubles(np.cumsum(values) / np.arange(1, len(values) + 1)).python()


def _so_far(x: Any, deciding: bool) -> Any:
    value = _vector(x).to("logical")
    decided = np.logical_or.accumulate(value.data == deciding)
    unknown = np.logical_or.accumulate(value.missing) & ~decided
    return logicals(decided == deciding, unknown).python()


@row_by_row("x")
def cumall(x: RValue) -> RValue:
    """dplyr's `cumall`: whether all elements so far are true."""
    return _so_far(x, deciding=False)


@row_by_row("x")
def cumany(x: RValue) -> RValue:
    """dplyr's `cumany`: whether some element so far is true."""
    return _so_far(x, deciding=True)
