"""The well-known slips of a port, recognised from the values alone."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parity.check.same.same_cells import Cells, Difference, Tolerance, matches, unequal

TRANSPOSED = "One is the transpose of the other."
REORDERED_ROWS = "The rows are the same, in another order."
_HALVES = (
    "Each gap is 1 in the last digit, as when halves are rounded in different ways: "
    "R gives 2 for round(2.5) and 0.1 for round(0.15, 1)."
)
_NEAR_ZERO = 1e-6
#: Beyond this many rows, any ratio near 1 is that of n - 1 to n for some n.
_MOST_ROWS = 1e6
_MOST_DECIMALS = 6

_Numbers = NDArray[np.float64]


def slip(ours: Cells, theirs: Cells, tolerance: Tolerance) -> str:
    """Return a sentence on how two arrays of one shape came to differ, if the values show it."""
    numbers = ours.kind == theirs.kind == "numbers" and ours.values.dtype == theirs.values.dtype
    if numbers and (ours.missing == theirs.missing).all():
        a, b = (cells.values[~cells.missing] for cells in (ours, theirs))
        if hint := _counted_from_zero(a, b):
            return hint
    if hint := _rearranged(ours, theirs, tolerance):
        return hint
    differing = unequal(ours, theirs, tolerance)
    usable = numbers and ours.values.dtype.kind == "f"
    if not usable or (ours.missing | theirs.missing)[differing].any():
        return ""
    a, b = ours.values[differing], theirs.values[differing]
    if not (np.isfinite(a) & np.isfinite(b)).all() or np.abs([a, b]).max() > 1e100:
        return ""
    if ours.whole is not None and theirs.whole is not None:
        return ""
    everything = np.append(ours.values[~ours.missing], theirs.values[~theirs.missing])
    everything = everything[np.isfinite(everything)]
    if not _last_digit_apart(a, b, everything):
        return " ".join(filter(None, [_near_zero(a, b), _other_divisor(a, b)]))
    # Any such pair is n - 1 to n, for some n. And R rounds a half to an even whole number.
    return _HALVES if (everything % 1).any() or not (b % 2).any() else ""


def joined(parts: list[list[Difference]]) -> list[Difference]:
    """Return the differences of a value's parts. A slip must account for all that differ."""
    found = [difference for part in parts for difference in part]
    if all(any(d.hint for d in part) for part in parts if part):
        return found
    return [replace(d, hint="") if d.position else d for d in found]


def _counted_from_zero(a: _Numbers, b: _Numbers) -> str:
    if (np.isfinite(a) & (a == np.round(a))).all():
        for step, word in ((1, "less"), (-1, "more")):
            if (a + step == b).all():
                return (
                    f"Ours is 1 {word} throughout. "
                    "If these are positions, R counts from 1 and Python from 0."
                )
    return ""


def _rearranged(ours: Cells, theirs: Cells, tolerance: Tolerance) -> str:
    shape = ours.values.shape
    if len(shape) > 1:
        if matches(ours.arranged(np.transpose), theirs, tolerance):
            return TRANSPOSED
        if matches(ours.arranged(lambda v: v.ravel().reshape(shape, order="F")), theirs, tolerance):
            return "R fills an array column by column; reshape with order='F'."
    if matches(_sorted(ours), _sorted(theirs), tolerance):
        return "The values are the same, in another order." if len(shape) == 1 else REORDERED_ROWS
    return ""


def sort_keys(cells: Cells) -> NDArray[Any]:
    """Return numbers or text by which equal cells sort together."""
    if cells.values.dtype == object:
        return cells.values.astype(str)
    return np.where(cells.missing, np.nan, cells.values.real)


def _sorted(cells: Cells) -> Cells:
    keys = sort_keys(cells).reshape(len(cells.values), -1)
    return cells.taken(np.lexsort(keys.T[::-1]))


def _near_zero(a: _Numbers, b: _Numbers) -> str:
    if np.abs([a, b]).max() >= _NEAR_ZERO:
        return ""
    enough = float(f"1e{math.floor(math.log10(np.abs(a - b).max())) + 1}")
    return f"These are near zero. If that is rounding noise, atol={enough:g} would pass."


def _other_divisor(a: _Numbers, b: _Numbers) -> str:
    """A variance over n is (n - 1) / n of one over n - 1. Each group may have its own n."""
    with np.errstate(all="ignore"):
        for ratio, side in ((a / b, "ours"), (b / a, "theirs")):
            for power in (1, 2):
                n = 1 / (1 - ratio**power)
                whole = np.abs(n - np.round(n)) < 1e-9 + 1e-14 * n**2
                if (whole & (ratio > 0) & (n > 1.5) & (n < _MOST_ROWS)).all() and n.max() > 2.5:
                    sizes = np.unique(np.round(n))
                    size = f", with n = {sizes[0]:,.0f}" if len(sizes) == 1 else ""
                    return (
                        f"This is the gap between dividing by n and by n - 1{size}: R's var and sd "
                        "use n - 1, and NumPy's use n unless given ddof=1."
                        + (" Here it is theirs that has n." if side == "theirs" else "")
                    )
    return ""


def _last_digit_apart(a: _Numbers, b: _Numbers, everything: _Numbers) -> bool:
    for decimals in range(_MOST_DECIMALS + 1):
        scaled = everything * 10**decimals
        if np.allclose(scaled, np.round(scaled), rtol=1e-13, atol=0):
            return np.allclose(np.abs(a - b) * 10**decimals, 1)
    return False
