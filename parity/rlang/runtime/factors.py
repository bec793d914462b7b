"""R's ``factor`` and ``cut``, with their labels."""

from itertools import pairwise

import numpy as np

from parity.rlang.text.number_format import format_g
from parity.rlang.values.coercion import (
    MAX_SEQUENCE,
    Floats,
    Refusal,
    Value,
    as_text,
    by_level,
    flag,
    labelled,
    number_labels,
    numbers,
    numeric,
    single,
    texts,
)
from parity.rlang.values.robject import NA_REAL
from parity.rlang.values.vector import Kind

# cut() adds digits to its labels until they differ, up to this many.
_MOST_DIGITS = 12


def factor(
    x: Value,
    levels: Value | None = None,
    labels: Value | None = None,
    *,
    ordered: Value | None = None,
    nmax: Value | None = None,
) -> Value:
    """R's ``factor``. With `nmax` the `levels` are all there can be, so another is refused."""
    kind: Kind = "ordered" if flag(ordered, "ordered", x.kind == "ordered") else "factor"
    if levels is None and not x.coded:
        result = labelled(kind, *number_labels(x))
    else:
        if levels is None:
            names = [x.levels[code - 1] for code in np.unique(x.values) if code]
        else:
            names = [name for name in texts(levels) if name is not None]
        if labels is None and len(set(names)) < len(names):
            raise Refusal("a level is listed twice")
        place = {name: at for at, name in reversed(list(enumerate(names)))}
        text = as_text(x)
        positions = by_level(text, [place.get(level, -1) for level in text.levels], -1)
        if nmax is not None and (unknown := [name for name in text.levels if name not in place]):
            raise Refusal(f"the level {unknown[0]!r} was not there when the model was fitted")
        result = Value(kind, (positions + 1).astype(np.int32), tuple(names))
    if labels is None:
        return result
    count = len(result.levels)
    if len(labels) == 1 and count != 1:
        names = [f"{_labels(labels, 1)[0]}{number}" for number in range(1, max(count, 1) + 1)]
    else:
        names = _labels(labels, count)
    return labelled(kind, result.values - 1, names)


def ordered(x: Value, levels: Value | None = None, labels: Value | None = None) -> Value:
    return factor(x, levels, labels, ordered=numeric([1]))


def as_factor(x: Value) -> Value:
    return x if x.is_factor else factor(x)


def as_ordered(x: Value) -> Value:
    return x if x.kind == "ordered" else ordered(x)


def _labels(labels: Value, count: int) -> list[str]:
    if len(labels) != count:
        raise Refusal(f"there are {len(labels)} labels for {count} levels")
    names = [name for name in texts(labels) if name is not None]
    if len(names) != count:
        raise Refusal("a label cannot be NA")
    return names


def cut(
    x: Value,
    breaks: Value,
    labels: Value | None = None,
    include_lowest: Value | None = None,
    right: Value | None = None,
    dig_lab: Value | None = None,
    ordered_result: Value | None = None,
) -> Value:
    values = numbers(x)
    if x.kind == "logical":
        raise Refusal("this needs numbers and was given TRUE and FALSE")
    edges = even_edges(values, single(breaks, "breaks")) if len(breaks) == 1 else _edges(breaks)
    on_right, closed = flag(right, "right", True), flag(include_lowest, "include.lowest", False)
    count = len(edges) - 1
    positions = np.searchsorted(edges, values, "left" if on_right else "right") - 1
    if closed:
        positions[values == edges[0 if on_right else -1]] = 0 if on_right else count - 1
    positions[positions == count] = -1
    if labels is None:
        digits = 3 if dig_lab is None else int(single(dig_lab, "dig.lab"))
        names = _interval_labels(edges, digits, on_right, closed)
    elif labels.kind == "logical" and labels.values.tolist() == [0]:
        return numeric(np.where(positions < 0, NA_REAL, positions + 1), integer=True)
    else:
        names = _labels(labels, count)
    kind: Kind = "ordered" if flag(ordered_result, "ordered_result", False) else "factor"
    return labelled(kind, positions, names)


def _edges(breaks: Value) -> Floats:
    edges = np.sort(numbers(breaks)[~breaks.missing])
    if len(edges) < 2 or (edges[1:] == edges[:-1]).any():
        raise Refusal("breaks must be two or more different numbers, none of them repeated")
    return edges


def even_edges(values: Floats, intervals: float) -> Floats:
    """Divide the range evenly, and widen it by a thousandth so that it holds both extremes."""
    if not 2 <= intervals <= MAX_SEQUENCE:
        raise Refusal(f"the number of intervals must be from 2 to {MAX_SEQUENCE:,}")
    present = values[~np.isnan(values)]
    if not len(present) or not np.isfinite(np.ptp(present)):
        raise Refusal("equal intervals need values with a finite range; list the breaks instead")
    low, high, count = present.min(), present.max(), int(intervals)
    margin = (high - low or abs(low) or 1) / 1000
    start, stop = (low, high) if low < high else (low - margin, high + margin)
    edges = start + np.arange(count + 1) * ((stop - start) / count)
    edges[0], edges[-1] = low - margin, high + margin
    return edges


def _interval_labels(edges: Floats, digits: int, on_right: bool, closed: bool) -> list[str]:
    if not 1 <= digits <= 50:
        raise Refusal("dig.lab must be from 1 to 50")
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
