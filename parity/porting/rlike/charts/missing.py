"""Pictures of where a table's values are missing."""

import numpy as np

from parity.porting.rlike.charts.colours import colours_of
from parity.porting.rlike.charts.device import new_axes
from parity.porting.rlike.charts.marks import label_axis, title
from parity.rlang.runtime.arguments import number
from parity.rlang.runtime.base.data_frames import as_data_frame
from parity.rlang.values.frames import columns_of
from parity.rlang.values.vectors import RValue, Unsupported, doubles, matrix_of


def missmap(
    obj: RValue, *, col: RValue = ("#EFF3FF", "#2171B5"), main: RValue = "Missingness Map"
) -> None:
    """Amelia's `missmap`: draw the missing cells in the first colour, the emptiest column first."""
    from matplotlib.colors import ListedColormap

    columns, ax = sorted(columns_of(obj), key=lambda pair: -pair[1].missing.sum()), new_axes()
    present = np.column_stack([~column.missing for _, column in columns])
    shades = ListedColormap(colours_of(col))
    ax.imshow(present, shades, aspect="auto", interpolation="nearest", vmin=0, vmax=1)
    label_axis(ax, "x", range(len(columns)), [name for name, _ in columns])
    ax.tick_params("x", labelrotation=90)
    title(main, ylab="Row")


def md_pattern(x: RValue, plot: RValue = True) -> RValue:
    """mice's `md.pattern`: a row for each pattern of missing cells, named by how often it occurs.

    A present cell is 1. The last column counts a pattern's gaps, and the last row a column's.
    """
    columns = sorted(columns_of(as_data_frame(x)), key=lambda pair: pair[1].missing.sum())
    names, gaps = [name for name, _ in columns], np.column_stack([c.missing for _, c in columns])
    if not gaps.any():  # R then prints a drawing of its own.
        raise Unsupported("md.pattern() of a table without missing values")
    patterns, counts = np.unique(gaps, axis=0, return_counts=True)
    if number(plot):
        ax = new_axes()
        ax.imshow(patterns, "coolwarm", aspect="auto", vmin=-0.2, vmax=1.2)
        label_axis(ax, "x", range(len(names)), names)
        label_axis(ax, "y", range(len(counts)), counts)
        ax.tick_params("x", labelrotation=90)
    totals = np.append(gaps.sum(axis=0), gaps.sum())
    cells = np.vstack([np.column_stack([~patterns, patterns.sum(axis=1)]), totals])
    rows = [*map(str, counts), ""]
    return matrix_of(doubles(cells.ravel("F")), *cells.shape, [*rows], [*names, ""]).python()
