"""Partial dependence, from the trees' own weights: how the score moves with a few variables."""

import math
from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import ControlError, DataError
from parity.engine.gbm.descent import add_dependence
from parity.engine.threads import ThreadPool, usable_cores
from parity.models.common.arguments import choose, count
from parity.models.common.parts import Floats
from parity.models.gbm.model import BoostedTrees
from parity.models.gbm.predict import BATCH, responses

MAX_POINTS = 2_000_000


def partial_dependence(
    model: BoostedTrees, names: Any, n_trees: Any, resolution: Any, type: str | None
) -> Any:
    kind = choose("type", type or "link", ("link", "response"))
    listed = np.atleast_1d(names).tolist() if np.ndim(names) < 2 else []
    chosen = [*map(model.variable_position, listed)]
    if not 0 < len(set(chosen)) == len(chosen):
        raise ControlError(
            "a gbm's partial dependence needs no table, but the name of one variable, or a list of "
            "different ones"
        )
    points = count("continuous_resolution", resolution, 100, 1, MAX_POINTS)
    axes = [_axis(model, at, points) for at in chosen]
    if math.prod(len(values) for values, _ in axes) > MAX_POINTS:
        raise ControlError(f"the grid has over {MAX_POINTS:,} points; lower continuous_resolution")
    # As in R, the first variable varies fastest.
    places = np.indices([len(values) for values, _ in axes[::-1]]).reshape(len(axes), -1)[::-1]
    grid = np.array([values[own] for (values, _), own in zip(axes, places, strict=True)])
    labels = [index[own] for (_, index), own in zip(axes, places, strict=True)]
    scores = _scores(model, chosen, grid, model.iterations(n_trees, lambda: model.n_trees))
    values = scores if kind == "link" else responses(model.distribution, scores)
    return model.by_class(values.T, pd.MultiIndex.from_arrays(labels) if labels[1:] else labels[0])


def _axis(model: BoostedTrees, at: int, points: int) -> tuple[Floats, pd.Index]:
    variable = model.variables[at]
    if variable.coded:
        labels = pd.Index(variable.levels, name=variable.name)
        return np.arange(len(labels), dtype=float), labels
    if variable.kind == "logical":
        return np.array([0.0, 1.0]), pd.Index([False, True], name=variable.name)
    low, high = model.deciles[at, [0, -1]].tolist()
    if not math.isfinite(high - low):
        raise DataError(f"{variable.name!r} has no finite range to make a grid of")
    values = low + np.arange(points) * ((high - low) / max(points - 1, 1))
    values[-1] = high if points > 1 else low
    return values, pd.Index(values, name=variable.name)


def _scores(model: BoostedTrees, chosen: list[int], grid: Floats, iterations: int) -> Floats:
    axis, classes = np.full(len(model.variables), -1, np.int64), model.trees_per_iteration
    axis[chosen] = np.arange(len(chosen))
    out, trees, links = np.empty((classes, grid.shape[1])), model.trees.nodes, model.links

    def fill(start: int) -> None:
        own = np.ascontiguousarray(grid[:, start : start + BATCH])
        f = np.full((classes, own.shape[1]), model.init_f)
        shares = np.empty((trees.sizes.max(), own.shape[1]))
        add_dependence(trees, links, iterations * classes, axis, own, shares, f)
        out[:, start : start + BATCH] = f

    ThreadPool(usable_cores(), thrifty=True).each(fill, range(0, grid.shape[1], BATCH))
    return out
