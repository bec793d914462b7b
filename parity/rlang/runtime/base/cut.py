"""Numbers sorted into intervals: ``cut`` and ``findInterval``."""

from itertools import pairwise

import numpy as np

from parity.base.errors import DataError
from parity.rlang.runtime.arguments import count, number
from parity.rlang.runtime.base.factors import labels_for, relabelled
from parity.rlang.text.number_format import format_g
from parity.rlang.values.keeping import row_by_row
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import NA, Floats, RValue, Unsupported, Vec, integers, strings

#: cut() adds digits to its labels until they differ, up to this many.
_MOST_DIGITS = 12
_MOST_INTERVALS = 1_000_000


def cut(
    x: RValue,
    breaks: RValue,
    labels: RValue = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: RValue = 3,
    ordered_result: bool = False,
) -> RValue:
    """R's `cut`: a factor of the interval that each number lies in, with R's labels.

    Examples
    --------
    >>> cut([3, 50], [0, 6.5, 90]).tolist()
    ['(0,6.5]', '(6.5,90]']
    """
    value = lift(x)
    if value.type == "date":
        raise Unsupported("cut() of dates")
    values, given = value.numbers(), lift(breaks)
    if value.type == "logical":
        raise DataError("this needs numbers and was given TRUE and FALSE")
    edges = even_edges(values, number(given, "breaks")) if len(given) == 1 else _edges(given)
    positions = np.searchsorted(edges, values, "left" if right else "right") - 1
    if include_lowest:
        positions[values == edges[0 if right else -1]] = 0 if right else len(edges) - 2
    positions[positions == len(edges) - 1] = -1
    if labels is None:
        digits = count(dig_lab, "dig.lab")
        labels = strings(_interval_labels(edges, digits, right, include_lowest))
    if lift(labels).type == "logical" and lift(labels).data.tolist() == [0]:
        result = integers(np.where(positions < 0, NA, positions + 1))
    else:
        result = relabelled(positions, labels_for(labels, len(edges) - 1))
        result = result.but(ordered=bool(ordered_result))
    return result.shaped_like(value.unnamed()).series()


def _edges(breaks: Vec) -> Floats:
    edges = np.sort(breaks.numbers()[~breaks.missing])
    if len(edges) < 2 or (edges[1:] == edges[:-1]).any():
        raise DataError("breaks must be two or more different numbers, none of them repeated")
    return edges


def even_edges(values: Floats, intervals: float) -> Floats:
    """Divide the range evenly, and widen it by a thousandth so that it holds both extremes."""
    if not 2 <= intervals <= _MOST_INTERVALS:
        raise DataError(f"the number of intervals must be from 2 to {_MOST_INTERVALS:,}")
    present = values[~np.isnan(values)]
    if not len(present) or not np.isfinite(np.ptp(present)):
        raise DataError("equal intervals need values with a finite range; list the breaks instead")
    low, high, count = present.min(), present.max(), int(intervals)
    margin = (high - low or abs(low) or 1) / 1000
    start, stop = (low, high) if low < high else (low - margin, high + margin)
    edges = start + np.arange(count + 1) * ((stop - start) / count)
    edges[0], edges[-1] = low - margin, high + margin
    return edges


def _interval_labels(edges: Floats, digits: int, on_right: bool, closed: bool) -> list[str]:
    if not 1 <= digits <= 50:
        raise DataError("dig.lab must be from 1 to 50")
    for shown in range(digits, max(digits, _MOST_DIGITS) + 1):
        ends = [format_g(edge + 0.0, shown) for edge in edges.tolist()]
        if all(low != high for low, high in pairwise(ends)):
            break
    else:
        return [f"Range_{number}" for number in range(1, len(edges))]
    if (ends[0], ends[-1]) == ("-Inf", "Inf"):
        ends[-1] = " Inf"  # R pads the two to one width.
    names = [f"({low},{high}]" if on_right else f"[{low},{high})" for low, high in pairwise(ends)]
    if closed and on_right:
        names[0] = "[" + names[0][1:]
    elif closed:
        names[-1] = names[-1][:-1] + "]"
    return names


@row_by_row("x")
def find_interval(
    x: RValue,
    vec: RValue,
    rightmost_closed: bool = False,
    all_inside: bool = False,
    left_open: bool = False,
) -> RValue:
    """R's `findInterval`: for each number, how many of the sorted edges it has reached."""
    values, edges = lift(x).to("double").data, lift(vec).numbers()
    if not (np.diff(edges) >= 0).all() or np.isnan(edges).any():
        raise DataError("the edges of the intervals must be sorted, and none missing")
    found = np.searchsorted(edges, values, "left" if left_open else "right")
    if rightmost_closed and len(edges):
        found[values == edges[0 if left_open else -1]] = 1 if left_open else len(edges) - 1
    found = np.clip(found, 1, len(edges) - 1) if all_inside else found
    return Vec("integer", np.where(np.isnan(values), NA, found)).python()
