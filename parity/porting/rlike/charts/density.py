"""R's kernel density estimate, as the help pages of ``density`` and ``bw.nrd0`` give it.

What they leave open was observed, and tests/porting/charts/test_density.py asks R again.
"""

from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import choice, count, number
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported

#: The factors in Silverman's rule of thumb and in Scott's.
_RULES = {"nrd0": 0.9, "nrd": 1.06}
#: Each kernel has a standard deviation of 1.
_KERNELS = {
    "gaussian": lambda u: np.exp(-u * u / 2) / np.sqrt(2 * np.pi),
    "rectangular": lambda u: (np.abs(u) < 3**0.5) / (2 * 3**0.5),
    "triangular": lambda u: np.maximum(1 - np.abs(u) / 6**0.5, 0) / 6**0.5,
    "epanechnikov": lambda u: 0.75 * np.maximum(1 - u * u / 5, 0) / 5**0.5,
    "biweight": lambda u: 15 / 16 * np.maximum(1 - u * u / 7, 0) ** 2 / 7**0.5,
}


class Density(dict[str, Any]):
    """The curve `x` and `y`, the bandwidth `bw`, and the number of values `n`."""


def _bandwidth(x: Any, rule: Any) -> float:
    if not isinstance(rule, str):
        return number(rule, "bw")
    if rule.lower() not in _RULES:
        raise Unsupported(f"the bandwidth {rule}")
    if len(x) < 2:
        raise DataError("a bandwidth needs at least 2 values")
    lower, upper = np.quantile(x, (0.25, 0.75))
    if lower < upper or rule.lower() == "nrd":
        spread = min(np.std(x, ddof=1), (upper - lower) / 1.34)
    elif np.ptp(x):
        spread = np.std(x, ddof=1)
    else:
        spread = abs(lower) or 1
    return _RULES[rule.lower()] * spread * len(x) ** -0.2


def density(
    x: RValue,
    bw: RValue = "nrd0",
    adjust: RValue = 1,
    kernel: str = "gaussian",
    *,
    n: RValue = 512,
    from_: RValue = None,
    to: RValue = None,
    cut: RValue = 3,
    skipna: bool = False,
) -> Density:
    """stats' `density`: a kernel estimate. As in R, the values are first shared between a grid's
    points.

    `skipna` is ``na.rm``.
    """
    values = lift(x).numbers()
    if np.isnan(values).any() and not skipna:
        raise DataError("density() got missing values; pass skipna=True")
    total, values = int((~np.isnan(values)).sum()), values[np.isfinite(values)]
    width = _bandwidth(values, bw) * number(adjust, "adjust")
    first = values.min() - cut * width if from_ is None else number(from_)
    last = values.max() + cut * width if to is None else number(to)
    size = 2 ** int(np.ceil(np.log2(max(count(n), 512))))
    grid, step = np.linspace(first - 4 * width, last + 4 * width, size, retstep=True)
    places = (values - grid[0]) / step
    places = places[(places >= -1) & (places < size)] + 1
    below = places.astype(int)
    mass = np.bincount(below, 1 - places % 1, size + 2) + np.bincount(
        below + 1, places % 1, size + 2
    )
    weights = _KERNELS[choice(kernel, *_KERNELS)](np.arange(1 - size, size) * step / width)
    heights = np.convolve(weights, mass[1:-1], "valid") / (width * total)
    at = np.linspace(first, last, count(n))
    return Density(x=at, y=np.interp(at, grid, heights), bw=width, n=total)
