"""dplyr's functions that choose a value for each element."""

from typing import Any

import numpy as np

from parity.rlang.runtime.base.operators import both, ge, le, negate
from parity.rlang.runtime.base.sequences import length, unique
from parity.rlang.runtime.data.vectors import Unsupported, lift, logicals
from parity.rlang.runtime.tidy.joins import common

__all__ = ["between", "case_when", "if_else", "n_distinct"]


def case_when(*cases: tuple[Any, Any], _default: Any = None) -> Any:
    """Return for each element the value of the first (condition, value) whose condition holds."""
    pairs = [(lift(test), lift(value)) for test, value in cases]
    pairs.append((logicals([1]), logicals([0], True) if _default is None else lift(_default)))
    size = next((len(x) for pair in pairs for x in pair if len(x) != 1), 1)
    first = np.argmax([test.recycled(size).data == 1 for test, _ in pairs], axis=0)
    values = common([value.bare().recycled(size) for _, value in pairs])
    return values.take(first * size + np.arange(size)).python()


def if_else(condition: Any, true: Any, false: Any, missing: Any = None) -> Any:
    return case_when((condition, true), (negate(condition), false), _default=missing)


def between(x: Any, left: Any, right: Any) -> Any:
    if lift(x).type == "factor":
        raise Unsupported("between() of a factor")
    return both(ge(x, left), le(x, right))


def n_distinct(x: Any) -> np.int64:
    return np.int64(len(unique(x))) if getattr(x, "ndim", 0) == 2 else length(unique(x))
