"""Pictures of a ROC curve, of a tuning curve, and of importances."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from parity.base.atomic_write import PathLike
from parity.plot.canvas import BLUE, GREY, RED, Picture, chart_axes
from parity.plot.charts import MOST_LINES, count_ticks, draw_ranking, titled

if TYPE_CHECKING:
    from parity.tuning.roc import Roc

_MARKERS, _DASHES = "os^vDPX*", ("-", "--", ":", "-.")


def roc_picture(curve: "Roc", main: str | None, ax: Axes | None, file: PathLike | None) -> Picture:
    ax, points = chart_axes(ax, file), curve.points
    ax.plot([0, 1], [0, 1], color=GREY, linestyle=":", label="chance")
    ax.plot(
        1 - points["specificity"], points["sensitivity"], color=BLUE, label=f"area {curve.auc:.3f}"
    )
    ax.set(xlabel="1 - specificity", ylabel="sensitivity", aspect="equal")
    ax.legend(frameon=False, loc="lower right" if curve.auc >= 0.5 else "upper left")
    return titled(ax, main, file)


def tuning_picture(
    scores: pd.Series,
    errors: pd.Series | None,
    chosen: Mapping[str, Any],
    main: str | None,
    ax: Axes | None,
    file: PathLike | None,
) -> Picture:
    """Draw `scores` against the parameter in their index that has the most values.

    Any others get a line for each combination. A single line has bars of `errors`.
    """
    ax, grid = chart_axes(ax, file), scores.index.to_frame(index=False)
    across, *others = sorted(grid, key=lambda name: (-grid[name].nunique(), name != "n.trees"))
    values = grid[across].to_numpy(float)
    if others:
        _draw_lines(ax, grid.assign(score=scores.to_numpy()), across, others)
    else:
        bars = None if errors is None else errors.to_numpy()
        label = None if errors is None else "mean, with one standard error"
        ax.errorbar(values, scores, bars, color=BLUE, marker="o", ms=4, elinewidth=0.8, label=label)
    label = "chosen" if others else f"chosen: {across} = {chosen[across]:.4g}"
    winner = (grid == [chosen[name] for name in grid]).all(axis=1).to_numpy()
    ax.plot(values[winner], scores[winner], "o", color=RED, fillstyle="none", ms=11, label=label)
    # A cp table's values span decades, and the interesting ones would crowd at the left.
    if (positive := values[values > 0]).size and positive.max() > 30 * positive.min():
        if len(positive) == len(values):
            ax.set_xscale("log")
        else:
            ax.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(positive.min())))
        ax.xaxis.set_major_formatter("{x:g}")
    elif (values % 1 == 0).all():
        count_ticks(ax.xaxis)
    ax.set(xlabel=across, ylabel=scores.name)
    beside: Any = {"loc": "upper left", "bbox_to_anchor": (1, 1), "fontsize": "small"}
    ax.legend(frameon=False, **beside if others[1:] else {"loc": "best"})
    return titled(ax, main, file)


def _draw_lines(ax: Axes, table: pd.DataFrame, across: str, others: list[str]) -> None:
    """The first of the other parameters sets a line's colour, and the rest its style."""
    first, *rest = others
    styled = table.groupby(rest) if rest else [((), table)]
    for k, (settings, part) in enumerate(styled):
        style: Any = {
            "marker": _MARKERS[k % len(_MARKERS)],
            "ls": _DASHES[k % len(_DASHES)],
            "ms": 4,
        }
        colours = np.unique(table[first])
        for value, line in part.sort_values(across).groupby(first):
            ax.plot(line[across], line["score"], color=f"C{colours.searchsorted(value)}", **style)
        if rest and k < len(_MARKERS):
            words = (f"{name} = {value:.4g}" for name, value in zip(rest, settings, strict=True))
            ax.plot([], [], color=GREY, label="\n".join(words), **style)
    for k, value in enumerate(colours[:MOST_LINES]):
        ax.plot([], [], color=f"C{k}", label=f"{first} = {value:.4g}")


def importance_picture(
    worths: pd.Series, main: str | None, ax: Axes | None, file: PathLike | None
) -> Picture:
    draw_ranking(ax := chart_axes(ax, file), worths.rename("importance"))
    return titled(ax, main, file)
