"""Numbers too round to have come from rounding noise: counts, identifiers and amounts.

A computed double has about 16 digits, and is round only by chance. The fewer digits a pair has, the
less evidence is needed: one short pair speaks for itself, and a longer one only if all the other
values are as round.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

#: An `rtol` above this states a real gap, and so applies to short decimals too.
NOISE = 1e-5
_DECIMALS = 6
#: The significant digits of a short decimal among any values, and among short ones.
_ALONE, _TOGETHER = 11, 13
#: Below this a whole number counts among any values, and an amount in cents among such amounts.
_LARGE = 1e13


def whole_pairs(a: NDArray[Any], b: NDArray[Any], limit: float) -> NDArray[np.bool_]:
    """Return where both are whole numbers. From `limit` on, a double is whole by its size."""
    whole, sizes = (a == np.round(a)) & (b == np.round(b)), np.maximum(np.abs(a), np.abs(b))
    return whole & (sizes < (limit if (whole | ~np.isfinite(sizes)).all() else _LARGE))


def other_decimals(a: NDArray[Any], b: NDArray[Any]) -> NDArray[np.bool_]:
    """Return where both are short decimals, and not the same one."""
    both = np.stack([a, b])
    absent = ~np.isfinite(both)
    if (absent | ((np.abs(both) < _LARGE) & (np.round(both, 2) == both))).all():
        return a != b
    short = _short(both, _TOGETHER)
    if (np.isnan(short) & ~absent).any():
        short = _short(both, _ALONE)
    gaps = np.abs(short[0] - short[1])
    # A whole number with a remainder below a cent is what noise looks like.
    return np.where((short % 1 == 0).any(axis=0), gaps > 0.0099, gaps > 0)


def _short(values: NDArray[Any], digits: int) -> NDArray[Any]:
    """Return the decimal of so many digits that each value is, or else NaN.

    An amount in cents is often a sum, and so may be off in its last bit.
    """
    decimals = np.minimum(digits - 1 - np.floor(np.log10(np.abs(values))), _DECIMALS)
    rounded = np.round(values * 10**decimals) / 10**decimals
    near = np.abs(rounded - values) <= np.spacing(np.abs(values))
    near &= (rounded == values) | (rounded == np.round(values, 2))
    return np.where(near & (decimals >= 0), rounded, np.nan)
