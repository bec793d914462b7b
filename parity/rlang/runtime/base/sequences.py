"""Sequences, repeats and differences."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import count, number
from parity.rlang.runtime.base.operators import subtract
from parity.rlang.runtime.base.vectors import length
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported

#: R's seq() keeps a last step that rounding has pushed this far past the end.
_SEQ_FUZZ = 1e-10
#: R allows for this much rounding error at the end of a:b.
_RANGE_SLACK = float(np.finfo(np.float32).eps)


def seq_len(length_out: RValue) -> NDArray[np.int64]:
    """R's `seq_len`: the integers from 1 to this one."""
    return np.arange(1, count(length_out, "the length") + 1)


def seq_along(along_with: RValue) -> NDArray[np.int64]:
    """R's `seq_along`: the positions of the elements, from 1."""
    return seq_len(length(along_with))


def seq(
    start: RValue = None,
    stop: RValue = None,
    by: RValue = None,
    length_out: RValue = None,
    along_with: RValue = None,
) -> NDArray[Any]:
    """R's `seq`, `seq.int` and `:`: evenly spaced numbers. `start` and `stop` are ``from`` and
    ``to``, inclusive.

    Examples
    --------
    >>> seq(0.5, 2, 0.5).tolist(), seq(3, 1).tolist()
    ([0.5, 1.0, 1.5, 2.0], [3, 2, 1])
    """
    if any(lift(end).type in ("date", "factor") for end in (start, stop)):
        raise Unsupported("a sequence of dates or factors")
    if along_with is not None:
        length_out = length(along_with)
    if length_out is not None:
        return _of_length(start, stop, by, math.ceil(number(length_out, "length_out")))
    if stop is None and by is None and start is not None:
        return seq(1, start) if length(start) == 1 and lift(start).is_number else seq_along(start)
    first, last = (1.0 if end is None else number(end, "each end") for end in (start, stop))
    if by is None:
        if not math.isfinite(first + last):
            raise DataError("each end of a sequence must be finite")
        steps = np.arange(int(abs(last - first) + 1 + _RANGE_SLACK))
        span = first + steps if first <= last else first - steps
        return span.astype(np.int64) if first.is_integer() and abs(span).max() < 2**31 else span
    step = number(by, "by")
    is_whole = _are_integers(start, by) and _are_integers(stop, by)
    if first == last:
        return np.array([first], np.int64 if is_whole else float)
    if step == 0 or (last - first) / step < 0:
        raise DataError("the step of a sequence has the wrong sign")
    values = first + np.arange(int((last - first) / step + _SEQ_FUZZ) + 1) * step
    values = np.minimum(values, last) if step > 0 else np.maximum(values, last)
    return values.astype(np.int64) if is_whole else values


def _are_integers(*parts: Any) -> bool:
    return all(lift(part).type == "integer" for part in parts)


def _of_length(start: Any, stop: Any, by: Any, size: int) -> NDArray[Any]:
    steps = np.arange(size, dtype=float)
    if start is None and stop is None and by is None:
        return seq_len(size)
    if start is None or stop is None:
        step = 1.0 if by is None else number(by, "by")
        if stop is None:
            values = (1.0 if start is None else number(start)) + steps * step
        else:
            values = number(stop) - steps[::-1] * step
        is_whole = _are_integers(start if stop is None else stop, by)
        return values.astype(np.int64) if is_whole else values
    if by is not None:
        raise DataError("seq() was given too many arguments")
    first, last = number(start), number(stop)
    values = first + steps * ((last - first) / max(size - 1, 1))
    values[1:][-1:] = last
    return values


def rep(x: RValue, times: RValue = 1, length_out: RValue = None, each: RValue = 1) -> RValue:
    """R's `rep` and `rep.int`: the vector so many `times`, or each element repeated, up to a
    length.
    """
    value = lift(x)
    places, repeats = np.repeat(np.arange(len(value)), count(each, "each")), lift(times).numbers()
    if length_out is not None:
        size = count(length_out, "length_out")
        places = np.resize(places, size) if len(places) else np.full(size, -1)
    elif len(repeats) == 1:
        places = np.tile(places, count(times, "times"))
    else:
        places = np.repeat(places, repeats.astype(int))
    return value.take(places).python()


def rep_len(x: RValue, length_out: RValue) -> RValue:
    """R's `rep_len`: the vector repeated up to a length."""
    return rep(x, length_out=length_out)


def diff(x: RValue, lag: int = 1) -> RValue:
    """R's `diff`: each element less the one that is `lag` places before it."""
    value = lift(x)
    if len(value.dim) > 1:
        raise Unsupported("diff() of a matrix")
    later = value.take(np.arange(int(lag), len(value)))
    return subtract(later, value.bare().take(np.arange(len(later))))
