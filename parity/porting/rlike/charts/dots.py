"""Pictures of one vector's values as dots."""

from typing import Any

import numpy as np

from parity.porting.rlike.charts.additions import abline
from parity.porting.rlike.charts.marks import begin, draw_xy, hold, label_axis
from parity.rlang.runtime.stats.random import runif
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported, doubles


def jitter(x: RValue, factor: RValue = 1, amount: RValue = None) -> RValue:
    """R's `jitter`: add even noise: by default, up to a fifth of the smallest gap
    between values.
    """
    given = lift(x)
    finite = given.numbers()[np.isfinite(given.data)]
    span = np.ptp(finite) or abs(finite[0]) or 1
    if amount is None:
        distinct = np.unique(np.round(finite, 3 - int(np.floor(np.log10(span)))))
        gap = np.diff(distinct).min() if len(distinct) > 1 else (distinct[0] or span) / 10
        amount = factor / 5 * abs(gap)
    amount = amount or factor * (span / 50)
    noise = lift(runif(len(given), -amount, amount)).data
    return doubles(given.data + noise).shaped_like(given).python()


def dotchart(x: RValue, labels: RValue = None, *, pch: RValue = 1, **frame: Any) -> None:
    """graphics' `dotchart`: draw each value as a dot on a line of its own."""
    values = lift(x)
    if len(values.dim) > 1:
        raise Unsupported("dotchart() of a matrix")
    ax, places = begin(**frame), np.arange(1.0, len(values) + 1)
    draw_xy(ax, values.numbers(), places, pch=pch)
    label_axis(ax, "y", places, (values.names or places) if labels is None else labels)
    ax.grid(axis="y", linestyle="dotted")
    hold(ax)


def qqnorm(y: RValue, *, col: RValue = 1, pch: RValue = 1, **frame: Any) -> dict[str, Any]:
    """stats' `qqnorm`: plot the values against those that a normal sample would have."""
    from scipy.special import ndtri

    values = lift(y).numbers()
    known = ~np.isnan(values)
    ranks, expected = values[known].argsort(kind="stable").argsort() + 1, values.copy()
    shift = 3 / 8 if len(ranks) <= 10 else 1 / 2
    expected[known] = ndtri((ranks - shift) / (len(ranks) + 1 - 2 * shift))
    titles: dict[str, Any] = {
        "main": "Normal Q-Q Plot",
        "xlab": "Theoretical Quantiles",
        "ylab": "Sample Quantiles",
    }
    ax = begin(**titles | frame)
    draw_xy(ax, expected, values, col=col, pch=pch)
    hold(ax)
    return {"x": doubles(expected).python(), "y": y}


def qqline(y: RValue, **pen: Any) -> None:
    """stats' `qqline`: add the line through the quartiles."""
    from scipy.special import ndtri

    lower, upper = np.nanquantile(lift(y).numbers(), (0.25, 0.75))
    abline((lower + upper) / 2, (upper - lower) / (2 * ndtri(0.75)), **pen)
