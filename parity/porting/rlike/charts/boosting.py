"""gbm's functions that draw, on R's device. Most of them give figures too."""

from typing import Any

import pandas as pd

from parity.models.gbm.model import BoostedTrees
from parity.porting.rlike.charts.device import leave_out, new_axes
from parity.porting.rlike.charts.generic import plot
from parity.porting.rlike.models.boosting import as_boosted, trees_used
from parity.porting.rlike.models.parts import plain
from parity.rlang.runtime.arguments import choice, count, number, words
from parity.rlang.runtime.base.printing import Overview, summary
from parity.rlang.values.lifting import lift
from parity.rlang.values.vectors import RValue, Unsupported


@summary.register
def summary_gbm(
    object: BoostedTrees,
    c_bars: RValue = None,
    n_trees: RValue = None,
    plotit: RValue = True,
    order: RValue = True,
    *,
    normalize: RValue = True,
    main: RValue = None,
    **looks: Any,
) -> pd.DataFrame:
    """gbm's `summary.gbm`: draw the variables' relative influence, and return it as a table."""
    from parity.plot.importance import var_imp_plot

    if unknown := [name for name in looks if name == "method" or name[:2] in ("n_", "pl", "or")]:
        raise Unsupported(f"the summary of a gbm with {unknown[0]}=")
    flags = bool(number(order)), bool(number(normalize))
    influence = as_boosted(object, "summary.gbm").summary(trees_used(n_trees), *flags)
    if number(plotit):
        leave_out(looks)
        shown = {"n_var": min(count(c_bars), 500)} if c_bars is not None and count(c_bars) else {}
        var_imp_plot(influence, main=plain(main), ax=new_axes(), **shown)  # type: ignore[arg-type]
    return influence.table


def gbm_perf(object: RValue, plot_it: RValue = True, *, method: RValue = None) -> int:
    """gbm's `gbm.perf`: draw the errors against the number of trees, and return the best number."""
    from parity.plot.gbm import perf_plot

    model = as_boosted(object, "gbm.perf")
    chosen = None if method is None else choice(method, "OOB", "test", "cv")
    if chosen == "OOB" or not (chosen or model.cv_folds or model.train_fraction < 1):
        raise Unsupported("gbm.perf() by the method OOB")
    if number(plot_it):
        perf_plot(model, chosen, ax=new_axes())
    return model.perf(chosen)


def plot_gbm(
    x: RValue,
    i_var: RValue = 1,
    n_trees: RValue = None,
    continuous_resolution: RValue = None,
    return_grid: RValue = False,
    type: RValue = "link",
    *,
    main: RValue = None,
) -> RValue:
    """gbm's `plot.gbm`: draw how the score moves with one variable or two, or return the numbers.

    The variables are names, or positions from 1.
    """
    from parity.plot.partial import partial_plot

    model, chosen = as_boosted(x, "plot.gbm"), lift(i_var)
    names = words(chosen) if chosen.type == "character" else _at(model.names, chosen.numbers())
    kind = choice(type, "link", "response")
    points = None if continuous_resolution is None else count(continuous_resolution)
    options: dict[str, Any] = {"n_trees": trees_used(n_trees), "type": kind}
    if number(return_grid):
        if model.distribution == "multinomial":
            raise Unsupported("the grid of a multinomial gbm")
        if kind == "response" and model.distribution not in ("bernoulli", "poisson"):
            raise Unsupported("this grid of the response, in which R leaves out y")
        values = model.partial_dependence(names, continuous_resolution=points, **options)
        grid = values.index.to_frame(index=False).assign(y=values.to_numpy())
        coded = (model.variables[model.variable_position(name)] for name in names)
        return grid.astype({v.name: pd.CategoricalDtype(v.levels) for v in coded if v.coded})
    if len(names) > 2:
        raise Unsupported("the picture of three variables of a gbm")
    partial_plot(model, None, names, n_pt=points, main=plain(main), ax=new_axes(), **options)
    # R's picture is a value, which it draws by printing it.
    return Overview(f"The dependence on {' and '.join(names)} is drawn.")


def _at(names: list[str], positions: Any) -> list[str]:
    if not all(1 <= position <= len(names) for position in positions):
        raise Unsupported("a variable beyond those of the gbm")
    return [names[int(position) - 1] for position in positions]


@plot.register
def _plot(x: BoostedTrees, y: Any = 1, *arguments: Any, **options: Any) -> Any:
    """R's ``plot``, where the translation could not tell that `x` is a gbm."""
    chosen = [options.pop(name) for name in ("i", "i_var") if name in options]
    given = {name: options.pop(name) for name in ("n_trees", "type", "main") if name in options}
    if options.keys() - {"xname", "xlab", "ylab"}:
        raise Unsupported("plot() of a gbm with these arguments")
    return plot_gbm(x, *chosen or [y], *arguments, **given)
