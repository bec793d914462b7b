"""The picture of the variables' importance in a forest, or of their influence in a gbm."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError
from parity.models.common.arguments import count
from parity.models.forest.model import Forest
from parity.models.gbm.model import BoostedTrees
from parity.models.gbm.text import Influence
from parity.plot.canvas import Picture, check_target, new_picture
from parity.plot.charts import draw_ranking, titled
from parity.plot.fonts import text_style
from parity.plot.wording import wrapped


def var_imp_plot(
    model: Forest | BoostedTrees | Influence,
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
    """Plot the variables' importance, as R's ``varImpPlot`` and gbm's ``summary`` do.

    Parameters
    ----------
    model
        A forest, which gets a panel for each measure; a gbm; or a gbm's `summary`.
    sort : bool
        Put the most important first.
    n_var : int
        The most variables to show.
    type, class_, scale
        For a forest, as in `Forest.importance`.
    main, ax, file
        As for `rpart_plot`. With `ax` there is room for only one measure.

    Examples
    --------
    >>> import parity
    >>> forest = parity.random_forest("medv ~ .", parity.load_dataset("boston"), seed=1)
    >>> parity.var_imp_plot(forest).axes[0].get_xlabel()
    'IncNodePurity'
    """
    table = _measures(model, type, class_, scale)
    shown, panels = min(count("n_var", n_var, 30, 1, 500), len(table)), table.shape[1]
    check_target(ax, file)
    if ax is not None and panels > 1:
        raise ControlError("this forest has two measures, and ax has room for one; choose a type")
    size = 1.2 + 4 * panels, 1.2 + 0.24 * shown
    axes = [ax] if ax is not None else new_picture(*size).subplots(1, panels, squeeze=False)[0]
    for panel, (_, values) in zip(axes, table.items(), strict=True):
        ranked = values.sort_values(ascending=False, kind="stable") if sort else values
        draw_ranking(panel, ranked[:shown])
    if main and panels > 1:
        axes[0].figure.suptitle("\n".join(wrapped(str(main), 80)), **text_style(str(main)))
    return titled(axes[0], main if panels == 1 else None, file)


def _measures(model: Any, measure: int | None, class_: Any, scale: bool) -> pd.DataFrame:
    if isinstance(model, Forest):
        return model.importance(measure, class_, scale).iloc[:, -2:]
    summary = model.summary(order=False) if isinstance(model, BoostedTrees) else model
    if not isinstance(summary, Influence):
        raise ControlError(f"this picture needs a forest or a gbm, not {type(model).__name__}")
    if measure is not None or class_ is not None or not scale:
        raise ControlError("type, class_ and scale are for a forest; a gbm has only its influence")
    return summary.table["rel.inf"].to_frame("relative influence")
