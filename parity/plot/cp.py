"""The cross-validated error of each subtree: R's ``plotcp``."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError
from parity.models.rpart.model import Tree
from parity.models.rpart.prune import chosen_row
from parity.plot.canvas import BLUE, GREY, RED, Picture, chart_axes
from parity.plot.charts import titled
from parity.plot.wording import Estimator, tree_of

_MOST_TICKS = 10
_MOST_MARKERS = 60


def plotcp(
    fit: Tree | Estimator,
    *,
    minline: bool = True,
    upper: str = "size",
    main: str | None = None,
    ax: Axes | None = None,
    file: PathLike | None = None,
) -> Picture:
    """Plot the cp table's `xerror`, with bars of one `xstd`.

    As in R, each row is labelled with the geometric mean of its cp and the one before, which is a
    value at which `Tree.prune` gives that row's tree.

    Parameters
    ----------
    fit : Tree, RpartClassifier or RpartRegressor
        Fitted with cross-validation.
    minline : bool
        Draw the line one standard error above the minimum, and ring the smallest tree under it.
    upper : {"size", "splits", "none"}
        What the top axis counts: leaves, splits or nothing.
    main, ax, file
        As for `rpart_plot`.

    Examples
    --------
    >>> import parity
    >>> fit = parity.rpart("medv ~ .", parity.load_dataset("boston"), seed=1)
    >>> parity.plotcp(fit).axes[0].get_xticklabels()[1].get_text()
    '0.28'
    """
    fit = tree_of(fit)
    table = fit.cptable
    if "xerror" not in table:
        raise ControlError(
            "plotcp needs cross-validation; fit with xval of 2 or more, or an estimator with prune="
        )
    if upper not in ("size", "splits", "none"):
        raise ControlError(f"upper must be 'size', 'splits' or 'none', not {upper!r}")
    ax = chart_axes(ax, file)
    cp, splits, error, spread = (table[c].to_numpy() for c in ("CP", "nsplit", "xerror", "xstd"))
    rows = np.arange(1, len(table) + 1)
    marker = "o" if len(rows) <= _MOST_MARKERS else ""
    ax.errorbar(rows, error, spread, color=BLUE, marker=marker, markersize=4, elinewidth=0.8)
    if minline and np.isfinite(error).any():
        best, chosen = chosen_row(fit, "min"), chosen_row(fit, "1se")
        ax.axhline(error[best] + spread[best], color=GREY, linestyle=":", label="minimum + 1 SE")
        leaves = splits[chosen] + 1
        label = f"1-SE rule: {leaves} {'leaf' if leaves == 1 else 'leaves'}"
        ax.plot(rows[chosen], error[chosen], "o", color=RED, fillstyle="none", ms=11, label=label)
        ax.legend(frameon=False, loc="best")

    # A negative cp has no geometric mean, and 0 prunes to the same tree.
    typical = ["Inf", *(f"{value:.2g}" for value in np.sqrt((cp[1:] * cp[:-1]).clip(0)))]
    step = -(-len(rows) // (_MOST_TICKS if max(map(len, typical)) <= 6 else _MOST_TICKS - 2))
    ax.set_xticks(rows[::step], typical[::step], fontsize="small")
    ax.set(xlim=(0.5, len(rows) + 0.5), xlabel="cp", ylabel="cross-validated relative error")
    if upper != "none":
        top = ax.secondary_xaxis("top")
        top.set_xticks(rows[::step], map(str, splits[::step] + (upper == "size")), fontsize="small")
        top.set_xlabel("leaves" if upper == "size" else "splits")
    return titled(ax, main, file)
