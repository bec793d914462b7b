"""Spread, ranks and standard scores."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.engine import extended
from parity.rlang.rng import shared_stream
from parity.rlang.runtime.base.applying import tapply
from parity.rlang.runtime.base.categories import as_coded
from parity.rlang.runtime.base.maths import abs_
from parity.rlang.runtime.base.matrices import as_grid
from parity.rlang.runtime.base.operators import divide, multiply, subtract
from parity.rlang.runtime.base.sequences import order
from parity.rlang.runtime.base.summaries import mean, median, quantile, sum_
from parity.rlang.runtime.data.arguments import choice, count, number
from parity.rlang.runtime.data.ordering import mean_ranks, ordering, sort_numbers
from parity.rlang.runtime.data.vectors import NA, Unsupported, Vec, coded, doubles, integers, lift

__all__ = [
    "find_interval", "fivenum", "iqr", "mad", "rank", "reorder", "scale", "tabulate",
    "weighted_mean",
]  # fmt: skip


def iqr(x: Any, skipna: bool = False, type: Any = 7) -> np.float64:
    low, high = lift(quantile(lift(x).to("double"), (0.25, 0.75), skipna, False, type)).data
    return high - low


def mad(x: Any, center: Any = None, constant: Any = 1.4826, skipna: bool = False) -> np.float64:
    middle = median(x, skipna) if center is None else center
    return np.float64(number(constant) * median(abs_(subtract(x, middle)), skipna))


def fivenum(x: Any, skipna: bool = True) -> Any:
    """Return Tukey's least value, lower hinge, median, upper hinge and greatest value."""
    value = lift(x)
    if value.missing.all() or (value.missing.any() and not skipna):
        return doubles([NA] * 5).python()
    ranked = value.take(order(value)[: (~value.missing).sum()] - 1)
    size = len(ranked)
    hinge = (size + 3) // 2 / 2
    depths = np.array([1, hinge, (size + 1) / 2, size + 1 - hinge, size]) - 1
    low, high = (ranked.take(end(depths).astype(int)) for end in (np.floor, np.ceil))
    return doubles(0.5 * (low.numbers() + high.numbers())).with_names(low.names).python()


def weighted_mean(x: Any, w: Any = None, *, skipna: bool = False) -> np.float64:
    value = lift(x).bare()
    weights = doubles(np.ones(len(value)) if w is None else lift(w).numbers())
    if len(weights) != len(value):
        raise DataError("the values and their weights have different lengths")
    kept = np.flatnonzero((weights.data != 0) & ~(value.missing & skipna))
    return divide(sum_(multiply(value.take(kept), weights.take(kept))), sum_(weights.take(kept)))


def rank(x: Any, na_last: Any = True, ties_method: str = "average") -> Any:
    """Return R's ``rank``. Missing values come last, in their order, or stay missing by "keep"."""
    value = lift(x)
    method = choice(ties_method, "average", "first", "last", "random", "max", "min")
    if na_last is not True and lift(na_last).texts() != ["keep"]:
        raise Unsupported("rank() with missing values first or dropped")
    keys = sort_numbers(value)[~value.missing]
    counted = np.arange(len(keys), dtype=float)
    found: Any
    if method == "average":
        found = mean_ranks(keys)
    elif method in ("min", "max"):
        is_min = method == "min"
        found = np.searchsorted(np.sort(keys), keys, "left" if is_min else "right") + float(is_min)
    else:
        ties = shared_stream().runif(len(keys)) if method == "random" else counted
        found = np.argsort(ordering([keys, -ties if method == "last" else ties])) + 1.0
    ranks = np.full(len(value), NA)
    ranks[~value.missing] = found
    if na_last is True:
        ranks[value.missing] = np.arange(len(keys), len(value)) + 1
    result = doubles(ranks) if method == "average" else integers(ranks)
    return (result.with_names(value.names) if value.dim else result.shaped_like(value)).python()


def reorder(x: Any, by: Any, fun: Callable[[Any], Any] = mean, *, decreasing: bool = False) -> Any:
    """Return a factor whose levels are in the order of a summary of other values."""
    value = as_coded(x)
    places = order(lift(tapply(by, value, fun)).bare(), decreasing=decreasing)
    levels = tuple(value.levels[at - 1] for at in places)
    return value.but(data=coded(value, levels), levels=levels).python()


def _per_column(given: Any, grid: Any, default: Callable[[Any], float]) -> Any:
    value = lift(given)
    if value.type == "logical" and len(value) == 1:
        return np.array([default(v[~np.isnan(v)]) for v in grid.T]) if value.data[0] else None
    if len(value) != grid.shape[1]:
        raise DataError("scale() needs one centre and one scale for each column")
    return value.numbers()


def _root_mean_square(present: Any) -> float:
    return math.sqrt(extended.total(present * present) / max(len(present) - 1, 1))


def scale(x: Any, center: Any = True, scale: Any = True) -> Any:
    """Return a matrix whose columns have been centred and then divided."""
    value = as_grid(x)
    value.numbers()
    rows = value.dim[0]
    centres = _per_column(center, value.grid(), lambda v: extended.mean(v, refine=False))
    value = value if centres is None else lift(subtract(value, np.repeat(centres, rows)))
    sizes = _per_column(scale, value.grid(), _root_mean_square)
    return value.python() if sizes is None else divide(value, np.repeat(sizes, rows))


def find_interval(
    x: Any,
    vec: Any,
    rightmost_closed: bool = False,
    all_inside: bool = False,
    left_open: bool = False,
) -> Any:
    values, edges = lift(x).to("double").data, lift(vec).numbers()
    if not (np.diff(edges) >= 0).all() or np.isnan(edges).any():
        raise DataError("the edges of the intervals must be sorted, and none missing")
    found = np.searchsorted(edges, values, "left" if left_open else "right")
    if rightmost_closed and len(edges):
        found[values == edges[0 if left_open else -1]] = 1 if left_open else len(edges) - 1
    found = np.clip(found, 1, len(edges) - 1) if all_inside else found
    return Vec("integer", np.where(np.isnan(values), NA, found)).python()


def tabulate(bin: Any, nbins: Any = None) -> Any:
    values = lift(bin).to("integer").data
    whole = values[values >= 1].astype(int)
    size = whole.max(initial=1) if nbins is None else count(nbins, "nbins")
    return integers(np.bincount(whole, minlength=size + 1)[1 : size + 1]).python()
