"""Partial dependence: how the mean prediction moves with one variable."""

from typing import Any

import numpy as np
import pandas as pd

from parity.base.errors import DataError
from parity.engine import extended
from parity.models.common.arguments import count
from parity.models.common.parts import Floats
from parity.models.forest.model import Forest
from parity.models.forest.predict import count_votes, elected, encode, mean_predictions
from parity.rlang.rng import Stream

_POINTS, _MOST_POINTS = 51, 10_000


def partial_dependence(
    forest: Forest, data: Any, name: str, which_class: Any, n_pt: int | None, ties: Stream | None
) -> pd.Series:
    at = forest.variable_position(name)
    wanted = 0 if which_class is None else forest.class_position(which_class)
    variable, x = forest.variables[at], encode(forest, data)[0]
    known = x[at][~np.isnan(x[at])]
    x[at] = 0
    x = np.ascontiguousarray(x[:, ~np.isnan(x).any(axis=0)])
    if not (len(known) and x.shape[1]):
        raise DataError("partial dependence needs rows without missing values")
    if variable.coded:
        grid, index = np.arange(len(variable.levels)) + 1.0, pd.Index(variable.levels, name=name)
    else:
        points = count("n_pt", n_pt, min(len(np.unique(known)), _POINTS), 1, _MOST_POINTS)
        grid = np.linspace(known.min(), known.max(), points)
        index = pd.Index(grid, name=name)
    means = []
    for value in grid:
        x[at] = value
        values = _logits(forest, x, wanted, ties) if forest.levels else mean_predictions(forest, x)
        means.append(extended.mean(values))
    return pd.Series(means, index, name=forest.levels[wanted] if forest.levels else forest.response)


def _logits(forest: Forest, x: Floats, wanted: int, ties: Stream | None) -> Floats:
    votes = count_votes(forest, x)
    if ties is not None:  # R also elects the classes, which it does not use.
        elected(forest, votes, np.array(forest.cutoff), ties)
    # As in R, a class without a vote counts as having the smallest share that shows beside 1.
    logs = np.log(np.maximum(votes / forest.ntree, np.finfo(float).eps))
    return logs[:, wanted] - extended.row_means(logs)
