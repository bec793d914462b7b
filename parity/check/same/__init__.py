"""`assert_same`: is a Python result the same as R's?"""

import math
from numbers import Real
from typing import Any

from parity.base.errors import ControlError
from parity.check.same.same_cells import Difference, Tolerance
from parity.check.same.same_values import compare_values

__all__ = ["RTOL", "Difference", "assert_same", "describe", "differences"]

#: The tolerance of R's all.equal, the square root of a double's precision.
RTOL = 1.5e-8
_SHOWN = 5


def assert_same(ours: Any, theirs: Any, rtol: float = RTOL, atol: float = 0.0) -> None:
    """Raise AssertionError unless two values are the same.

    Structure, labels and missingness must be exact. Numbers must satisfy
    ``abs(ours - theirs) <= atol + rtol * abs(theirs)`` one by one. Trees must be equal bit for
    bit, whatever the tolerance.

    Parameters
    ----------
    ours
        The value under test: anything that can be sent to R.
    theirs
        The reference, usually R's answer.
    rtol, atol
        The relative and the absolute tolerance.

    Examples
    --------
    >>> assert_same([0.1 + 0.2, None], [0.3, None])
    >>> assert_same({"top": 2}, {"top": 3})
    Traceback (most recent call last):
    AssertionError: The values differ in 1 place.
      ours['top']   ours: 2   theirs: 3
    Ours is 1 less throughout. If these are positions, R counts from 1 and Python from 0.
    """
    __tracebackhide__ = True
    if found := differences(ours, theirs, rtol, atol):
        raise AssertionError(describe(found))


def differences(ours: Any, theirs: Any, rtol: float = RTOL, atol: float = 0.0) -> list[Difference]:
    """Return what `assert_same` objects to, structure and labels before the values they hold.

    A long run of differences in one vector is cut short; `Difference.more` counts the rest.

    Examples
    --------
    >>> [str(found) for found in differences([1.0, 2.5], [1.0, 2.0])]
    ['ours[1]   ours: 2.5   theirs: 2.0']
    """
    for name, value in (("rtol", rtol), ("atol", atol)):
        if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
            raise ControlError(f"{name} must be a finite number, 0 or more, not {value!r}")
    return compare_values(ours, theirs, "", Tolerance(float(rtol), float(atol)))


def describe(found: list[Difference]) -> str:
    """Return the first differences, a count of the rest, and the slips that they suggest."""
    total = sum(1 + difference.more for difference in found)
    shown = found[:_SHOWN]
    lines = [f"The values differ in {total:,} place{'' if total == 1 else 's'}."]
    lines += [f"  {difference}" for difference in shown]
    if total > len(shown):
        lines.append(f"  and {total - len(shown):,} more")
    hints = list(dict.fromkeys(difference.hint for difference in found if difference.hint))
    return "\n".join(lines + hints[:_SHOWN])
