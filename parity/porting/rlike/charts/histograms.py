"""Histograms, with R's breaks."""

import math
from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.porting.rlike.charts.marks import begin, draw_rectangles, draw_texts, hold
from parity.rlang.runtime.arguments import choice
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported, doubles, integers

#: A value this near to a break, as a share of a bin, counts as on it.
_FUZZ = 1e-7


class Histogram(dict[str, Any]):
    """What R's ``hist`` returns: `breaks`, `counts`, `density`, `mids`, `xname` and `equidist`."""


def round_breaks(low: float, high: float, n: float) -> Any:
    """Return about `n` intervals over a range, each 1, 2 or 5 times a power of ten wide."""
    cell = (high - low) / max(int(n), 1)
    if high == low:
        size = abs(high) or 1
        cell = 0.75 * (9 + size / 10 if size > 10 else size)
    unit = base = 10.0 ** math.floor(math.log10(cell))
    # The help page of pretty() gives these biases towards the larger unit.
    for factor, bias in ((2, 1.5), (5, 2.75), (10, 1.5)):
        if factor * base - cell < bias * (cell - unit):
            unit = factor * base
    first, last = math.floor(low / unit + 1e-10), math.ceil(high / unit - 1e-10)
    if first == last:
        first, last = (first - 1, last) if first >= 0 else (first, last + 1)
    return np.arange(first, last + 1) * unit


def pretty(x: RValue, n: RValue = 5) -> RValue:
    """R's `pretty`: round numbers that span the values in about `n` steps."""
    values = lift(x).numbers()
    values = values[np.isfinite(values)]
    if not len(values) or not np.ptp(values):
        raise Unsupported("pretty() of values that have no range")
    return doubles(round_breaks(values.min(), values.max(), n)).python()


def _bin_count(x: Any, rule: str) -> float:
    rule = choice(rule.lower(), "sturges", "scott", "fd", "freedman-diaconis")
    if rule == "sturges":
        return math.ceil(math.log2(len(x)) + 1)
    spread = (
        3.5 * np.std(x, ddof=1) if rule == "scott" else 2 * np.ptp(np.quantile(x, (0.25, 0.75)))
    )
    return math.ceil(np.ptp(x) / (spread * len(x) ** (-1 / 3))) if spread > 0 else 1


def bin_of(x: Any, breaks: Any, right: bool = True, fuzz: float = _FUZZ) -> Any:
    """Return each value's bin from 0, or -1 outside. The outermost breaks are both inside."""
    shifts = np.full(len(breaks), fuzz if right else -fuzz)
    shifts[[0, -1]] = -fuzz, fuzz
    edges = breaks + shifts * np.median(np.diff(breaks))
    bins = np.searchsorted(edges, x, "left" if right else "right") - 1
    return np.where(bins < len(breaks) - 1, bins, -1)


def hist(
    x: RValue,
    breaks: RValue = "Sturges",
    freq: RValue = None,
    probability: RValue = None,
    right: bool = True,
    nclass: RValue = None,
    plot: bool = True,
    *,
    xname: str = "x",
    labels: RValue = False,
    col: RValue = "lightgray",
    border: RValue = "black",
    **frame: Any,
) -> Histogram:
    """graphics' `hist`: draw the counts in R's bins, and return them.

    `xname` is what R calls `x` in titles.
    """
    values = lift(x).numbers()
    values = values[np.isfinite(values)]
    if not len(values):
        raise DataError("hist() got no finite values")
    breaks = breaks if nclass is None else nclass
    edges = lift(_bin_count(values, breaks) if isinstance(breaks, str) else breaks).numbers()
    edges = np.sort(edges) if len(edges) > 1 else round_breaks(values.min(), values.max(), edges[0])
    bins, widths = bin_of(values, edges, right), np.diff(edges)
    if (bins < 0).any():
        raise DataError("the breaks of hist() do not span the values")
    counts = np.bincount(bins, minlength=len(widths))
    result = Histogram(
        breaks=doubles(edges).python(),
        counts=integers(counts).python(),
        density=doubles(counts / (len(values) * widths)).python(),
        mids=doubles((edges[1:] + edges[:-1]) / 2).python(),
        xname=xname,
        equidist=bool(np.ptp(widths) < _FUZZ * np.ptp(edges)),
    )
    if plot:
        freq = freq if probability is None else not probability
        draw_histogram(result, labels=labels, freq=freq, col=col, border=border, **frame)
    return result


def draw_histogram(
    x: Histogram,
    *,
    labels: Any = False,
    freq: Any = None,
    col: Any = "lightgray",
    border: Any = "black",
    **frame: Any,
) -> None:
    freq = x["equidist"] if freq is None else freq
    name = x["xname"]
    titles: dict[str, Any] = {"main": f"Histogram of {name}", "xlab": name}
    titles["ylab"] = "Frequency" if freq else "Density"
    ax = begin(**titles | frame)
    edges, heights = lift(x["breaks"]).data, lift(x["counts" if freq else "density"]).data
    draw_rectangles(ax, edges[:-1], 0, edges[1:], heights, col=col, border=border)
    hold(ax)
    if labels is not False:
        texts = lift(np.round(heights, 3) if labels is True else labels).texts()
        draw_texts(lift(x["mids"]).data, heights, texts, pos=3)
