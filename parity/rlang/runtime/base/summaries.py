"""Functions that give few numbers for many. `skipna` is R's ``na.rm``."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.engine import extended
from parity.rlang.runtime.data.arguments import choice, count
from parity.rlang.runtime.data.ordering import mean_ranks, sort_numbers
from parity.rlang.runtime.data.tables import cells_of
from parity.rlang.runtime.data.vectors import (
    NA,
    NAN,
    Unsupported,
    Vec,
    doubles,
    integers,
    is_frame,
    joined,
    lift,
    logicals,
    matrix_of,
)
from parity.rlang.text.number_format import format_g

__all__ = [
    "all_", "any_", "cor", "cov", "max_", "mean", "median", "min_", "prod", "quantile", "range_",
    "sd", "sum_", "var", "which_max", "which_min",
]  # fmt: skip

#: For the quantiles that interpolate, a and b in the k-th value's place (k - a) / (n + 1 - a - b).
_PLOTTING = {4: (0, 1), 5: (0.5, 0.5), 6: (0, 0), 8: (1 / 3, 1 / 3), 9: (3 / 8, 3 / 8)}
_FUZZ = 4 * np.finfo(float).eps


def _present(x: Vec, skipna: bool) -> Vec:
    return x.bare().take(np.flatnonzero(~x.missing)) if skipna else x.bare()


def _pooled(parts: tuple[Any, ...], skipna: bool) -> Vec:
    return _present(joined([cells_of(part) for part in parts]), skipna)


def _lost(x: Vec) -> np.float64:
    """Return the result of a computation on numbers of which some are missing."""
    return NA if (x.missing & ~x.undefined).any() else NAN


def sum_(*parts: Any, skipna: bool = False) -> Any:
    values = [_present(cells_of(part), skipna) for part in parts]
    totals = [extended.total(x.numbers()) for x in values]
    total = totals[0] if len(totals) == 1 else extended.total(totals)
    if total != total:
        return _lost(joined(values))
    whole = all(x.type != "double" for x in values)
    return lift(np.int64(total)).python() if whole else np.float64(total)


def prod(*parts: Any, skipna: bool = False) -> np.float64:
    return np.float64(extended.product(_pooled(parts, skipna).numbers()))


def mean(x: Any, skipna: bool = False, *, trim: float = 0) -> np.float64:
    """Return R's ``mean`` to the last bit, which matters if a tree is then grown on it.

    Examples
    --------
    >>> float(mean([0.1, 0.2, 0.3]))
    0.2
    """
    value = _present(lift(x), skipna)
    if value.type == "date":
        raise Unsupported("the mean of dates")
    if value.type not in ("logical", "integer", "double"):
        return NA
    if not len(value) or value.missing.any():
        return _lost(value)
    if trim >= 0.5:
        return np.float64(median(value))
    cut = math.floor(len(value) * trim)
    data = np.sort(value.data)[cut : len(value) - cut] if trim > 0 else value.data
    return np.float64(extended.mean(data, refine=value.type == "double"))


def median(x: Any, skipna: bool = False) -> Any:
    value = _present(lift(x), skipna)
    if not len(value.numbers()) or value.missing.any():
        return NA
    data, half = np.sort(value.data), len(value) // 2
    if len(value) % 2:
        return Vec(value.type, data[half : half + 1]).python()
    return np.float64(extended.mean(data[half - 1 : half + 1]))


def _extreme(parts: tuple[Any, ...], skipna: bool, sign: int) -> Vec:
    value = _pooled(parts, skipna)
    if value.type == "factor" and not value.ordered:
        raise DataError("a factor has no least or greatest value")
    if not len(value):
        return doubles([-sign * math.inf])
    keys = sort_numbers(value)
    absent = np.flatnonzero(value.missing & ~value.undefined)
    best = value.take(absent[:1] if len(absent) else np.array([np.argmax(sign * keys)]))
    return best.to("integer") if best.type == "logical" else best


def max_(*parts: Any, skipna: bool = False) -> Any:
    return _extreme(parts, skipna, 1).python()


def min_(*parts: Any, skipna: bool = False) -> Any:
    return _extreme(parts, skipna, -1).python()


def range_(*parts: Any, skipna: bool = False) -> Any:
    return joined([_extreme(parts, skipna, sign) for sign in (-1, 1)]).python()


def _which(x: Any, sign: int) -> Any:
    value = cells_of(x) if not is_frame(x) else lift(x)
    data = sign * value.to("double").data
    present = np.flatnonzero(~np.isnan(data))
    best = present[[np.argmax(data[present])]] if len(present) else present
    return integers(best + 1).with_names(value.take(best).names).python()


def which_max(x: Any) -> Any:
    """Return the position, from 1, of the first greatest element."""
    return _which(x, 1)


def which_min(x: Any) -> Any:
    """Return the position, from 1, of the first least element."""
    return _which(x, -1)


def any_(*parts: Any, skipna: bool = False) -> Any:
    value = _pooled(parts, skipna).to("logical")
    return True if (value.data == 1).any() else logicals([0], value.missing.any()).python()


def all_(*parts: Any, skipna: bool = False) -> Any:
    value = _pooled(parts, skipna).to("logical")
    return False if (value.data == 0).any() else logicals([1], value.missing.any()).python()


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
    x: Any,
    probs: Any = (0, 0.25, 0.5, 0.75, 1),
    skipna: bool = False,
    names: bool = True,
    type: Any = 7,
) -> Any:
    """Return quantiles, named by their percentages. The types are Hyndman and Fan's (1996)."""
    value, shares, kind = _present(lift(x), skipna), lift(probs).numbers(), count(type, "type")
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


def var(x: Any, y: Any = None, skipna: bool = False, use: str | None = None) -> Any:
    return _paired(extended.covariance, x, y, use or ("na.or.complete" if skipna else "everything"))


def cov(x: Any, y: Any = None, use: str = "everything") -> Any:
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


def cor(x: Any, y: Any = None, use: str = "everything", method: str = "pearson") -> Any:
    methods = {"pearson": extended.correlation, "spearman": _spearman, "kendall": _kendall}
    return _paired(methods[choice(method, *methods)], x, y, use)


def sd(x: Any, skipna: bool = False) -> np.float64:
    """Return R's ``sd``, summed in extended precision as there.

    Examples
    --------
    >>> float(sd([1, 2, 3]))
    1.0
    """
    return np.sqrt(var(lift(x).bare(), skipna=skipna))
