"""Pictures of a whole table or matrix: pairs, contours, images and correlations."""

from itertools import permutations
from typing import Any

import numpy as np

from parity.porting.rlike.charts.colours import colours_of, cycled, markers_of
from parity.porting.rlike.charts.device import new_axes, note, plain
from parity.porting.rlike.charts.histograms import round_breaks
from parity.porting.rlike.charts.marks import begin, hold, label_axis, numbers_of, title
from parity.rlang.runtime.arguments import choice, words
from parity.rlang.runtime.base.data_frames import as_data_frame
from parity.rlang.runtime.base.factors import as_factor
from parity.rlang.values.frames import cells_of, columns_of
from parity.rlang.values.lifting import is_frame, lift
from parity.rlang.values.vectors import RValue


def _note_matrix(grid: Any) -> None:
    rows, columns = np.indices(grid.shape).reshape(2, -1) + 1
    note("matrices", row=rows, column=columns, value=grid.ravel())


def pairs(
    x: RValue,
    labels: RValue = None,
    *,
    col: RValue = 1,
    pch: RValue = 1,
    bg: RValue = None,
    cex: RValue = 1,
    main: RValue = None,
) -> None:
    """graphics' `pairs`: plot each column against each other, with names and ranges on the
    diagonal.
    """
    if is_frame(x):
        names, columns = zip(*columns_of(x), strict=True)
        coded = (as_factor(c) if c.type == "character" else c for c in columns)
        grid = np.column_stack([numbers_of(column) for column in coded])
    else:
        grid = lift(x).grid()
        names = lift(x).dimnames[1] or [f"var {at + 1}" for at in range(grid.shape[1])]  # type: ignore[assignment]
    # One set of axes holds all of the panels, which is many times faster than one for each.
    ax, size = begin(main=main, axes=False), grid.shape[1]
    low, high = np.nanmin(grid, axis=0), np.nanmax(grid, axis=0)
    shares = 0.08 + 0.84 * (grid - low) / np.where(high > low, high - low, 1)
    panels = list(permutations(range(size), 2))
    across = np.concatenate([column + shares[:, column] for _, column in panels])
    up = np.concatenate([size - 1 - row + shares[:, row] for row, _ in panels])
    edges, insides = (cycled(colours_of(ink), len(grid)) * len(panels) for ink in (col, bg))
    marker, is_filled = markers_of(pch)[0]
    area = 50 / size * numbers_of(cex)[0] ** 2
    ax.scatter(
        across, up, area, marker=marker, fc=edges if is_filled else insides, ec=edges, lw=0.6
    )
    for at, name in enumerate(words(list(names) if labels is None else labels)):
        label = plain(f"{name}\n{low[at]:.3g} to {high[at]:.3g}")
        ax.text(at + 0.5, size - at - 0.5, label, ha="center", va="center", size=min(11, 45 / size))
        ax.axhline(at, color="black", lw=0.6)
        ax.axvline(at, color="black", lw=0.6)
    ax.set(xlim=(0, size), ylim=(0, size))
    _note_matrix(grid)


def _surface(x: Any, y: Any, z: Any) -> tuple[Any, Any, Any]:
    if isinstance(x, dict):
        x, y, z = x["x"], x["y"], x["z"]
    elif z is None:
        x, z = None, x
    grid = lift(z).to("double").grid()
    across, up = (
        np.linspace(0, 1, size) if given is None else numbers_of(given)
        for given, size in zip((x, y), grid.shape, strict=True)
    )
    _note_matrix(grid)
    return across, up, grid.T


def contour(
    x: RValue = None,
    y: RValue = None,
    z: RValue = None,
    nlevels: RValue = 10,
    levels: RValue = None,
    *,
    drawlabels: bool = True,
    col: RValue = 1,
    lwd: RValue = 1,
    **frame: Any,
) -> None:
    """graphics' `contour`: draw the lines along which a matrix has one height."""
    across, up, grid = _surface(x, y, z)
    if levels is None:
        levels = round_breaks(np.nanmin(grid), np.nanmax(grid), nlevels)
    ax = begin(**frame)
    pen = {"colors": colours_of(col), "linewidths": numbers_of(lwd), "linestyles": "solid"}
    curves = ax.contour(across, up, grid, np.unique(numbers_of(levels)), **pen)
    if drawlabels:
        ax.clabel(curves, fontsize=7)
    hold(ax)


def image(
    x: RValue = None, y: RValue = None, z: RValue = None, *, col: RValue = None, **frame: Any
) -> None:
    """graphics' `image`: draw a matrix as coloured cells."""
    from matplotlib.colors import ListedColormap

    ax = begin(**frame)
    ax.pcolormesh(
        *_surface(x, y, z), cmap="YlOrRd" if col is None else ListedColormap(colours_of(col))
    )
    hold(ax)


def corrplot(
    corr: RValue, method: str = "circle", type: str = "full", *, main: RValue = None
) -> None:
    """corrplot's `corrplot` and `corrplot.mixed`: draw correlations as circles or as numbers.

    Any other `method` gives coloured cells.
    """
    cells, ax = cells_of(corr), new_axes((7, 6))
    rows, columns = np.indices(cells.dim).reshape(2, -1)
    part = choice(type, "full", "lower", "upper")
    shown = {"full": rows >= 0, "lower": rows >= columns, "upper": rows <= columns}[part]
    x, y, values = columns[shown], rows[shown], cells.grid().ravel()[shown]
    area = (300 / max(cells.dim)) ** 2 * (np.abs(values) if method == "circle" else 1)
    scale = {"cmap": "RdBu", "vmin": -1, "vmax": 1, "marker": "o" if method == "circle" else "s"}
    marks = ax.scatter(x, y, 0 if method == "number" else area, values, **scale)
    for spot in zip(x, y, values, strict=True) if method == "number" else ():
        ax.text(*spot[:2], f"{spot[2]:.2f}", color=marks.to_rgba(spot[2]), ha="center", va="center")
    ax.figure.colorbar(marks, ax=ax)
    for side, names, size in zip("yx", cells.dimnames, cells.dim, strict=True):
        label_axis(ax, side, range(size), names or range(1, size + 1))
    ax.tick_params("x", labelrotation=90, labeltop=True, labelbottom=False, bottom=False)
    ax.set(xlim=(-0.5, cells.dim[1] - 0.5), ylim=(cells.dim[0] - 0.5, -0.5), aspect="equal")
    title(main)


def corrgram(x: RValue, *, main: RValue = None) -> None:
    """corrgram's `corrgram`: draw the correlations of a table's numeric columns, or a matrix of
    correlations, as `corrplot` does.
    """
    table = as_data_frame(x).select_dtypes("number")
    cells = table.to_numpy(float, na_value=np.nan)
    is_given = np.array_equal(cells, cells.T) and np.allclose(np.diag(cells), 1)
    corrplot(table if is_given else table.corr(), main=main)
