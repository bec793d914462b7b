"""R's arithmetic and mathematical functions, to the last bit.

numpy's logarithms and powers use SIMD code that rounds differently from the C library, which is
what R calls. These go through `math`, one element at a time.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from parity.engine import extended
from parity.rlang.values.coercion import (
    MAX_SEQUENCE,
    Floats,
    Refusal,
    Value,
    aligned,
    integers,
    logical,
    numbers,
    numeric,
    single,
    warn,
)

# R allows for this much rounding error at the end of a:b.
_RANGE_SLACK = float(np.finfo(np.float32).eps)


def _through_libm(function: Callable[..., float], rough: Floats, *operands: Floats) -> Floats:
    """Compute again, with the C library, where numpy's `rough` result is an ordinary number."""
    ordinary = np.isfinite(rough) & np.isfinite(operands).all(axis=0)
    columns = [operand[ordinary].tolist() for operand in operands]
    rough[ordinary] = np.fromiter(map(function, *columns), np.float64, len(columns[0]))
    return rough


def elementwise(rough: np.ufunc, exact: Callable[[float], float] | None = None) -> Any:
    """Return the R function that numpy's `rough` comes near, and that `exact` is."""

    def apply(x: Value) -> Value:
        given = numbers(x)
        result = rough(given)
        if exact is not None:
            result = _through_libm(exact, result, given)
        if (lost := np.isnan(result) & ~x.missing).any():
            warn(f"{rough.__name__}({given[lost][0]:g}) is not a number, so it counts as missing")
        return numeric(np.where(x.missing, given, result))

    return apply


ln = elementwise(np.log, math.log)
log2 = elementwise(np.log2, math.log2)
log10 = elementwise(np.log10, math.log10)


def log(x: Value, base: Value | None = None) -> Value:
    if base is None:
        return ln(x)
    x, base = aligned(x, base)
    result = ln(x).values / ln(base).values
    for special, function in ((2, log2), (10, log10)):
        if (rows := base.values == special).any():
            result[rows] = function(numeric(x.values[rows])).values
    return numeric(result)


def absolute(x: Value) -> Value:
    return numeric(np.abs(numbers(x)), x.whole)


def _power(x: Floats, y: Floats) -> Floats:
    if (y == 2).all():
        return x * x
    result = _through_libm(math.pow, np.power(x, y), x, y)
    # Where R departs from C: zero has no sign, and a negative base needs a whole exponent.
    result = np.where((x == 0) | ((x == -np.inf) & (y < 0)), np.abs(result), result)
    result = np.where((x < 0) & (np.isinf(y) | (y != np.floor(y))), np.nan, result)
    result = np.select([np.isnan(y), np.isnan(x)], [y, x], result)
    return np.select([(x == 1) | (y == 0), y == 2], [1.0, x * x], result)


def _divided(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return R's quotient and remainder, which it corrects in extended precision."""
    ratio = x / y
    corrected, remainder = extended.floor_divide(x, y)
    remainder = np.where(y == 0, np.nan, remainder)
    small = np.abs(ratio) < 1
    opposite = np.sign(x) * np.sign(y) < 0
    return (
        np.select([small, np.abs(ratio) <= 2.0**63], [np.where(opposite, -1, 0), corrected], ratio),
        np.where(small & (np.abs(y) > 2.0**63), np.where(opposite, x + y, x), remainder),
    )


_OPERATIONS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": _power,
    "%/%": lambda x, y: _divided(x, y)[0],
    "%%": lambda x, y: _divided(x, y)[1],
}


def meaningless(operator: str, rows: int) -> Value:
    warn(f"{operator} has no meaning for a factor, so every value is missing")
    return logical(np.zeros(rows), True)


def arithmetic(operator: str, left: Value, right: Value) -> Value:
    left, right = aligned(left, right)
    if left.is_factor or right.is_factor:
        return meaningless(operator, len(left))
    result = _OPERATIONS[operator](numbers(left), numbers(right))
    if left.whole and right.whole and operator not in ("/", "^"):
        return integers(result)
    return numeric(result)


def signed(operator: str, x: Value) -> Value:
    if x.is_factor:
        return meaningless(operator, len(x))
    result = -numbers(x) if operator == "-" else numbers(x)
    return integers(result) if x.whole else numeric(result)


def sequence(first: Value, last: Value) -> Value:
    """R's ``first:last``."""
    start, stop = single(first, "each side of :"), single(last, "each side of :")
    if abs(stop - start) >= MAX_SEQUENCE:
        raise Refusal(f"a:b can give at most {MAX_SEQUENCE:,} values; compare with >= and <=")
    steps = np.arange(int(abs(stop - start) + 1 + _RANGE_SLACK))
    values = start + steps if start <= stop else start - steps
    return numeric(values, start.is_integer() and np.abs(values).max() < 2**31)
