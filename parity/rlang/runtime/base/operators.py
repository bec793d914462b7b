"""R's operators: by position, with recycling, and missing where an operand is."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.rlang.runtime import arithmetic, logic
from parity.rlang.runtime.ordering import first_matches
from parity.rlang.values.frames import cellwise
from parity.rlang.values.vectors import NA, NAN, Vec, doubles, from_kernel, lift, logicals

__all__ = [
    "NAN",
    "add",
    "both",
    "divide",
    "either",
    "eq",
    "floor_divide",
    "ge",
    "gt",
    "is_in",
    "le",
    "lt",
    "modulo",
    "multiply",
    "ne",
    "negate",
    "negative",
    "power",
    "scalar_and",
    "scalar_or",
    "subtract",
    "truth",
    "xor",
]


def with_nan(result: Vec, *operands: Vec) -> Vec:
    """Return a computed result that is NA where an operand was, and NaN where it has no value."""
    if result.type != "double" or not (lost := np.isnan(result.data)).any():
        return result
    absent = np.any([x.missing & ~x.undefined for x in operands], axis=0)
    return result.but(data=np.where(lost, np.where(absent, NA, NAN), result.data))


def _computed(operator: str, x: Vec, y: Vec) -> Vec:
    result = with_nan(from_kernel(arithmetic.arithmetic(operator, x.kernel(), y.kernel())), x, y)
    if "date" not in (x.type, y.type):
        return result
    if operator not in ("+", "-"):
        raise DataError(f"dates have no {operator}")
    return result if x.type == y.type else result.but(type="date")


def add(x: Any, y: Any) -> Any:
    """``x + y``"""
    return cellwise(partial(_computed, "+"), x, y)


def subtract(x: Any, y: Any) -> Any:
    """``x - y``"""
    return cellwise(partial(_computed, "-"), x, y)


def multiply(x: Any, y: Any) -> Any:
    """``x * y``"""
    return cellwise(partial(_computed, "*"), x, y)


def divide(x: Any, y: Any) -> Any:
    """``x / y``"""
    return cellwise(partial(_computed, "/"), x, y)


def power(x: Any, y: Any) -> Any:
    """``x ^ y``"""
    return cellwise(partial(_computed, "^"), x, y)


def modulo(x: Any, y: Any) -> Any:
    """``x %% y``"""
    return cellwise(partial(_computed, "%%"), x, y)


def floor_divide(x: Any, y: Any) -> Any:
    """``x %/% y``"""
    return cellwise(partial(_computed, "%/%"), x, y)


def negative(x: Any) -> Any:
    """``-x``"""
    return cellwise(lambda v: with_nan(from_kernel(arithmetic.signed("-", v.kernel())), v), x)


def _compared(operator: str, x: Vec, y: Vec) -> Vec:
    x, y = (_flat(side) for side in (x, y))
    x, y = _as_date(x, y), _as_date(y, x)
    if operator in ("==", "!=") and (kinds := {x.type, y.type} & {"character", "factor"}):
        a, b = x.to("character"), y.to("character")
        # Beside text, NaN is the word. Beside a factor, it is missing.
        missing = x.missing | y.missing if "factor" in kinds else a.missing | b.missing
        return logicals((a.data == b.data) == (operator == "=="), missing)
    return from_kernel(logic.compare(operator, x.kernel(), y.kernel()))


def _flat(x: Vec) -> Vec:
    if x.type != "list":
        return x
    return x.to("character" if any(lift(item).type == "character" for item in x.data) else "double")


def _as_date(x: Vec, other: Vec) -> Vec:
    if other.type == "date" and x.type == "character":
        return lift(np.array(x.texts(), "M8[D]"))
    return x


def eq(x: Any, y: Any) -> Any:
    """``x == y``"""
    return cellwise(partial(_compared, "=="), x, y, as_matrix=True)


def ne(x: Any, y: Any) -> Any:
    """``x != y``"""
    return cellwise(partial(_compared, "!="), x, y, as_matrix=True)


def lt(x: Any, y: Any) -> Any:
    """``x < y``"""
    return cellwise(partial(_compared, "<"), x, y, as_matrix=True)


def le(x: Any, y: Any) -> Any:
    """``x <= y``"""
    return cellwise(partial(_compared, "<="), x, y, as_matrix=True)


def gt(x: Any, y: Any) -> Any:
    """``x > y``"""
    return cellwise(partial(_compared, ">"), x, y, as_matrix=True)


def ge(x: Any, y: Any) -> Any:
    """``x >= y``"""
    return cellwise(partial(_compared, ">="), x, y, as_matrix=True)


def _connected(operator: str, x: Vec, y: Vec) -> Vec:
    return from_kernel(logic.connect(operator, x.kernel(), y.kernel()))


def both(x: Any, y: Any) -> Any:
    """``x & y``"""
    return cellwise(partial(_connected, "&"), x, y, as_matrix=True)


def either(x: Any, y: Any) -> Any:
    """``x | y``"""
    return cellwise(partial(_connected, "|"), x, y, as_matrix=True)


def negate(x: Any) -> Any:
    """``!x``"""
    return cellwise(lambda v: from_kernel(logic.negate(v.kernel())), x, as_matrix=True)


def xor(x: Any, y: Any) -> Any:
    return both(either(x, y), negate(both(x, y)))


def _one_truth(x: Any) -> Vec:
    value = lift(x)
    if len(value) != 1:
        raise DataError(f"a condition must have one element, not {len(value)}")
    return value.bare().to("logical")


def scalar_and(x: Any, later: Any) -> Any:
    """``x && later()``, which calls the function only if it must."""
    first = _one_truth(x)
    return False if first.data[0] == 0 else both(first, _one_truth(later()))


def scalar_or(x: Any, later: Any) -> Any:
    """``x || later()``, which calls the function only if it must."""
    first = _one_truth(x)
    return True if first.data[0] == 1 else either(first, _one_truth(later()))


def truth(x: Any) -> bool:
    """Return the condition of an ``if`` or a ``while``, which must not be missing."""
    value = _one_truth(x)
    if value.missing[0]:
        raise DataError("a condition is missing, where TRUE or FALSE is needed")
    return bool(value.data[0])


def is_in(x: Any, table: Any) -> Any:
    """``x %in% table``, in which NA matches NA."""
    value = lift(x)
    found = logicals(first_matches(_flat(value), _flat(lift(table))) >= 0)
    return found.shaped_like(value.unnamed()).python()


def on_numbers(function: Callable[..., Any], *operands: Any) -> Any:
    def compute(*parts: Vec) -> Vec:
        return with_nan(doubles(function(*(part.numbers() for part in parts))), *parts)

    return cellwise(compute, *operands)
