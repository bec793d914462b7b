"""The picture of a forest's error by the number of trees."""

from typing import Any

from matplotlib.axes import Axes

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError
from parity.models.forest.model import Forest
from parity.plot.canvas import INK, Picture, chart_axes
from parity.plot.charts import MOST_LINES, count_ticks, name_lines, titled


def plot_forest(
    forest: Forest, *, main: str | None = None, ax: Axes | None = None, file: PathLike | None = None
) -> Picture:
    """Plot the out-of-bag error against the number of trees, as R's ``plot`` of a forest does.

    A classification forest of up to 10 classes also has a line for each.

    Examples
    --------
    >>> import parity
    >>> forest = parity.random_forest("medv ~ .", parity.load_dataset("boston"), seed=1)
    >>> len(parity.plot_forest(forest).axes[0].lines[0].get_xdata())
    500
    """
    errors = forest.err_rate if check_forest(forest).levels else forest.mse.to_frame()
    ax = chart_axes(ax, file)
    marker = "o" if len(errors) == 1 else ""
    lines = ax.plot(errors.index, errors.to_numpy()[:, 0], color=INK, zorder=3, marker=marker)
    if 0 < len(forest.levels) <= MOST_LINES:
        lines += ax.plot(errors.index, errors.to_numpy()[:, 1:], "--", linewidth=1, marker=marker)
        name_lines(ax, lines, ["all rows", *forest.levels])
    measure = "error rate" if forest.levels else "mean squared error"
    ax.set(xlabel="trees", ylabel=f"out-of-bag {measure}")
    count_ticks(ax.xaxis)
    return titled(ax, main, file)


def check_forest(forest: Any) -> Forest:
    if not isinstance(forest, Forest):
        raise ControlError(f"this picture needs a parity Forest, not {type(forest).__name__}")
    return forest
