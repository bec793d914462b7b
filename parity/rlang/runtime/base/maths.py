"""Functions of each number, to R's last bit."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from parity.engine import extended
from parity.rlang.runtime import arithmetic
from parity.rlang.runtime.base.operators import on_numbers, with_nan
from parity.rlang.text import number_format
from parity.rlang.values.coercion import Value
from parity.rlang.values.columns import MAX_INTEGER
from parity.rlang.values.frames import cellwise
from parity.rlang.values.vectors import NA, Unsupported, Vec, doubles, from_kernel, integers, lift

__all__ = [
    "abs_",
    "atan",
    "ceiling",
    "choose",
    "cos",
    "cummax",
    "cummin",
    "cumprod",
    "cumsum",
    "exp",
    "expm1",
    "factorial",
    "floor",
    "log",
    "log1p",
    "log2",
    "log10",
    "pmax",
    "pmin",
    "round_",
    "sign",
    "signif",
    "sin",
    "sqrt",
    "tan",
    "tanh",
    "trunc",
]


def _through(kernel: Callable[..., Value], *operands: Any) -> Any:
    def compute(*parts: Vec) -> Vec:
        return with_nan(from_kernel(kernel(*(part.kernel() for part in parts))), *parts)

    return cellwise(compute, *operands)


def abs_(x: Any) -> Any:
    return _through(arithmetic.absolute, x)


def sqrt(x: Any) -> Any:
    return _through(arithmetic.elementwise(np.sqrt), x)


def exp(x: Any) -> Any:
    return _through(arithmetic.elementwise(np.exp, math.exp), x)


def log(x: Any, base: Any = None) -> Any:
    return _through(arithmetic.log, x) if base is None else _through(arithmetic.log, x, base)


def log2(x: Any) -> Any:
    return _through(arithmetic.log2, x)


def log10(x: Any) -> Any:
    return _through(arithmetic.log10, x)


def log1p(x: Any) -> Any:
    return _through(arithmetic.elementwise(np.log1p, math.log1p), x)


def sin(x: Any) -> Any:
    return _through(arithmetic.elementwise(np.sin, math.sin), x)


def cos(x: Any) -> Any:
    return _through(arithmetic.elementwise(np.cos, math.cos), x)


def tan(x: Any) -> Any:
    return _through(arithmetic.elementwise(np.tan, math.tan), x)


def atan(x: Any) -> Any:
    return _through(arithmetic.elementwise(np.arctan, math.atan), x)


def tanh(x: Any) -> Any:
    return _through(arithmetic.elementwise(np.tanh, math.tanh), x)


def expm1(x: Any) -> Any:
    return _through(arithmetic.elementwise(np.expm1, math.expm1), x)


def floor(x: Any) -> Any:
    return _through(arithmetic.elementwise(np.floor), x)


def ceiling(x: Any) -> Any:
    return _through(arithmetic.elementwise(np.ceil), x)


def trunc(x: Any) -> Any:
    return _through(arithmetic.elementwise(np.trunc), x)


def sign(x: Any) -> Any:
    return _through(arithmetic.elementwise(np.sign), x)


def _rounded(function: Callable[[float, int], float], x: Any, digits: Any) -> Any:
    def compute(values: Vec, places: Vec) -> Vec:
        pairs = zip(values.numbers().tolist(), places.numbers().tolist(), strict=True)
        data = [
            NA if d != d else function(n, math.floor(min(max(d, -400), 400) + 0.5)) if n == n else n
            for n, d in pairs
        ]
        return doubles(data)

    return cellwise(compute, x, lift(digits).bare())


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


def _parallel(function: np.ufunc, parts: tuple[Any, ...]) -> Any:
    def compute(*values: Vec) -> Vec:
        data = reduce(function, (value.numbers() for value in values))
        return Vec("double" if any(v.type == "double" for v in values) else "integer", data)

    return cellwise(compute, parts[0], *(lift(part).bare() for part in parts[1:]))


def pmin(*parts: Any, skipna: bool = False) -> Any:
    return _parallel(np.fmin if skipna else np.minimum, parts)


def pmax(*parts: Any, skipna: bool = False) -> Any:
    return _parallel(np.fmax if skipna else np.maximum, parts)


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
