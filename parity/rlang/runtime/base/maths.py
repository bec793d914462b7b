"""Functions of each number, to R's last bit."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from parity.engine import extended
from parity.rlang.runtime.base.operators import on_numbers, through_libm
from parity.rlang.text import number_format
from parity.rlang.values.columns import MAX_INTEGER
from parity.rlang.values.frames import cellwise
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import (
    NA,
    Floats,
    RValue,
    Type,
    Unsupported,
    Vec,
    doubles,
    integers,
    warn,
)


def _exactly(rough: np.ufunc, exact: Callable[[float], float] | None, given: Floats) -> Floats:
    """Apply the R function that NumPy's `rough` comes near, and that `exact` is."""
    result = rough(given) if exact is None else through_libm(exact, rough(given), given)
    if (lost := np.isnan(result) & ~np.isnan(given)).any():
        warn(f"{rough.__name__}({given[lost][0]:g}) is not a number, so it counts as missing")
    return result


def _of_each(x: Any, rough: np.ufunc, exact: Callable[[float], float] | None = None) -> Any:
    return on_numbers(partial(_exactly, rough, exact), x)


def _type_of(*parts: Vec) -> Type:
    return "double" if any(part.type == "double" for part in parts) else "integer"


def abs_(x: RValue) -> RValue:
    """R's `abs`: each number without its sign. Integers stay integers."""
    return cellwise(lambda v: Vec(_type_of(v), np.where(v.missing, v.numbers(), np.abs(v.data))), x)


def sqrt(x: RValue) -> RValue:
    """R's `sqrt`: the square root of each number."""
    return _of_each(x, np.sqrt)


def exp(x: RValue) -> RValue:
    """R's `exp`: e to the power of each number."""
    return _of_each(x, np.exp, math.exp)


def log(x: RValue, base: RValue = None) -> RValue:
    """R's `log`: the natural logarithm of each number, or that to a `base`."""
    ln = partial(_exactly, np.log, math.log)

    def compute(values: Floats, bases: Floats) -> Floats:
        result = ln(values) / ln(bases)
        for special, rough, exact in ((2, np.log2, math.log2), (10, np.log10, math.log10)):
            result[bases == special] = _exactly(rough, exact, values[bases == special])
        return result

    return on_numbers(ln, x) if base is None else on_numbers(compute, x, base)


def log2(x: RValue) -> RValue:
    """R's `log2`: the logarithm of each number to the base 2."""
    return _of_each(x, np.log2, math.log2)


def log10(x: RValue) -> RValue:
    """R's `log10`: the logarithm of each number to the base 10."""
    return _of_each(x, np.log10, math.log10)


def log1p(x: RValue) -> RValue:
    """R's `log1p`: ``log(1 + x)``, which stays accurate near 0."""
    return _of_each(x, np.log1p, math.log1p)


def sin(x: RValue) -> RValue:
    """R's `sin`: the sine of each angle in radians."""
    return _of_each(x, np.sin, math.sin)


def cos(x: RValue) -> RValue:
    """R's `cos`: the cosine of each angle in radians."""
    return _of_each(x, np.cos, math.cos)


def tan(x: RValue) -> RValue:
    """R's `tan`: the tangent of each angle in radians."""
    return _of_each(x, np.tan, math.tan)


def atan(x: RValue) -> RValue:
    """R's `atan`: the arc tangent of each number, in radians."""
    return _of_each(x, np.arctan, math.atan)


def tanh(x: RValue) -> RValue:
    """R's `tanh`: the hyperbolic tangent of each number."""
    return _of_each(x, np.tanh, math.tanh)


def expm1(x: RValue) -> RValue:
    """R's `expm1`: ``exp(x) - 1``, which stays accurate near 0."""
    return _of_each(x, np.expm1, math.expm1)


def floor(x: RValue) -> RValue:
    """R's `floor`: each number rounded down to a whole one."""
    return _of_each(x, np.floor)


def ceiling(x: RValue) -> RValue:
    """R's `ceiling`: each number rounded up to a whole one."""
    return _of_each(x, np.ceil)


def trunc(x: RValue) -> RValue:
    """R's `trunc`: each number without its fraction."""
    return _of_each(x, np.trunc)


def sign(x: RValue) -> RValue:
    """R's `sign`: -1, 0 or 1 for each number."""
    return _of_each(x, np.sign)


def _rounded(function: Callable[[float, int], float], x: Any, digits: Any) -> Any:
    def compute(values: Floats, wanted: Floats) -> Any:
        places = np.floor(np.clip(wanted, -400, 400) + 0.5)
        if function is number_format.round_to and not places.any():
            return np.rint(values)
        pairs = zip(values.tolist(), places.tolist(), strict=True)
        return [function(n, int(d)) if n == n and d == d else NA for n, d in pairs]

    return on_numbers(compute, x, lift(digits).bare())


def round_(x: RValue, digits: RValue = 0) -> RValue:
    """R's `round`: each number to so many decimals. It differs from NumPy's next to a half.

    Examples
    --------
    >>> float(round_(0.15, 1))
    0.1
    """
    return _rounded(number_format.round_to, x, digits)


def signif(x: RValue, digits: RValue = 6) -> RValue:
    """R's `signif`: each number rounded to so many significant digits."""
    return _rounded(number_format.signif, x, digits)


def _running(function: Callable[[Any], Any], x: Any, whole: bool = True) -> Any:
    value = lift(x)
    data = function(value.to("double").data)
    result = doubles(data)
    if whole and value.type in ("integer", "logical"):  # One overflow spoils all that follows.
        result = integers(np.where(np.maximum.accumulate(np.abs(data)) <= MAX_INTEGER, data, NA))
    return result.named_like(value).python()


def cumsum(x: RValue) -> RValue:
    """R's `cumsum`: the sum so far. All after a missing element are missing."""
    return _running(extended.running_totals, x)


def cumprod(x: RValue) -> RValue:
    """R's `cumprod`: the product so far. All after a missing element are missing."""
    return _running(extended.running_products, x, whole=False)


def cummax(x: RValue) -> RValue:
    """R's `cummax`: the greatest element so far. All after a missing one are missing."""
    return _running(np.maximum.accumulate, x)


def cummin(x: RValue) -> RValue:
    """R's `cummin`: the least element so far. All after a missing one are missing."""
    return _running(np.minimum.accumulate, x)


def _parallel(beats: np.ufunc, parts: tuple[Any, ...], skipna: bool) -> Any:
    def better(best: Floats, other: Floats) -> Floats:
        return np.where(beats(other, best) | np.isnan(best if skipna else other), other, best)

    def compute(*values: Vec) -> Vec:
        return Vec(_type_of(*values), reduce(better, (value.numbers() for value in values)))

    return cellwise(compute, parts[0], *(lift(part).bare() for part in parts[1:]))


def pmin(*parts: RValue, skipna: bool = False) -> RValue:
    """R's `pmin`: at each position, the least of several vectors. `skipna` is ``na.rm``."""
    return _parallel(np.less, parts, skipna)


def pmax(*parts: RValue, skipna: bool = False) -> RValue:
    """R's `pmax`: at each position, the greatest of several vectors. `skipna` is ``na.rm``."""
    return _parallel(np.greater, parts, skipna)


def _counted(function: Callable[..., int], *operands: Any) -> Any:
    def one(*numbers: float) -> float:
        if math.isnan(sum(numbers)):
            return math.nan
        if any(n % 1 for n in numbers) or numbers[0] < 0:
            raise Unsupported("factorial() or choose() of a fraction or a negative number")
        result = function(*map(int, numbers))
        return result if result.bit_length() <= 1024 else math.inf

    return on_numbers(lambda *columns: [one(*row) for row in zip(*columns, strict=True)], *operands)


def factorial(x: RValue) -> RValue:
    """R's `factorial`: the product of 1 to each whole number."""
    return _counted(lambda n: math.factorial(min(n, 171)), x)


def choose(n: RValue, k: RValue) -> RValue:
    """R's `choose`: the number of ways to take `k` of `n`, for whole numbers."""
    return _counted(lambda size, taken: math.comb(size, taken) if taken >= 0 else 0, n, k)
