"""The curve of a cut-point scan."""

from __future__ import annotations

import pandas as pd
from matplotlib.axes import Axes

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError
from parity.models.rpart.cutpoints import best_cuts, best_text
from parity.plot.canvas import BLUE, RED, Picture, chart_axes, finish
from parity.plot.fonts import text_style
from parity.plot.wording import wrapped

_MOST_MARKERS = 250


def plot_cutpoints(
    scan: pd.DataFrame,
    *,
    measure: str = "rmse",
    main: str | None = None,
    ax: Axes | None = None,
    file: PathLike | None = None,
) -> Picture:
    """Plot the error of every cut, and ring the least.

    Parameters
    ----------
    scan : DataFrame
        The result of `cutpoints`.
    measure : {"rmse", "deviance"}
        The column to plot.
    main, ax, file
        As for `rpart_plot`.

    Examples
    --------
    >>> import parity
    >>> scan = parity.cutpoints("Survived ~ Age", parity.load_dataset("titanic_train"))
    >>> parity.plot_cutpoints(scan).axes[0].get_legend().get_texts()[0].get_text()
    'least RMSE: 0.4847908 at 6.5'
    """
    if measure not in ("rmse", "deviance"):
        raise ControlError(f"measure must be 'rmse' or 'deviance', not {measure!r}")
    if not isinstance(scan, pd.DataFrame) or scan.empty or {"cut", "deviance", "rmse"} - {*scan}:
        raise ControlError("plot_cutpoints needs the table that parity.cutpoints returns")
    ax = chart_axes(ax, file)
    scan = scan.sort_values("cut")
    best, name = best_cuts(scan), "RMSE" if measure == "rmse" else measure
    marker = "." if len(scan) <= _MOST_MARKERS else ""
    ax.plot(scan["cut"], scan[measure], color=BLUE, marker=marker, linewidth=1, markersize=4)
    label = f"least {name}: {best_text(scan, measure)}"
    ringed = best.iloc[:: -(-len(best) // _MOST_MARKERS)]
    ax.plot(ringed["cut"], ringed[measure], "o", color=RED, fillstyle="none", ms=11, label=label)
    # Headroom keeps the legend off the curve without a search through its points.
    low, high = ax.get_ylim()
    ax.set_ylim(low, high + 0.12 * (high - low))
    ax.legend(frameon=False, loc="upper right")
    ax.ticklabel_format(useOffset=False)
    for setter, text in (
        (ax.set_xlabel, f"cut in {scan.attrs.get('predictor', 'the predictor')}"),
        (ax.set_ylabel, f"{name} of {scan.attrs.get('response', 'the response')}"),
        (ax.set_title, str(main or "")),
    ):
        setter("\n".join(wrapped(text, 50)), **text_style(text))
    return finish(ax, file)
