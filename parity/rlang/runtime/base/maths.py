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
from parity.rlang.values.vectors import (
    NA,
    Floats,
    Type,
    Unsupported,
    Vec,
    doubles,
    integers,
    lift,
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


def abs_(x: Any) -> Any:
    return cellwise(lambda v: Vec(_type_of(v), np.where(v.missing, v.numbers(), np.abs(v.data))), x)


def sqrt(x: Any) -> Any:
    return _of_each(x, np.sqrt)


def exp(x: Any) -> Any:
    return _of_each(x, np.exp, math.exp)


def log(x: Any, base: Any = None) -> Any:
    ln = partial(_exactly, np.log, math.log)

    def compute(values: Floats, bases: Floats) -> Floats:
        result = ln(values) / ln(bases)
        for special, rough, exact in ((2, np.log2, math.log2), (10, np.log10, math.log10)):
            result[bases == special] = _exactly(rough, exact, values[bases == special])
        return result

    return on_numbers(ln, x) if base is None else on_numbers(compute, x, base)


def log2(x: Any) -> Any:
    return _of_each(x, np.log2, math.log2)


def log10(x: Any) -> Any:
    return _of_each(x, np.log10, math.log10)


def log1p(x: Any) -> Any:
    return _of_each(x, np.log1p, math.log1p)


def sin(x: Any) -> Any:
    return _of_each(x, np.sin, math.sin)


def cos(x: Any) -> Any:
    return _of_each(x, np.cos, math.cos)


def tan(x: Any) -> Any:
    return _of_each(x, np.tan, math.tan)


def atan(x: Any) -> Any:
    return _of_each(x, np.arctan, math.atan)


def tanh(x: Any) -> Any:
    return _of_each(x, np.tanh, math.tanh)


def expm1(x: Any) -> Any:
    return _of_each(x, np.expm1, math.expm1)


def floor(x: Any) -> Any:
    return _of_each(x, np.floor)


def ceiling(x: Any) -> Any:
    return _of_each(x, np.ceil)


def trunc(x: Any) -> Any:
    return _of_each(x, np.trunc)


def sign(x: Any) -> Any:
    return _of_each(x, np.sign)


def _rounded(function: Callable[[float, int], float], x: Any, digits: Any) -> Any:
    def compute(values: Floats, wanted: Floats) -> Any:
        places = np.floor(np.clip(wanted, -400, 400) + 0.5)
        if function is number_format.round_to and not places.any():
            return np.rint(values)
        pairs = zip(values.tolist(), places.tolist(), strict=True)
        return [function(n, int(d)) if n == n and d == d else NA for n, d in pairs]

    return on_numbers(compute, x, lift(digits).bare())


def round_(x: Any, digits: Any = 0) -> Any:
    """Return R's ``round``, which differs from NumPy's next to a half.

    Examples
    --------
    >>> float(round_(0.15, 1))
    0.1
    """
    return _rounded(number_format.round_to, x, digits)


def signif(x: Any, digits: Any = 6) -> Any:
    return _rounded(number_format.signif, x, digits)


def _running(function: Callable[[Any], Any], x: Any, whole: bool = True) -> Any:
    value = lift(x)
    data = function(value.to("double").data)
    result = doubles(data)
    if whole and value.type in ("integer", "logical"):  # One overflow spoils all that follows.
        result = integers(np.where(np.maximum.accumulate(np.abs(data)) <= MAX_INTEGER, data, NA))
    return (result.with_names(value.names) if value.dim else result.shaped_like(value)).python()


def cumsum(x: Any) -> Any:
    return _running(extended.running_totals, x)


def cumprod(x: Any) -> Any:
    return _running(extended.running_products, x, whole=False)


def cummax(x: Any) -> Any:
    return _running(np.maximum.accumulate, x)


def cummin(x: Any) -> Any:
    return _running(np.minimum.accumulate, x)


def _parallel(beats: np.ufunc, parts: tuple[Any, ...], skipna: bool) -> Any:
    def better(best: Floats, other: Floats) -> Floats:
        return np.where(beats(other, best) | np.isnan(best if skipna else other), other, best)

    def compute(*values: Vec) -> Vec:
        return Vec(_type_of(*values), reduce(better, (value.numbers() for value in values)))

    return cellwise(compute, parts[0], *(lift(part).bare() for part in parts[1:]))


def pmin(*parts: Any, skipna: bool = False) -> Any:
    return _parallel(np.less, parts, skipna)


def pmax(*parts: Any, skipna: bool = False) -> Any:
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


def factorial(x: Any) -> Any:
    return _counted(lambda n: math.factorial(min(n, 171)), x)


def choose(n: Any, k: Any) -> Any:
    return _counted(lambda size, taken: math.comb(size, taken) if taken >= 0 else 0, n, k)
