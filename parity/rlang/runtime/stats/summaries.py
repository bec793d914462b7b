"""Medians, quantiles, spread and correlation."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.engine import extended
from parity.rlang.runtime.arguments import choice, count, number
from parity.rlang.runtime.base.maths import abs_
from parity.rlang.runtime.base.operators import divide, multiply, subtract
from parity.rlang.runtime.base.sorting import order
from parity.rlang.runtime.base.summaries import present, sum_
from parity.rlang.text.number_format import format_g
from parity.rlang.values.frames import cells_of
from parity.rlang.values.lifting import lift
from parity.rlang.values.ordering import mean_ranks
from parity.rlang.values.vectors import NA, RValue, Vec, doubles, matrix_of

#: For the quantiles that interpolate, a and b in the k-th value's place (k - a) / (n + 1 - a - b).
_PLOTTING = {4: (0, 1), 5: (0.5, 0.5), 6: (0, 0), 8: (1 / 3, 1 / 3), 9: (3 / 8, 3 / 8)}
_FUZZ = 4 * np.finfo(float).eps


def median(x: RValue, skipna: bool = False) -> RValue:
    """stats' `median`: the middle value, or the mean of the middle two. `skipna` is ``na.rm``."""
    value = present(lift(x), skipna)
    if not len(value.numbers()) or value.missing.any():
        return NA
    data, half = np.sort(value.data), len(value) // 2
    if len(value) % 2:
        return Vec(value.type, data[half : half + 1]).python()
    return np.float64(extended.mean(data[half - 1 : half + 1]))


def _places(size: int, shares: Any, type: int) -> tuple[Any, Any]:
    """Return each quantile's lower rank, and its share of the way to the next."""
    if type == 7:
        place = 1 + (size - 1) * shares
        return np.floor(place), place - np.floor(place)
    if type in _PLOTTING:
        before, after = _PLOTTING[type]
        place = before + shares * (size + 1 - before - after)
    else:
        place = size * shares - (0.5 if type == 3 else 0)
    low = np.floor(place + _FUZZ if type in _PLOTTING else place * (1 + _FUZZ))
    part = np.where(place - low < _FUZZ, 0, place - low)
    on_a_rank = {1: 0, 2: 0.5, 3: low % 2}
    return low, np.where(part > 0, 1, on_a_rank[type]) if type in on_a_rank else part


def quantile(
    x: RValue,
    probs: RValue = (0, 0.25, 0.5, 0.75, 1),
    skipna: bool = False,
    names: bool = True,
    type: RValue = 7,
) -> RValue:
    """stats' `quantile`: quantiles, named by their percentages. The types are Hyndman and Fan's
    (1996).

    `skipna` is ``na.rm``.
    """
    value, shares, kind = present(lift(x), skipna), lift(probs).numbers(), count(type, "type")
    if value.missing.any():
        raise DataError("quantile() allows missing values only with skipna=True")
    if not ((shares >= -1e-14) & (shares <= 1 + 1e-14)).all():
        raise DataError("probs must be from 0 to 1")
    if kind not in range(1, 10):
        raise DataError("the type of a quantile must be from 1 to 9")
    data = np.sort(value.numbers()) if len(value) else np.array([NA])
    rank, part = _places(len(data), np.clip(shares, 0, 1), kind)
    low, high = (data.take(rank.astype(int) + step, mode="clip") for step in (-1, 0))
    with np.errstate(invalid="ignore"):
        between = np.where(part == 1, high, (1 - part) * low + part * high)
    result = doubles(np.where((part > 0) & (high != low), between, low))
    labels = [f"{format_g(100 * share, 7)}%" for share in shares.tolist()]
    return result.with_names(labels if names else None).python()


def _paired(function: Callable[[Any, Any], float], x: Any, y: Any, use: str) -> Any:
    """Apply a function of two columns to each column of `x` with each of `y`."""
    use = choice(
        use, "everything", "all.obs", "complete.obs", "pairwise.complete.obs", "na.or.complete"
    )
    left, right = cells_of(x), cells_of(x if y is None else y)
    a, b = (side.to("double").grid().reshape(side.grid().shape[0], -1) for side in (left, right))
    if len(a) != len(b):
        raise DataError("the two sets of values have different lengths")
    if use in ("complete.obs", "na.or.complete"):
        whole = ~np.isnan(np.hstack([a, b])).any(axis=1)
        a, b = a[whole], b[whole]

    def one(u: Any, v: Any) -> float:
        kept = ~(np.isnan(u) | np.isnan(v)) if use.startswith("pairwise") else slice(None)
        return function(u[kept], v[kept])

    cells = doubles([one(u, v) for v in b.T for u in a.T])
    if len(left.dim) < 2 and len(right.dim) < 2:
        return cells.python()
    if (
        y is None
        and function is not extended.covariance
        and not use.startswith("pair")
        and len(a) > 1
    ):
        cells.data[:: a.shape[1] + 1] = 1
    names = (side.dimnames[1] if len(side.dim) == 2 else None for side in (left, right))
    return matrix_of(cells, a.shape[1], b.shape[1], *names).python()


def var(x: RValue, y: RValue = None, skipna: bool = False, use: str | None = None) -> RValue:
    """stats' `var`: the variance of a sample or, of two vectors or of columns, the covariance.

    `skipna` is ``na.rm``.
    """
    return _paired(extended.covariance, x, y, use or ("na.or.complete" if skipna else "everything"))


def cov(x: RValue, y: RValue = None, use: str = "everything") -> RValue:
    """stats' `cov`: the covariance of two vectors, or of each column with each."""
    return _paired(extended.covariance, x, y, use)


def _spearman(x: Any, y: Any) -> float:
    return extended.correlation(mean_ranks(x), mean_ranks(y))


def _kendall(x: Any, y: Any) -> float:
    if np.isnan(x).any() or np.isnan(y).any():
        return NA
    sums = np.zeros(3)
    for a, b in zip(x, y, strict=True):
        u, v = np.sign(x - a), np.sign(y - b)
        sums += u @ v, u @ u, v @ v
    return sums[0] / math.sqrt(sums[1] * sums[2]) if sums[1] and sums[2] else NA


def cor(x: RValue, y: RValue = None, use: str = "everything", method: str = "pearson") -> RValue:
    """stats' `cor`: the correlation of two vectors, or of each column with each."""
    methods = {"pearson": extended.correlation, "spearman": _spearman, "kendall": _kendall}
    return _paired(methods[choice(method, *methods)], x, y, use)


def sd(x: RValue, skipna: bool = False) -> np.float64:
    """stats' `sd`: the standard deviation of a sample, summed in extended precision as there.

    `skipna` is ``na.rm``.

    Examples
    --------
    >>> float(sd([1, 2, 3]))
    1.0
    """
    return np.sqrt(var(lift(x).bare(), skipna=skipna))


def iqr(x: RValue, skipna: bool = False, type: RValue = 7) -> np.float64:
    """stats' `IQR`: the upper quartile less the lower. `skipna` is ``na.rm``."""
    low, high = lift(quantile(lift(x).to("double"), (0.25, 0.75), skipna, False, type)).data
    return high - low


def mad(
    x: RValue, center: RValue = None, constant: RValue = 1.4826, skipna: bool = False
) -> np.float64:
    """stats' `mad`: the median distance from the median, times `constant`.

    `skipna` is ``na.rm``.
    """
    middle = median(x, skipna) if center is None else center
    return np.float64(number(constant) * median(abs_(subtract(x, middle)), skipna))


def fivenum(x: RValue, skipna: bool = True) -> RValue:
    """stats' `fivenum`: Tukey's least value, lower hinge, median, upper hinge and greatest value.

    `skipna` is ``na.rm``.
    """
    value = lift(x)
    if value.missing.all() or (value.missing.any() and not skipna):
        return doubles([NA] * 5).python()
    ranked = value.take(order(value)[: (~value.missing).sum()] - 1)
    size = len(ranked)
    hinge = (size + 3) // 2 / 2
    depths = np.array([1, hinge, (size + 1) / 2, size + 1 - hinge, size]) - 1
    low, high = (ranked.take(end(depths).astype(int)) for end in (np.floor, np.ceil))
    return doubles(0.5 * (low.numbers() + high.numbers())).with_names(low.names).python()


def weighted_mean(x: RValue, w: RValue = None, *, skipna: bool = False) -> np.float64:
    """stats' `weighted.mean`: the mean in which each value counts by its weight.

    `skipna` is ``na.rm``.
    """
    value = lift(x).bare()
    weights = doubles(np.ones(len(value)) if w is None else lift(w).numbers())
    if len(weights) != len(value):
        raise DataError("the values and their weights have different lengths")
    kept = np.flatnonzero((weights.data != 0) & ~(value.missing & skipna))
    return divide(sum_(multiply(value.take(kept), weights.take(kept))), sum_(weights.take(kept)))
