"""Pictures of a forest: importance, error by the number of trees, and partial dependence."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError
from parity.models.common.arguments import count
from parity.models.forest.model import Forest
from parity.models.forest.predict import encode
from parity.plot.canvas import BLUE, INK, Picture, chart_axes, check_target, finish, new_picture
from parity.plot.fonts import text_style
from parity.plot.wording import printable, wrapped
from parity.rlang.rng import Stream

_MOST_CLASSES = 10
_NAME_WIDTH = 30


def var_imp_plot(
    forest: Forest,
    *,
    sort: bool = True,
    n_var: int = 30,
    type: int | None = None,
    class_: Any = None,
    scale: bool = True,
    main: str | None = None,
    ax: Axes | None = None,
    file: PathLike | None = None,
) -> Picture:
    """Plot the variables' importance, as R's ``varImpPlot`` does: a panel for each measure.

    Parameters
    ----------
    forest : Forest
    sort : bool
        Put the most important first.
    n_var : int
        The most variables to show.
    type, class_, scale
        As in `Forest.importance`.
    main, ax, file
        As for `rpart_plot`. With `ax` there is room for only one measure.

    Examples
    --------
    >>> import parity
    >>> forest = parity.random_forest("medv ~ .", parity.load_dataset("boston"), seed=1)
    >>> parity.var_imp_plot(forest).axes[0].get_xlabel()
    'IncNodePurity'
    """
    table = check_forest(forest).importance(type, class_, scale).iloc[:, -2:]
    shown = min(count("n_var", n_var, 30, 1, 500), len(table))
    check_target(ax, file)
    panels = table.shape[1]
    if ax is not None and panels > 1:
        raise ControlError("this forest has two measures, and ax has room for one; choose a type")
    axes = [ax] if ax is not None else _panels(panels, 1.2 + 0.24 * shown)
    for panel, (measure, values) in zip(axes, table.items(), strict=True):
        values = (values.sort_values(ascending=False, kind="stable") if sort else values)[:shown]
        panel.plot(values.to_numpy(), range(shown), "o", color=BLUE, clip_on=False)
        panel.set_yticks(range(shown), _names(values.index))
        _as_text(panel.get_yticklabels())
        panel.set_ylim(shown - 0.4, -0.6)
        panel.set_xlim(left=min(0, panel.get_xlim()[0]) if (values < 0).any() else 0)
        panel.set_xlim(right=panel.get_xlim()[1] * 1.03)
        panel.set_xlabel(printable(str(measure)), **text_style(str(measure)))
        panel.grid(axis="y", linestyle=":")
    if main and panels > 1:
        axes[0].figure.suptitle("\n".join(wrapped(str(main), 80)), **text_style(str(main)))
    else:
        _title(axes[0], main)
    return finish(axes[0], file)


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
    if 0 < len(forest.levels) <= _MOST_CLASSES:
        lines += ax.plot(errors.index, errors.to_numpy()[:, 1:], "--", linewidth=1, marker=marker)
        legend = ax.legend(lines, ["all rows", *_names(forest.levels)], frameon=False)
        _as_text(legend.get_texts())
    measure = "error rate" if forest.levels else "mean squared error"
    ax.set(xlabel="trees", ylabel=f"out-of-bag {measure}")
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    _title(ax, main)
    return finish(ax, file)


def partial_plot(
    forest: Forest,
    data: Any,
    variable: str,
    which_class: Any = None,
    *,
    n_pt: int | None = None,
    ties: Stream | Literal["shared"] | None = None,
    rug: bool = True,
    main: str | None = None,
    ax: Axes | None = None,
    file: PathLike | None = None,
) -> Picture:
    """Plot how the mean prediction moves with one variable, as R's ``partialPlot`` does.

    Parameters
    ----------
    forest : Forest
    data, variable, which_class, n_pt, ties
        As in `Forest.partial_dependence`, which gives the numbers.
    rug : bool
        Mark the variable's deciles along the bottom.
    main, ax, file
        As for `rpart_plot`.

    Examples
    --------
    >>> import parity
    >>> boston = parity.load_dataset("boston")
    >>> forest = parity.random_forest("medv ~ .", boston, ntree=20, seed=1)
    >>> parity.partial_plot(forest, boston, "rm").axes[0].get_ylabel()
    'mean prediction of medv'
    """
    check_target(ax, file)
    curve = check_forest(forest).partial_dependence(data, variable, which_class, n_pt, ties=ties)
    ax, at = chart_axes(ax, file), forest.variable_position(variable)
    if forest.variables[at].coded:
        ax.bar(range(len(curve)), curve.to_numpy(), color=BLUE)
        crowded = len(curve) * max(map(len, curve.index)) > 60
        ax.set_xticks(range(len(curve)), _names(curve.index), rotation=90 if crowded else 0)
        _as_text(ax.get_xticklabels())
    else:
        ax.plot(curve.index, curve.to_numpy(), color=BLUE, marker="o" if len(curve) < 3 else "")
        if rug:
            deciles = np.nanquantile(encode(forest, data)[0][at], np.arange(1, 10) / 10)
            ax.vlines(deciles, 0, 0.03, INK, linewidth=0.8, transform=ax.get_xaxis_transform())
    what = "centred log share of votes for" if forest.levels else "mean prediction of"
    for name, text in ((ax.set_xlabel, variable), (ax.set_ylabel, f"{what} {curve.name}")):
        name("\n".join(wrapped(text, 50)), **text_style(text))
    _title(ax, main)
    return finish(ax, file)


def check_forest(forest: Any) -> Forest:
    if not isinstance(forest, Forest):
        raise ControlError(f"this picture needs a parity Forest, not {type(forest).__name__}")
    return forest


def _panels(panels: int, height: float) -> list[Axes]:
    return list(new_picture(1.2 + 4 * panels, height).subplots(1, panels, squeeze=False)[0])


def _names(names: Iterable[str]) -> list[str]:
    cut = (name if len(name) <= _NAME_WIDTH else f"{name[: _NAME_WIDTH - 1]}…" for name in names)
    return [printable(name) for name in cut]


def _as_text(labels: Iterable[Any]) -> None:
    for label in labels:
        label.set(**text_style(label.get_text()))


def _title(ax: Axes, main: str | None) -> None:
    if main:
        ax.set_title("\n".join(wrapped(str(main), 60)), **text_style(str(main)))
