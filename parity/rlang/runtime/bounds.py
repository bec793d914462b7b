"""R's ``round``, ``pmin`` and ``pmax``."""

import math

import numpy as np

from parity.rlang.text.number_format import round_to
from parity.rlang.values.coercion import Refusal, Value, aligned, flag, numbers, numeric, single

# A double has no digit further than this from the decimal point that rounding could change.
_FURTHEST = 308


def rounded(x: Value, digits: Value | None = None) -> Value:
    places = 0 if digits is None else math.floor(single(digits, "digits") + 0.5)
    if abs(places) > _FURTHEST:
        raise Refusal(f"digits must be from -{_FURTHEST} to {_FURTHEST}")
    if places == 0:
        return numeric(np.rint(numbers(x)))
    return numeric([round_to(number, places) for number in numbers(x).tolist()])


def _extreme(beats: np.ufunc, parts: tuple[Value, ...], na_rm: Value | None) -> Value:
    if not parts:
        raise Refusal("this needs at least one value")
    skip = flag(na_rm, "na.rm", False)
    best, *others = (numbers(part) for part in aligned(*parts))
    for other in others:
        best = np.where(beats(other, best) | np.isnan(best if skip else other), other, best)
    return numeric(best, all(part.whole for part in parts))


def pmin(*parts: Value, na_rm: Value | None = None) -> Value:
    return _extreme(np.less, parts, na_rm)


def pmax(*parts: Value, na_rm: Value | None = None) -> Value:
    return _extreme(np.greater, parts, na_rm)
