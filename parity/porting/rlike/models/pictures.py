"""The pictures of forests, linear models, tuning and ROC curves."""

from typing import Any

import numpy as np
import pandas as pd
import scipy

from parity.models.forest.model import Forest
from parity.models.linear.model import LinearModel
from parity.porting.rlike.charts import gg
from parity.porting.rlike.charts.colours import colours_of, line_styles, markers_of
from parity.porting.rlike.charts.device import PAGE, current_axes, new_axes, plain
from parity.porting.rlike.charts.generic import lines, plot
from parity.porting.rlike.charts.grammar import Chart
from parity.porting.rlike.models.curves import Roc
from parity.porting.rlike.models.forests import as_forest, importance
from parity.porting.rlike.models.inference import leverages
from parity.porting.rlike.models.rocr import Performance
from parity.porting.rlike.models.scores import Resamples
from parity.rlang.rng import shared_stream
from parity.rlang.runtime.arguments import choice, count, number, text, words
from parity.rlang.runtime.base.factors import factor
from parity.rlang.runtime.base.printing import Overview, show
from parity.rlang.runtime.stats.models import by_row, model_table
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported, doubles, strings
from parity.tuning.importance import Importance
from parity.tuning.training.model import TrainedModel

_FRAME = ("main", "xlab", "ylab", "xlim", "ylim", "log", "las", "xname")
#: For each of R's options, matplotlib's property and its values.
_PENS: dict[str, tuple[str, Any]] = {
    "col": ("color", colours_of),
    "lty": ("linestyle", line_styles),
    "lwd": ("linewidth", lambda widths: lift(widths).numbers()),
    "pch": ("marker", lambda symbols: [marker for marker, _ in markers_of(symbols)]),
    "cex": ("markersize", lambda sizes: 4 * lift(sizes).numbers()),
}


def _framed(ax: Any, options: dict[str, Any], marks: list[Any] | None = None) -> None:
    """Use R's options on a panel and on its marks, by default all lines. Refuse any other."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in sorted(given.keys() - {*_FRAME, *_PENS, "type"}):
        raise Unsupported(f"this picture with {name}=")
    for name, setter in (("main", ax.set_title), ("xlab", ax.set_xlabel), ("ylab", ax.set_ylabel)):
        if name in given:
            setter(plain(given[name]))
    for side in "xy":
        if side in given.get("log", ""):
            ax.set(**{f"{side}scale": "log"})
        if f"{side}lim" in given:
            ax.set(**{f"{side}lim": tuple(lift(given[f"{side}lim"]).numbers())})
    if given.get("las") in (2, 3):
        ax.tick_params("x", labelrotation=90)
    pens = {key: read(given[name]) for name, (key, read) in _PENS.items() if name in given}
    for at, mark in enumerate(ax.lines if marks is None else marks):
        if "type" in given:
            kind = choice(given["type"], "l", "p", "b", "o")
            mark.set(linestyle="" if kind == "p" else "-", marker="" if kind == "l" else "o")
        mark.set(**{key: values[at % len(values)] for key, values in pens.items()})


def _caption(words: str) -> None:
    """caret's pictures are values, which R draws by printing them."""
    show(Overview(words))


@plot.register
def _plot_forest(x: Forest, **options: Any) -> None:
    """The lines have R's colours, since labs add a legend with those."""
    ax, errors = new_axes(), x.err_rate if x.levels else x.mse.to_frame()
    for at, ink in enumerate(colours_of(np.arange(errors.shape[1]) % 6 + 1)):
        ax.plot(errors.index, errors.iloc[:, at], "--" if at else "-", color=ink, linewidth=1)
    _framed(ax, {"main": options.get("xname"), "xlab": "trees", "ylab": "Error"} | options)


def var_imp_plot(
    x: RValue,
    sort: RValue = True,
    n_var: RValue = 30,
    type: RValue = None,
    class_: RValue = None,
    scale: RValue = True,
    main: RValue = None,
) -> RValue:
    """randomForest's `varImpPlot`: draw a panel for each measure of importance, and return them."""
    from parity.plot import importance as pictures

    table = importance(x, type, class_, scale).iloc[:, -2:]
    both = table.shape[1] > 1
    axes = [new_axes((9, 5) if both else PAGE)]
    if both:  # The two measures share the place of one panel.
        halves = axes[0].get_subplotspec().subgridspec(1, 2)
        axes[0].set_subplotspec(halves[0])
        axes.append(axes[0].figure.add_subplot(halves[1]))
    label = None if class_ is None else text(class_)
    shown: dict[str, Any] = {
        "sort": bool(number(sort)),
        "n_var": count(n_var),
        "scale": bool(number(scale)),
    }
    kinds = (1, 2) if both else (None if type is None else count(type),)
    for ax, kind in zip(axes, kinds, strict=True):
        pictures.var_imp_plot(x, type=kind, class_=label, ax=ax, **shown)
    if main is not None:
        (axes[0].figure.suptitle if both else axes[0].set_title)(plain(main))
    return by_row(table)


def partial_plot(
    x: RValue,
    pred_data: RValue,
    x_var: RValue,
    which_class: RValue = None,
    *,
    n_pt: RValue = None,
    **options: Any,
) -> dict[str, Any]:
    """randomForest's `partialPlot`: draw how the mean prediction moves with one variable.

    It returns the points.
    """
    forest, name = as_forest(x, "partialPlot"), text(x_var)
    label, points = None if which_class is None else text(which_class), n_pt and count(n_pt)
    curve = forest.partial_dependence(model_table(pred_data), name, label, points, ties="shared")
    ax = new_axes()
    is_coded = forest.variables[forest.variable_position(name)].coded
    (ax.bar if is_coded else ax.plot)(curve.index, curve.to_numpy())
    _framed(ax, {"main": f"Partial Dependence on {name}", "xlab": name} | options)
    places = strings(curve.index) if is_coded else doubles(curve.index)
    return {"x": places.python(), "y": doubles(curve).python()}


@plot.register
def _plot_linear(x: LinearModel, y: Any = (1, 2, 3, 5), which: Any = None, **options: Any) -> None:
    """R's diagnostic plots, each in a panel of its own. `y` is R's ``which``."""
    leverage, standard = leverages(x)
    predicted, ranked = x.predict(), np.sort(standard.dropna())
    normal = scipy.special.ndtri((np.arange(len(ranked)) + 0.5) / len(ranked))
    cook = standard**2 * leverage / (1 - leverage) / x.rank
    sized = "Standardized residuals"
    panels = {
        1: ("Residuals vs Fitted", "Fitted values", "Residuals", predicted, x.residuals("pearson")),
        2: ("Q-Q Residuals", "Theoretical Quantiles", sized, normal, ranked),
        3: ("Scale-Location", "Fitted values", f"√|{sized}|", predicted, standard.abs() ** 0.5),
        4: ("Cook's distance", "Obs. number", "Cook's distance", np.arange(len(cook)) + 1, cook),
        5: ("Residuals vs Leverage", "Leverage", sized, leverage, standard),
        6: ("Cook's distance vs Leverage", "Leverage", "Cook's distance", leverage, cook),
    }
    for panel in sorted(lift(y if which is None else which).numbers().astype(int)):
        (main, xlab, ylab, across, up), ax = panels[panel], new_axes()
        ax.plot(across, up, "o", color="black", fillstyle="none", markersize=4)
        if panel in (1, 2, 5):
            ax.axline((np.nanmean(across), 0), slope=float(panel == 2), color="gray", linestyle=":")
        _framed(ax, {"main": main, "xlab": xlab, "ylab": ylab} | options, ax.lines[:1])


@plot.register
def _plot_tuning(x: TrainedModel, metric: Any = None, **options: Any) -> None:
    x.plot(None if metric is None else text(metric), ax=(ax := new_axes()))
    _framed(ax, options)
    _caption(f"The tuning of {x.method} is drawn.")


@plot.register
def _plot_importance(x: Importance, top: Any = None, **options: Any) -> None:
    x.ranked(shared_stream())  # R draws to order the ties.
    x.plot(len(x.importance) if top is None else count(top), ax=(ax := new_axes()))
    _framed(ax, options)
    _caption(f"The importances of {x.method} are drawn.")


@gg.chart_of.register
def _chart_of_tuning(x: TrainedModel, metric: Any = None) -> Chart:
    results, score = x.results, x.report.metric if metric is None else text(metric)
    varying = [name for name in x.report.best if name in x.report.varying] or [*x.report.best]
    across, *others = sorted(varying, key=lambda name: -results[name].nunique())
    if others[1:]:
        raise Unsupported("ggplot() of a model with more than two tuning parameters")
    table = results[[across, score]].assign(**{name: factor(results[name]) for name in others})
    chart = gg.ggplot(table, gg.aes(x=across, y=score))
    for name in others:
        return (
            chart + gg.geom_point(gg.aes(color=name, shape=name)) + gg.geom_line(gg.aes(color=name))
        )
    return chart + gg.geom_point() + gg.geom_line()


@gg.chart_of.register
def _chart_of_importance(x: Importance, top: Any = None) -> Chart:
    ranked = x.ranked(shared_stream())[: None if top is None else count(top)]
    if ranked.shape[1] > 1:
        raise Unsupported("ggplot() of the importances for each class")
    features = pd.Categorical(ranked.index, ranked.index[::-1])
    bars = pd.DataFrame({"Importance": ranked.iloc[:, 0].to_numpy(), "Feature": features})
    chart = gg.ggplot(bars, gg.aes(x="Feature", y="Importance"))
    return chart + gg.geom_bar(stat="identity") + gg.coord_flip()


def plot_resamples(x: RValue, *, metric: RValue = None, main: RValue = None) -> None:
    """lattice's `bwplot` and `dotplot`: draw each model's scores over the resamples as a box.

    Each metric has a panel.
    """
    if not isinstance(x, Resamples):
        raise Unsupported("this picture of lattice")
    for name in x.metrics if metric is None else words(metric):
        scores, ax = x.of(name), new_axes()
        ax.boxplot([column.dropna() for _, column in scores.items()])
        ax.set_xticklabels(map(plain, scores.columns))
        _framed(ax, {"main": main, "ylab": name})
    _caption(f"The resamples of {', '.join(x.models)} are drawn.")


def plot_roc(x: Roc, *, add: RValue = False, print_auc: RValue = False, **options: Any) -> Roc:
    """pROC's `plot.roc`: draw sensitivity against falling specificity, and return the curve."""
    ax, labels = current_axes() if number(add) else new_axes(), {}
    if not number(add):
        ax.plot([x.scale, 0], [0, x.scale], color="darkgray", linewidth=0.8)
        ax.invert_xaxis()
        labels = {"xlab": "Specificity", "ylab": "Sensitivity"}
    curve = ax.plot(x.rate("specificity"), x.rate("sensitivity"), color="black")
    _framed(ax, labels | options, curve)
    if number(print_auc):
        ax.text(x.scale / 2, x.scale / 2, f"AUC: {x.auc:.3f}")
    return x


plot.register(Roc, plot_roc)


@lines.register
def _add_roc(x: Roc, **options: Any) -> None:
    plot_roc(x, **options | {"add": True})


@plot.register
def _plot_performance(
    x: Performance, *, add: Any = False, colorize: Any = False, **options: Any
) -> None:
    if x.x is None:
        raise Unsupported("plot() of a single figure")
    ax = current_axes() if number(add) else new_axes()
    drawn = np.isfinite(x.x.data + x.y.data)
    across, up = x.x.data[drawn], x.y.data[drawn]
    curve = ax.plot(across, up, color="black", linewidth=1)
    if number(colorize) and x.alpha is not None:
        marks = ax.scatter(across, up, 9, x.alpha.data[drawn], cmap="rainbow", zorder=3)
        ax.figure.colorbar(marks, ax=ax, label="Cutoff")
    _framed(ax, ({} if number(add) else {"xlab": x.x_name, "ylab": x.y_name}) | options, curve)
