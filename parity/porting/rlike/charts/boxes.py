"""Box plots, with Tukey's hinges."""

from itertools import product
from typing import Any

import numpy as np

from parity.porting.rlike.charts.colours import colours_of, cycled
from parity.porting.rlike.charts.device import note
from parity.porting.rlike.charts.marks import begin, hold, label_axis, numbers_of
from parity.rlang.runtime.arguments import words
from parity.rlang.runtime.base.factors import as_factor
from parity.rlang.runtime.stats.summaries import fivenum
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, doubles, matrix_of, strings

_NOTCH = 1.58
BOX = ("ymin", "lower", "middle", "upper", "ymax")


def whiskers(x: Any, hinges: Any, coef: float) -> tuple[Any, Any]:
    """Return the five numbers of a box with these hinges and median, and the values beyond."""
    reach = coef * (hinges[2] - hinges[0])
    outside = (x < hinges[0] - reach) | (x > hinges[2] + reach)
    inside = x[~outside]
    return np.array([inside.min(), *hinges, inside.max()]), x[outside]


def _box(x: Any, coef: float) -> tuple[Any, int, Any, Any]:
    x = x[~np.isnan(x)]
    if not len(x):
        return np.full(5, np.nan), 0, np.full(2, np.nan), x
    five = lift(fivenum(x)).data
    hinges = five[1:4]
    five, outliers = whiskers(x, hinges, coef) if coef else (five, x[:0])
    notch = _NOTCH * (hinges[2] - hinges[0]) / np.sqrt(len(x))
    return five, len(x), hinges[1] + np.array([-notch, notch]), outliers


def boxplot_stats(x: RValue, coef: RValue = 1.5) -> dict[str, Any]:
    """grDevices' `boxplot.stats`: a box's five numbers, its count, its notch and its outliers."""
    parts = zip(("stats", "n", "conf", "out"), _box(numbers_of(x), coef), strict=True)
    return {name: doubles(part).python() for name, part in parts}


def _groups(parts: tuple[Any, ...], by: Any) -> tuple[list[Any], list[str]]:
    first = lift(parts[0])
    if by is not None:
        factors = [lift(as_factor(column)) for column in by][::-1]
        groups, names = [], []
        for codes in product(*(range(len(factor.levels)) for factor in factors)):
            pairs = list(zip(factors, codes, strict=True))
            own = np.all([factor.data == code + 1 for factor, code in pairs], axis=0)
            groups.append(numbers_of(first)[own])
            names.append(".".join(factor.levels[code] for factor, code in pairs[::-1]))
        return groups, names
    if first.type == "list":
        groups, given = [numbers_of(item) for item in first.items()], first.names
    elif len(first.dim) == 2:
        groups, given = list(first.grid().T), first.dimnames[1]
    else:
        groups, given = [numbers_of(part) for part in parts], None
    return groups, words(given or list(range(1, len(groups) + 1)))


def boxplot(
    *x: RValue,
    by: RValue = None,
    range: RValue = 1.5,
    names: RValue = None,
    horizontal: bool = False,
    notch: bool = False,
    outline: bool = True,
    plot: bool = True,
    col: RValue = "lightgray",
    **frame: Any,
) -> dict[str, Any]:
    """graphics' `boxplot`: draw a box for each vector or column, or each group of the factors in
    `by`.
    """
    groups, labels = _groups(x, by)
    labels = labels if names is None else cycled(words(names), len(groups))
    stats, sizes, notches, outliers = zip(*(_box(group, range) for group in groups), strict=True)
    places = np.arange(1, len(groups) + 1)
    beyond, owners = np.concatenate(outliers), np.repeat(places, [len(out) for out in outliers])
    if plot:
        ax, keys = begin(**frame), ("whislo", "q1", "med", "q3", "whishi", "cilo", "cihi", "fliers")
        boxes = [
            dict(zip(keys, (*five, *ends, out), strict=True))
            for five, ends, out in zip(stats, notches, outliers, strict=True)
        ]
        drawn = ax.bxp(
            boxes,
            widths=0.7,
            orientation="horizontal" if horizontal else "vertical",
            patch_artist=True,
            shownotches=notch,
            showfliers=outline,
            medianprops={"color": "black", "linewidth": 2.5},
            whiskerprops={"linestyle": "dashed"},
        )
        for box, fill in zip(drawn["boxes"], cycled(colours_of(col), len(boxes)), strict=True):
            box.set_facecolor(fill)
        shown = labels if len(labels) > 1 or by is not None else [""]
        label_axis(ax, "y" if horizontal else "x", places, shown)
        hold(ax)
        note("boxes", x=places, label=labels, **dict(zip(BOX, np.transpose(stats), strict=True)))
        note("outliers", x=owners, y=beyond)
    return {
        "stats": matrix_of(doubles(stats), 5, len(groups)).python(),
        "n": doubles(sizes).python(),
        "conf": matrix_of(doubles(notches), 2, len(groups)).python(),
        "out": doubles(beyond).python(),
        "group": doubles(owners).python(),
        "names": strings(labels).python(),
    }
