"""The charts of a deviance tree: a sequence of its subtrees, and its partition of the plane."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError, DataError
from parity.models.common.arguments import choose
from parity.models.common.parts import Floats
from parity.models.tree.model import DevianceTree
from parity.models.tree.predict import terms_of
from parity.models.tree.prune import LEAST_K, TreeSequence
from parity.models.tree.text import node_labels
from parity.plot import charts
from parity.plot.canvas import BLUE, INK, Picture, chart_axes, check_target
from parity.plot.colours import ink_on
from parity.plot.fonts import text_style, text_width
from parity.plot.palettes import Palette, box_fills
from parity.plot.tree import drawable
from parity.plot.wording import number, printable

_MOST_TICKS, _MOST_MARKERS = 9, 60
#: The share of its range by which an axis reaches beyond the data on each side.
_MARGIN = 0.025
#: The usual and the least size of a cell's label.
_TYPE, _LEAST_TYPE, _POINTS_PER_INCH = 10.0, 5.0, 72


def plot_sequence(
    sequence: TreeSequence,
    order: str = "increasing",
    *,
    main: str | None = None,
    ax: Axes | None = None,
    file: PathLike | None = None,
) -> Picture:
    """See `TreeSequence.plot`."""
    falling = choose("order", order, ("increasing", "decreasing")) == "decreasing"
    ax, (sizes, firsts) = chart_axes(ax, file), np.unique(sequence.size, return_index=True)
    marker = "o" if len(sizes) <= _MOST_MARKERS else ""
    ax.step(sizes, sequence.dev[firsts], where="post", color=BLUE, marker=marker, markersize=4)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.xaxis.set_inverted(falling)
    ticks: dict[int, str] = {}
    for size, k in zip(sizes.tolist(), sequence.k[firsts].tolist(), strict=True):
        if size >= max(ticks, default=-np.inf) + np.ptp(sizes) / _MOST_TICKS:
            ticks[size] = "-Inf" if k <= LEAST_K else number(float(f"{k:.2g}"), 2)
    top = ax.secondary_xaxis("top")
    top.set_xticks(list(ticks), list(ticks.values()), fontsize="small")
    top.set_xlabel("k")
    ax.set(xlabel="size", ylabel=sequence.method)
    return charts.titled(ax, main, file)


def plot_partition(
    tree: DevianceTree,
    label: Any = "yval",
    *,
    ordvars: Sequence[str] | None = None,
    data: Any = None,
    box_palette: Palette = "auto",
    main: str | None = None,
    ax: Axes | None = None,
    file: PathLike | None = None,
) -> Picture:
    """See `DevianceTree.partition`."""
    fit, columns = drawable(tree), _columns(tree, ordvars)
    leaves = np.flatnonzero(tree.nodes.is_leaf).tolist()
    texts, fills = node_labels(tree, label, 3, leaves), box_fills(fit, box_palette).nodes
    check_target(ax, file)
    adding = ax is not None and ax.has_data()
    if ax is not None and adding:
        limits = np.array([ax.get_xlim(), ax.get_ylim()])[: len(columns)]
    else:
        limits = _ranges(tree, columns, data)
    ax, names = chart_axes(ax, file), [tree.names[at] for at in columns]
    cells = _cells(tree, columns, np.sort(limits))
    ax.set_xlim(*limits[0])
    if len(columns) == 1:
        values, name = _heights(tree, label)
        ax.plot(cells[leaves, 0].ravel(), values[leaves].repeat(2), color=INK if adding else BLUE)
        names.append(name)
    else:
        ax.set_ylim(*limits[1])
        _draw_cuts(ax, tree, columns, cells)
        for at, text in zip(leaves, texts or [""] * len(leaves), strict=True):
            _draw_cell(ax, cells[at], printable(text), None if adding else fills[at])
    if not adding:
        charts.label(ax.xaxis, names[0])
        charts.label(ax.yaxis, names[1])
    return charts.titled(ax, main, file)


def _columns(tree: DevianceTree, ordvars: Sequence[str] | None) -> list[int]:
    """Return the positions of the variables along the axes."""
    used = list(dict.fromkeys(tree.nodes.column[~tree.nodes.is_leaf].tolist()))
    names = [tree.names[at] for at in used]
    if not 1 <= len(used) <= 2 or any(tree.variables[at].coded for at in used):
        raise ControlError(
            "a partition needs a tree that splits on one or two numeric variables, and this one "
            f"splits on {', '.join(names) or 'none'}"
        )
    if ordvars is None:
        return used
    if sorted(map(str, given := np.ravel(np.array(ordvars, object)))) != sorted(names):
        raise ControlError(f"ordvars must be {' and '.join(names)} in some order, not {ordvars!r}")
    return [tree.names.index(name) for name in given]


def _ranges(tree: DevianceTree, columns: list[int], data: Any) -> Floats:
    if data is not None:
        terms, variables = terms_of(tree), [tree.variables[at] for at in columns]
        values = tree.inputs.encode(
            [terms[at] for at in columns], variables, tree.inputs.table(data)
        )
    elif tree.sample is not None:
        values = tuple(tree.sample.x[columns])
    else:
        raise ControlError("this tree does not hold its predictors, so give their table as data=")
    ranges = []
    for at, x in zip(columns, values, strict=True):
        if not len(x := x[np.isfinite(x)]):
            raise DataError(f"{tree.names[at]!r} has no finite value to draw")
        margin = _MARGIN * (np.ptp(x) or 1)
        ranges.append((x.min() - margin, x.max() + margin))
    return np.array(ranges)


def _cells(tree: DevianceTree, columns: list[int], limits: Floats) -> Floats:
    """Return each node's lower and upper limit along each axis."""
    nodes = tree.nodes
    cells = np.tile(limits, (len(nodes), 1, 1))
    for at in np.flatnonzero(~nodes.is_leaf).tolist():
        axis, right = columns.index(nodes.column[at]), nodes.right[at]
        cells[at + 1] = cells[right] = cells[at]
        cells[at + 1, axis, 1] = cells[right, axis, 0] = np.clip(nodes.cuts[at], *cells[at, axis])
    return cells


def _heights(tree: DevianceTree, label: Any) -> tuple[Floats, str]:
    """Return what each node predicts, for classes as a probability, and the name of that."""
    if tree.nodes.yprob is None:
        return tree.nodes.yval, tree.response_name
    level = tree.levels[0] if label in (None, "yval") else tree.label_of(label)
    return tree.nodes.yprob[:, tree.levels.index(level)], f"probability of {level}"


def _draw_cuts(ax: Axes, tree: DevianceTree, columns: list[int], cells: Floats) -> None:
    lines = []
    for at in np.flatnonzero(~tree.nodes.is_leaf).tolist():
        ends, axis = cells[at].copy(), columns.index(tree.nodes.column[at])
        if ends[axis, 0] < tree.nodes.cuts[at] < ends[axis, 1]:
            ends[axis] = tree.nodes.cuts[at]
            lines.append(ends.T)
    ax.add_collection(LineCollection(lines, colors=INK, linewidths=0.9, zorder=2), autolim=False)


def _draw_cell(ax: Axes, cell: Floats, text: str, fill: str | None) -> None:
    (x, y), (width, height) = cell[:, 0], cell[:, 1] - cell[:, 0]
    if not (width and height):
        return
    if fill is not None:
        ax.add_artist(Rectangle((x, y), width, height, facecolor=fill, zorder=0))
    # The label is turned, and shrunk as far as it stays legible, to fit its cell.
    room = np.ptp(ax.transData.transform(cell.T), axis=0) * _POINTS_PER_INCH / ax.figure.dpi
    needed = np.array([text_width(text, _TYPE, "normal") + 2, _TYPE])
    level, turned = (min(1, (room / shape).min()) for shape in (needed, needed[::-1]))
    style = text_style(text)
    style.update(ha="center", va="center", rotation=90 * (turned > level))
    style["fontsize"] = max(_TYPE * max(level, turned), _LEAST_TYPE)
    ax.text(x + width / 2, y + height / 2, text, color=ink_on(fill) if fill else INK, **style)
