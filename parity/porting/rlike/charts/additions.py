"""What is added to the last plot: straight lines, shapes, axes and legends."""

from typing import Any

import numpy as np

from parity.porting.rlike.charts.colours import NONE, colours_of, cycled, line_styles, markers_of
from parity.porting.rlike.charts.device import last_panel, note, plain
from parity.porting.rlike.charts.marks import coordinates, draw_rectangles, label_axis, numbers_of
from parity.rlang.runtime.arguments import choice, words
from parity.rlang.runtime.stats.models import coef as coefficients_of
from parity.rlang.values.lifting import is_data, lift
from parity.rlang.values.vectors import RValue

_CORNERS = {
    "topright": "upper right", "topleft": "upper left", "top": "upper center",
    "bottomright": "lower right", "bottomleft": "lower left", "bottom": "lower center",
    "left": "center left", "right": "center right", "center": "center",
}  # fmt: skip


def _pens(count: int, col: Any, lty: Any, lwd: Any) -> list[dict[str, Any]]:
    parts = colours_of(col), line_styles(lty), list(0.9 * np.nan_to_num(numbers_of(lwd)))
    pens = zip(*(cycled(part, count) for part in parts), strict=True)
    return [dict(zip(("color", "linestyle", "linewidth"), pen, strict=True)) for pen in pens]


def abline(
    a: RValue = None,
    b: RValue = None,
    h: RValue = None,
    v: RValue = None,
    reg: RValue = None,
    coef: RValue = None,
    *,
    col: RValue = 1,
    lty: RValue = 1,
    lwd: RValue = 1,
) -> None:
    """graphics' `abline`: add a line by intercept and slope, or a model's, and level or upright
    lines.
    """
    ax, line = last_panel(), next((x for x in (reg, coef, a) if x is not None), None)
    if line is not None:
        given = numbers_of(line if is_data(line) else coefficients_of(line))
        given = given if b is None else [given[0], numbers_of(b)[0]]
        intercept, slope = given[:2] if len(given) > 1 else (0, given[0])
        if np.isfinite([intercept, slope]).all():
            ends = np.array(ax.get_xlim())
            ax.plot(ends, intercept + slope * ends, **_pens(1, col, lty, lwd)[0])
        note("sloped lines", intercept=[intercept], slope=[slope])
    for name, draw, places in (("y", ax.axhline, numbers_of(h)), ("x", ax.axvline, numbers_of(v))):
        for place, pen in zip(places, _pens(len(places), col, lty, lwd), strict=True):
            draw(place, **pen)
        note(f"lines at {name}", at=places)


def segments(
    x0: RValue,
    y0: RValue,
    x1: RValue = None,
    y1: RValue = None,
    col: RValue = 1,
    lty: RValue = 1,
    lwd: RValue = 1,
) -> None:
    """graphics' `segments`: add a straight line between each pair of points."""
    parts = [lift(end) for end in (x0, y0, x0 if x1 is None else x1, y0 if y1 is None else y1)]
    ends = np.array([numbers_of(part.recycled(max(map(len, parts)))) for part in parts])
    for row, pen in zip(ends.T, _pens(ends.shape[1], col, lty, lwd), strict=True):
        last_panel().plot(row[::2], row[1::2], **pen)
    note("segments", **dict(zip(("x0", "y0", "x1", "y1"), ends, strict=True)))


def rect(
    xleft: RValue,
    ybottom: RValue,
    xright: RValue,
    ytop: RValue,
    *,
    col: RValue = None,
    border: RValue = "black",
) -> None:
    """graphics' `rect`: add rectangles, given their edges."""
    edges = map(numbers_of, (xleft, ybottom, xright, ytop))
    draw_rectangles(last_panel(), *edges, col=col, border=border)


def polygon(x: RValue, y: RValue = None, *, col: RValue = None, border: RValue = "black") -> None:
    """graphics' `polygon`: add the shape that has these corners."""
    across, up = coordinates(x, y)
    last_panel().fill(across, up, facecolor=colours_of(col)[0], edgecolor=colours_of(border)[0])
    note("polygons", x=across, y=up, step=np.arange(len(up)))


def rug(x: RValue, *, col: RValue = 1) -> None:
    """graphics' `rug`: add a short stroke at the bottom for each value."""
    ax, places = last_panel(), numbers_of(x)
    ax.vlines(places, 0, 0.03, colours_of(col)[0], lw=0.5, transform=ax.get_xaxis_transform())
    note("lines at x", at=places)


def grid(*, col: RValue = "lightgray", lty: RValue = "dotted", lwd: RValue = 1) -> None:
    """graphics' `grid`: add faint lines at the ticks."""
    last_panel().grid(**_pens(1, col, lty, lwd)[0])


def axis(side: RValue, at: RValue = None, labels: RValue = True, *, las: RValue = 0) -> None:
    """graphics' `axis`: put ticks on the bottom (1), left (2), top (3) or right (4) side."""
    from matplotlib.ticker import AutoLocator

    ax, name = last_panel(), "x" if side in (1, 3) else "y"
    if side > 2:
        ax = ax.secondary_xaxis("top") if side == 3 else ax.secondary_yaxis("right")
    if at is None:
        getattr(ax, f"{name}axis").set_major_locator(AutoLocator())
    elif isinstance(labels, bool):
        label_axis(ax, name, numbers_of(at), at if labels else [""] * len(lift(at)))
    else:
        label_axis(ax, name, numbers_of(at), labels)
    if las in (2, 3):
        ax.tick_params("x", labelrotation=90)


def mtext(text: RValue, side: RValue = 3, *, outer: bool = False) -> None:
    """graphics' `mtext`: write in a margin of the plot or, with `outer`, above the page."""
    ax = last_panel()
    if outer:
        ax.figure.suptitle(plain(text))
        return
    places = {1: (0.5, 0, 0, -42), 2: (0, 0.5, -52, 0), 3: (0.5, 1, 0, 6), 4: (1, 0.5, 36, 0)}
    x, y, *offset = places[side]
    turned = {"rotation": 0 if side % 2 else 90, "ha": "center", "va": "center"}
    ax.annotate(plain(text), (x, y), offset, "axes fraction", "offset points", **turned)


def legend(
    x: RValue,
    y: RValue = None,
    legend: RValue = None,
    fill: RValue = None,
    col: RValue = 1,
    *,
    lty: RValue = None,
    lwd: RValue = None,
    pch: RValue = None,
    bty: str = "o",
    cex: RValue = 1,
    title: RValue = None,
    horiz: bool = False,
    ncol: RValue = 1,
) -> None:
    """graphics' `legend`: add a legend in a corner such as "topright", or with its top left at `x`,
    `y`.
    """
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    ax, labels = last_panel(), words(y if legend is None else legend)
    lty = (0 if lwd is None else 1) if lty is None else lty
    pens = _pens(len(labels), col, lty, 1 if lwd is None else lwd)
    symbols = cycled(markers_of(np.nan if pch is None else pch), len(labels))
    keys: list[Any] = [
        Line2D([], [], marker=marker, markerfacecolor=pen["color"] if filled else NONE, **pen)
        for pen, (marker, filled) in zip(pens, symbols, strict=True)
    ]
    if fill is not None:
        keys = [Patch(fc=colour, ec="black") for colour in cycled(colours_of(fill), len(labels))]
    if isinstance(x, str):
        place: dict[str, Any] = {"loc": _CORNERS[choice(x, *_CORNERS)]}
    else:
        corner = numbers_of(x).min(), numbers_of(y).max()
        place = {"loc": "upper left", "bbox_to_anchor": corner, "bbox_transform": ax.transData}
    if (earlier := ax.get_legend()) is not None:
        ax.add_artist(earlier)
    ax.legend(
        keys,
        [plain(label) for label in labels],
        title=None if title is None else plain(title),
        frameon=bty != "n",
        fontsize=10 * cex,
        ncols=len(labels) if horiz else int(ncol),
        **place,
    )
    note("legends", label=labels)
