"""Pictures of a ROC curve, of a tuning curve, and of importances."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from parity.base.atomic_write import PathLike
from parity.plot.canvas import BLUE, GREY, RED, Picture, chart_axes, finish
from parity.plot.fonts import text_style
from parity.plot.wording import wrapped

if TYPE_CHECKING:
    from parity.tuning.roc import Roc


def _finished(ax: Axes, main: str | None, file: PathLike | None) -> Picture:
    if main:
        ax.set_title("\n".join(wrapped(str(main), 60)), **text_style(str(main)))
    return finish(ax, file)


def roc_picture(curve: "Roc", main: str | None, ax: Axes | None, file: PathLike | None) -> Picture:
    ax, points = chart_axes(ax, file), curve.points
    ax.plot([0, 1], [0, 1], color=GREY, linestyle=":", label="chance")
    ax.plot(
        1 - points["specificity"], points["sensitivity"], color=BLUE, label=f"area {curve.auc:.3f}"
    )
    ax.set(xlabel="1 - specificity", ylabel="sensitivity", aspect="equal")
    ax.legend(frameon=False, loc="lower right" if curve.auc >= 0.5 else "upper left")
    return _finished(ax, main, file)


def tuning_picture(
    scores: pd.Series,
    errors: pd.Series | None,
    chosen: float,
    main: str | None,
    ax: Axes | None,
    file: PathLike | None,
) -> Picture:
    """Draw `scores` against their index, with bars of `errors`. The axes take their names."""
    ax, values = chart_axes(ax, file), scores.index.to_numpy(float)
    bars = None if errors is None else errors.to_numpy()
    label = None if errors is None else "mean, with one standard error"
    ax.errorbar(values, scores, bars, color=BLUE, marker="o", ms=4, elinewidth=0.8, label=label)
    label = f"chosen: {scores.index.name} = {chosen:.4g}"
    winner = values == chosen
    ax.plot(values[winner], scores[winner], "o", color=RED, fillstyle="none", ms=11, label=label)
    # A cp table's values span decades, and the interesting ones would crowd at the left.
    if (positive := values[values > 0]).size and positive.max() > 30 * positive.min():
        if len(positive) == len(values):
            ax.set_xscale("log")
        else:
            ax.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(positive.min())))
        ax.xaxis.set_major_formatter("{x:g}")
    elif (values % 1 == 0).all():
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel=scores.index.name, ylabel=scores.name)
    ax.legend(frameon=False, loc="best")
    return _finished(ax, main, file)


def importance_picture(
    worths: pd.Series, main: str | None, ax: Axes | None, file: PathLike | None
) -> Picture:
    """Draw a line per variable, the first at the top."""
    ax, rows = chart_axes(ax, file), -np.arange(len(worths))
    ax.hlines(rows, 0, worths, color=GREY, linewidth=0.8)
    ax.plot(worths, rows, "o", color=BLUE)
    ax.set_yticks(rows, list(worths.index), **text_style("".join(worths.index)))
    ax.set_xlabel("importance")
    return _finished(ax, main, file)
