"""Pictures of counts: bars, pies and mosaics."""

from typing import Any

import numpy as np

from parity.porting.rlike.charts.additions import legend
from parity.porting.rlike.charts.colours import colours_of, cycled, gray_colors
from parity.porting.rlike.charts.device import note, plain
from parity.porting.rlike.charts.histograms import bin_of, hist
from parity.porting.rlike.charts.marks import begin, draw_rectangles, hold, label_axis
from parity.rlang.runtime.arguments import words
from parity.rlang.runtime.base.tables import table
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import RValue, Unsupported, doubles, matrix_of

_PIE_COLOURS = ["white", "lightblue", "mistyrose", "lightcyan", "lavender", "cornsilk"]
#: For Pearson residuals below -4, below -2, near 0, above 2 and above 4.
_SHADES = ("#FF0000", "#FF8080", "#FFFFFF", "#8080FF", "#0000FF")
_GAP = 0.02


def barplot(
    height: RValue,
    width: RValue = 1,
    space: RValue = None,
    names_arg: RValue = None,
    legend_text: RValue = None,
    beside: bool = False,
    horiz: bool = False,
    *,
    col: RValue = None,
    border: RValue = "black",
    args_legend: RValue = None,
    **frame: Any,
) -> RValue:
    """graphics' `barplot`: draw a vector's bars, or a matrix's by column, and return
    their middles.
    """
    if frame.get("log"):
        raise Unsupported("barplot() with log=")
    x = lift(height)
    is_matrix = len(x.dim) == 2
    grid = x.numbers().reshape(x.dim if is_matrix else (1, len(x)), order="F")
    rows, columns = grid.shape
    grouped = is_matrix and beside
    bars = grid.reshape(1, -1, order="F") if grouped else grid
    count = bars.shape[1]
    gaps = lift(((0, 1) if grouped else 0.2) if space is None else space).numbers()
    if grouped and len(gaps) == 2:
        gaps = np.where(np.arange(rows) == 0, gaps[1], gaps[0])
    widths = np.resize(lift(width).numbers(), count)
    right = np.cumsum(np.resize(gaps, count) * lift(width).numbers().mean() + widths)
    middles, ends = right - widths / 2, np.cumsum(bars, axis=0)
    starts = np.vstack([np.zeros((1, count)), ends[:-1]])
    col = (gray_colors(rows) if is_matrix else "grey") if col is None else col
    fills = colours_of(col)
    fills = cycled(fills, count) if grouped or not is_matrix else cycled(fills, rows) * columns
    across = np.repeat(right - widths, len(bars)), np.repeat(right, len(bars))
    along = starts.ravel("F"), ends.ravel("F")
    (x0, x1), (y0, y1) = (along, across) if horiz else (across, along)
    ax = begin(**frame)
    draw_rectangles(ax, x0, y0, x1, y1, col=fills, border=border)
    hold(ax)
    names = (x.dimnames[1] if is_matrix else x.names) if names_arg is None else words(names_arg)
    if names and frame.get("yaxt" if horiz else "xaxt") != "n":
        places = middles if len(names) == count else middles.reshape(columns, -1).mean(axis=1)
        label_axis(ax, "y" if horiz else "x", places, names)
    else:
        ax.set(**{"yticks" if horiz else "xticks": []})
    if isinstance(legend_text, bool):
        legend_text = x.dimnames[0] if legend_text and is_matrix else None
    if legend_text is not None:
        options = args_legend or {}
        place = options.get("x") if isinstance(options.get("x"), str) else "topright"
        legend(place, legend=legend_text, fill=col, title=options.get("title"))
    if grouped:
        return matrix_of(doubles(middles), rows, columns).python()
    return (doubles(middles) if is_matrix else matrix_of(doubles(middles), count, 1)).python()


def pie(
    x: RValue, labels: RValue = None, *, clockwise: bool = False, col: RValue = None, **frame: Any
) -> None:
    """graphics' `pie`: draw a slice for each value."""
    sizes = lift(x)
    names = (sizes.names or range(1, len(sizes) + 1)) if labels is None else labels
    texts = [*(name or "" for name in lift(names).texts()), *[""] * len(sizes)][: len(sizes)]
    begin(**frame).pie(
        sizes.numbers(),
        labels=[plain(name) for name in texts],
        colors=cycled(colours_of(_PIE_COLOURS if col is None else col), len(sizes)),
        startangle=90 if clockwise else 0,
        counterclock=not clockwise,
        wedgeprops={"edgecolor": "black", "linewidth": 0.8},
    )
    note("slices", step=np.arange(len(sizes)), size=sizes.data, label=texts)


def _tiles(counts: Any, names: Any, fills: Any, gap: float, frame: dict[str, Any]) -> Any:
    """Draw a column for each row of a table, as wide as its total and divided by its cells."""
    from matplotlib.patches import Rectangle

    ax = begin(**frame)
    totals = counts.sum(axis=1)
    widths = totals / max(totals.sum(), 1e-300)
    lefts = np.cumsum(widths + _GAP) - widths - _GAP
    heights = counts / np.where(totals, totals, 1)[:, None]
    bottoms = 1 - np.cumsum(heights + gap, axis=1) + gap
    for row, column in np.ndindex(counts.shape):
        corner, size = (lefts[row], bottoms[row, column]), (widths[row], heights[row, column])
        ax.add_patch(Rectangle(corner, *size, fc=fills[row][column], ec="black", lw=0.7))
    ax.autoscale_view()
    ax.set_frame_on(False)
    ax.tick_params(length=0)
    label_axis(ax, "x", lefts + widths / 2, names[0])
    label_axis(ax, "y", (bottoms + heights / 2)[np.argmax(totals > 0)], names[1])
    rows, columns = np.indices(counts.shape).reshape(2, -1)
    note("cells", row=rows + 1, column=[names[1][at] for at in columns], count=counts.ravel())
    return ax


def _two_way(x: Any) -> tuple[Any, list[list[str]], dict[str, Any]]:
    cells = lift(x)
    if len(cells.dim) != 2 or is_frame(x):
        raise Unsupported("a mosaic of anything but a two-way table")
    sides = zip(cells.dimnames, cells.dim, strict=True)
    names = [words(side or range(1, size + 1)) for side, size in sides]
    return cells.grid(), names, dict(zip(("xlab", "ylab"), cells.titles, strict=False))


def mosaicplot(
    x: RValue, *, color: RValue = None, col: RValue = None, shade: RValue = False, **frame: Any
) -> None:
    """graphics' `mosaicplot`: draw a two-way table as tiles whose areas are its counts."""
    counts, names, titles = _two_way(x)
    color = col if color is None else color
    if isinstance(color, bool) or color is None:
        color = gray_colors(counts.shape[1]) if color else "grey"
    fills: Any = [cycled(colours_of(color), counts.shape[1])] * len(counts)
    if shade is True:
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
        residuals = (counts - expected) / np.sqrt(np.where(expected, expected, 1))
        fills = np.array(_SHADES)[np.digitize(residuals, (-4, -2, 2, 4))]
    ax = _tiles(counts, names, fills, _GAP, titles | frame)
    if shade is True:
        from matplotlib.patches import Patch

        spans = "< -4", "-4 to -2", "-2 to 2", "2 to 4", "> 4"
        keys = [Patch(fc=c, ec="black", label=s) for c, s in zip(_SHADES, spans, strict=True)]
        ax.legend(handles=keys[::-1], title="Residuals", loc="center left", bbox_to_anchor=(1, 0.5))


def spineplot(x: RValue, y: RValue = None, *, col: RValue = None, **frame: Any) -> None:
    """graphics' `spineplot`: draw the shares of a factor `y` for each level of `x`, or each bin of
    it.
    """
    if y is not None and lift(x).is_number:
        values, classes = lift(x).data, lift(y)
        edges = lift(hist(values, plot=False)["breaks"]).data
        known = ~np.isnan(values) & ~classes.missing
        counts = np.zeros((len(edges) - 1, len(classes.levels)))
        cells = bin_of(values[known], edges, fuzz=0), classes.data[known].astype(int) - 1
        np.add.at(counts, cells, 1)
        titles: dict[str, Any] = {}
        names = [[f"{edge:g}-" for edge in edges[:-1]], list(classes.levels)]
    else:
        counts, names, titles = _two_way(x if y is None else table(x, y))
    shades = colours_of(gray_colors(counts.shape[1]) if col is None else col)
    _tiles(counts, names, [cycled(shades, counts.shape[1])[::-1]] * len(counts), 0, titles | frame)
