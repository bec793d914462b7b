"""The marks that base graphics are made of. Each is drawn, and its data noted."""

from typing import Any

import numpy as np

from parity.base.errors import DataError
from parity.porting.rlike.charts.colours import NONE, colours_of, cycled, line_styles, markers_of
from parity.porting.rlike.charts.device import last_panel, next_panel, note, plain
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import RValue

#: The options that every plot takes, and those for its points and lines.
FRAME = ("main", "sub", "xlab", "ylab", "xlim", "ylim", "log", "axes", "xaxt", "yaxt", "las", "add")
PEN = ("type", "col", "pch", "cex", "lty", "lwd", "bg")
#: For each ``pos``: the offset in points, and the alignment.
_SIDES = {
    1: (0, -5, "center", "top"), 2: (-5, 0, "right", "center"),
    3: (0, 5, "center", "bottom"), 4: (5, 0, "left", "center"),
}  # fmt: skip


def title(
    main: RValue = None, sub: RValue = None, xlab: RValue = None, ylab: RValue = None
) -> None:
    """graphics' `title`: add a heading, or labels of the axes, to the last plot."""
    ax = last_panel()
    if main is not None:
        ax.set_title(plain(main), weight="bold")
    if xlab is not None:
        ax.set_xlabel(plain(xlab))
    if sub is not None:
        ax.set_xlabel(f"{ax.get_xlabel()}\n{plain(sub)}")
    if ylab is not None:
        ax.set_ylabel(plain(ylab))


def begin(
    *,
    xlim: Any = None,
    ylim: Any = None,
    log: str = "",
    axes: bool = True,
    xaxt: str = "s",
    yaxt: str = "s",
    las: Any = 0,
    add: bool = False,
    **titles: Any,
) -> Any:
    """Start a plot, and return its axes."""
    if add:
        return last_panel()
    ax = next_panel()
    title(**titles)
    for name, limits, style in (("x", xlim, xaxt), ("y", ylim, yaxt)):
        if name in log:
            ax.set(**{f"{name}scale": "log"})
        if limits is not None:
            low, high = lift(limits).data
            margin = 0 if name in log else 0.04 * (high - low)
            ax.set(**{f"{name}lim": (low - margin, high + margin)})
        if style == "n" or not axes:
            ax.set(**{f"{name}ticks": []})
    if las in (2, 3):
        ax.tick_params("x", labelrotation=90)
    return ax


def hold(ax: Any) -> None:
    """Fix the limits, since in R what is added to a plot never moves them."""
    ax.set(xlim=ax.get_xlim(), ylim=ax.get_ylim())


def label_axis(ax: Any, side: str, places: Any, labels: Any) -> None:
    getattr(ax, f"set_{side}ticks")(places, [plain(label) for label in lift(labels).texts()])


def numbers_of(value: Any) -> Any:
    return lift(value).to("double").data


def coordinates(x: Any, y: Any = None) -> tuple[Any, Any]:
    """R's ``xy.coords``."""
    if y is None and isinstance(x, dict) and {"x", "y"} <= x.keys():
        x, y = x["x"], x["y"]
    elif y is None and is_frame(x) and x.shape[1] > 1:
        x, y = x.iloc[:, 0], x.iloc[:, 1]
    elif y is None and len(shape := lift(x).dim) == 2 and shape[1] > 1:
        x, y = lift(x).grid().T[:2]
    elif y is None:
        x, y = np.arange(1, len(lift(x)) + 1), x
    across, up = numbers_of(x), numbers_of(y)
    if len(across) != len(up):
        raise DataError(f"x has {len(across)} values and y has {len(up)}")
    return across, up


def draw_xy(
    ax: Any,
    x: Any,
    y: Any,
    type: str = "p",
    *,
    col: Any = 1,
    pch: Any = 1,
    cex: Any = 1,
    lty: Any = 1,
    lwd: Any = 1,
    bg: Any = None,
) -> None:
    """Draw points, a line or both."""
    kind, colours = type[0], np.array(cycled(colours_of(col), max(len(x), 1)))
    seen = np.isfinite(x) & np.isfinite(y)
    for values, scale in ((x, ax.get_xscale()), (y, ax.get_yscale())):
        seen &= (values > 0) | (scale != "log")
    width, style = 0.9 * lift(lwd).data[0], line_styles(lty)[0]
    ax.update_datalim(np.column_stack([x, y])[seen])
    ax.autoscale_view()
    if kind in "lbocsS":
        steps = {"s": "steps-post", "S": "steps-pre"}.get(kind, "default")
        ax.plot(x, y, color=colours[0], linewidth=width, linestyle=style, drawstyle=steps)
        note("lines", x=x[seen], y=y[seen], step=np.arange(seen.sum()))
    if kind == "h":
        ax.vlines(x, 0, y, colors=colours, linewidth=width)
    elif kind in "pbo":
        symbols = markers_of(pch)
        sizes = 28 * np.resize(numbers_of(cex), len(x)) ** 2
        insides = np.array(cycled(colours_of(bg), len(x)))
        for symbol in dict.fromkeys(symbols):
            own = seen & np.resize([other == symbol for other in symbols], len(x))
            marker, is_filled = symbol
            if not own.any():
                continue
            inks: dict[str, Any] = {"c": colours[own]}
            if not is_filled and marker not in "+x":
                inks = {"facecolors": insides[own], "edgecolors": colours[own]}
            ax.scatter(x[own], y[own], sizes[own], marker=marker, linewidths=0.8, **inks)
    if kind in "pboh":
        note("points", x=x[seen], y=y[seen], colour=[c[:7] for c in colours[: len(x)][seen]])


def draw_rectangles(ax: Any, *edges: Any, col: Any = None, border: Any = "black") -> None:
    """Draw rectangles, given their left, bottom, right and top edges."""
    from matplotlib.collections import PolyCollection

    left, bottom, right, top = np.broadcast_arrays(*edges)
    fills = cycled(colours_of(col), len(left))
    corners = np.array([[left, bottom], [left, top], [right, top], [right, bottom]], float)
    edge = NONE if border is False else colours_of(border)
    boxes = PolyCollection(list(corners.transpose(2, 0, 1)), facecolors=fills, edgecolors=edge)
    boxes.set_linewidth(0.8)
    ax.add_collection(boxes)
    ax.autoscale_view()
    note("bars", left=left, bottom=bottom, right=right, top=top, colour=[c[:7] for c in fills])


def draw_texts(
    across: Any,
    up: Any,
    texts: list[Any],
    pos: Any = None,
    cex: Any = 1,
    col: Any = 1,
    srt: Any = 0,
) -> None:
    length = max(len(up), len(texts)) if len(up) else 0
    across, up, texts = np.resize(across, length), np.resize(up, length), cycled(texts, length)
    inks, sides = cycled(colours_of(col), length), cycled(list(numbers_of(pos)) or [0], length)
    for at in np.flatnonzero(np.isfinite(across + up) & ~lift(np.array(texts, object)).missing):
        *offset, ha, va = _SIDES.get(sides[at], (0, 0, "center", "center"))
        looks = {"ha": ha, "va": va, "color": inks[at], "size": 10 * numbers_of(cex)[0]}
        spot = plain(texts[at]), (across[at], up[at]), offset, "data", "offset points"
        last_panel().annotate(*spot, rotation=srt, annotation_clip=False, **looks)
    note("texts", x=across, y=up, label=texts)
