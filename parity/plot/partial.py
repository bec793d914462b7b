"""Pictures of partial dependence: how a forest's or a gbm's prediction moves with variables."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError
from parity.models.common.parts import Floats
from parity.models.forest import predict as forests
from parity.models.forest.model import Forest
from parity.models.gbm import predict as boosting
from parity.models.gbm.model import BoostedTrees
from parity.plot.canvas import BLUE, INK, Picture, chart_axes, check_target
from parity.plot.charts import MOST_LINES, label, name_lines, name_ticks, titled
from parity.rlang.rng import Stream

_TENTHS = np.arange(1, 10) / 10


def partial_plot(
    model: Forest | BoostedTrees,
    data: Any = None,
    variable: Any = None,
    which_class: Any = None,
    *,
    n_pt: int | None = None,
    ties: Stream | Literal["shared"] | None = None,
    n_trees: int | None = None,
    type: str | None = None,
    rug: bool = True,
    main: str | None = None,
    ax: Axes | None = None,
    file: PathLike | None = None,
) -> Picture:
    """Plot how the prediction moves with a variable, as R's ``partialPlot`` and gbm's ``plot`` do.

    The model's `partial_dependence` gives the numbers.

    Parameters
    ----------
    model : Forest or BoostedTrees
    data
        The rows that a forest averages over. A gbm needs none, and uses them for the rug.
    variable
        A name or, for a gbm, a list of two.
    which_class
        By default a forest's first class. A multinomial gbm shows all, or for two variables
        the first.
    n_pt : int
        How many values a number takes.
    ties
        For a forest, as in `Forest.partial_dependence`.
    n_trees, type
        For a gbm, as in `BoostedTrees.partial_dependence`.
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
    if variable is None or (data is None and isinstance(model, Forest)):
        raise ControlError("name the variable, as in variable='age'; a forest needs its table too")
    if isinstance(model, Forest):
        if n_trees is not None or type is not None or np.ndim(variable):
            raise ControlError("n_trees, type and a list of variables are for a gbm, not a forest")
        values = model.partial_dependence(data, variable, which_class, n_pt, ties=ties)
        what = "centred log share of votes for" if model.levels else "mean prediction of"
        measure = f"{what} {values.name}"
    elif isinstance(model, BoostedTrees):
        if ties is not None or np.size(variable) > 2:
            raise ControlError("the picture of a gbm takes one or two variables, and no ties")
        values, measure = _of_gbm(model, variable, which_class, n_pt, n_trees, type)
    else:
        raise ControlError(f"this picture needs a forest or a gbm, not {model.__class__.__name__}")
    ax, table = chart_axes(ax, file), _wide(values)
    if table.columns.dtype == float or table.shape[1] > MOST_LINES:
        _draw_map(ax, table, measure)
    else:
        _draw_curves(ax, table, measure)
        if rug and table.index.dtype == float:
            deciles = _deciles(model, data, model.variable_position(table.index.name))
            ax.vlines(deciles, 0, 0.03, INK, linewidth=0.8, transform=ax.get_xaxis_transform())
    label(ax.xaxis, table.index.name)
    return titled(ax, main, file)


def _of_gbm(
    model: BoostedTrees, names: Any, level: Any, points: Any, n_trees: Any, type: str | None
) -> tuple[Any, str]:
    values = model.partial_dependence(
        names, n_trees=n_trees, continuous_resolution=points, type=type
    )
    if model.trees_per_iteration == 1:
        if level is not None:
            raise ControlError("which_class is for a forest, or a multinomial gbm")
        level = model.levels[model.event] if model.levels else None
    elif level is not None or np.size(names) > 1:
        level = model.levels[0] if level is None else model.label_of(level)
        values = values[level]
    return values, model.measure(model.response, level, values_are_scores=type != "response")


def _wide(values: Any) -> pd.DataFrame:
    """Return a column for each class, or each value of a second variable. A number goes across."""
    if values.index.nlevels == 1:
        return pd.DataFrame(values)
    across, down = (values.index.unique(at) for at in (0, 1))
    table = values.groupby(level=[0, 1], sort=False).first().unstack().loc[across, down]
    return table.T if down.dtype == float and across.dtype != float else table


def _deciles(model: Forest | BoostedTrees, data: Any, at: int) -> Floats:
    if isinstance(model, Forest):
        return np.nanquantile(forests.encode(model, data)[0][at], _TENTHS)
    if data is None:
        return model.deciles[at, 1:-1]
    return np.nanquantile(boosting.encode(model, data, "missing")[0][at], _TENTHS)


def _draw_curves(ax: Axes, table: pd.DataFrame, measure: str) -> None:
    style: dict[str, Any] = {"color": BLUE} if table.shape[1] == 1 else {}
    if table.index.dtype == float:
        marker = "o" if len(table) < 3 else ""
        drawn: list[Any] = ax.plot(table.index, table.to_numpy(), marker=marker, **style)
    else:
        width = 0.8 / table.shape[1]
        places = np.arange(len(table)) - 0.4 + width / 2
        drawn = [
            ax.bar(places + k * width, heights, width, **style)
            for k, heights in enumerate(table.to_numpy().T)
        ]
        name_ticks(ax.xaxis, [*table.index])
    if len(drawn) > 1:
        name_lines(ax, drawn, table.columns, table.columns.name or "")
    label(ax.yaxis, measure)


def _draw_map(ax: Axes, table: pd.DataFrame, measure: str) -> None:
    places = []
    for axis, values in ((ax.xaxis, table.index), (ax.yaxis, table.columns)):
        places.append(values if values.dtype == float else np.arange(len(values)))
        if values.dtype != float:
            name_ticks(axis, [*values])
    mesh = ax.pcolormesh(*places, table.to_numpy().T, shading="nearest", rasterized=True)
    label(ax.figure.colorbar(mesh, ax=ax).ax.yaxis, measure)
    label(ax.yaxis, table.columns.name or "class")
