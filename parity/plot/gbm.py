"""The picture of a gbm's errors, by which its number of trees is chosen."""

from matplotlib.axes import Axes

from parity.base.atomic_write import PathLike
from parity.base.errors import ControlError
from parity.models.gbm.model import BoostedTrees
from parity.plot.canvas import BLUE, GREY, INK, RED, Picture, chart_axes
from parity.plot.charts import count_ticks, titled

_LOSSES = {
    "gaussian": "mean squared error",
    "laplace": "mean absolute error",
    "adaboost": "mean exponential loss",
}


def perf_plot(
    model: BoostedTrees,
    method: str | None = None,
    *,
    main: str | None = None,
    ax: Axes | None = None,
    file: PathLike | None = None,
) -> Picture:
    """Plot the errors against the number of trees, and mark the best, as R's ``gbm.perf`` does.

    `method` is as for `BoostedTrees.perf`. A model with neither test rows nor folds has only its
    training error. `main`, `ax` and `file` are as for `rpart_plot`.

    Examples
    --------
    >>> import parity
    >>> boston = parity.load_dataset("boston")
    >>> boost = parity.gbm("medv ~ .", boston, distribution="gaussian", cv_folds=3, seed=1)
    >>> [line.get_label() for line in parity.perf_plot(boost).axes[0].lines][:2]
    ['training rows', 'cross-validation']
    """
    if not isinstance(model, BoostedTrees):
        raise ControlError(f"this picture needs a gbm, not {type(model).__name__}")
    curves = [("training rows", INK, model.train_error)]
    if model.train_fraction < 1:
        curves.append(("test rows", RED, model.valid_error))
    if model.cv_folds:
        curves.append(("cross-validation", BLUE, model.cv_error))
    best = model.perf(method) if method is not None or curves[1:] else None
    ax, marker = chart_axes(ax, file), "o" if model.n_trees == 1 else ""
    for name, colour, errors in curves:
        ax.plot(errors.index, errors.to_numpy(), color=colour, marker=marker, label=name)
    if best is not None:
        ax.axvline(best, color=GREY, linestyle="--", linewidth=1, label=f"best: {best:,}")
    ax.set(xlabel="trees", ylabel=_LOSSES.get(model.distribution, f"{model.distribution} deviance"))
    count_ticks(ax.xaxis)
    ax.legend(
        frameon=False, loc="upper right" if (best or 0) < 0.6 * model.n_trees else "upper center"
    )
    return titled(ax, main, file)
