"""Residuals of the training rows."""

import math

import numpy as np
import pandas as pd

from parity.models.common.arguments import choose
from parity.models.common.parts import Floats
from parity.models.rpart.model import Tree
from parity.models.rpart.parts import ClassParms, class_columns

# What R expects in place of no events at all, so that it can divide.
_LEAST_EXPECTED = 0.0001


def residuals(tree: Tree, type: str) -> pd.Series:
    kind = choose("type", type, ("usual", "pearson", "deviance"))
    y, training = tree.y, tree.rows
    at = training.where - 1
    fitted = tree.nodes.yval[at]
    with np.errstate(all="ignore"):
        if tree.method == "anova":
            values = y - fitted
        elif isinstance(tree.parms, ClassParms):
            true = y.astype(np.intp) - 1
            values = tree.parms.loss[true, fitted.astype(np.intp) - 1]
            if kind != "usual":
                p = class_columns(tree.require(tree.yval2, "probabilities"))[1][at, true]
                values = (1 - p) / p if kind == "pearson" else -2 * _log(p)
        else:
            values = _rate_residuals(kind, y[:, 1], fitted * y[:, 0])
    return pd.Series(values, training.index, name="residual")


def _rate_residuals(kind: str, events: Floats, expected: Floats) -> Floats:
    """Return the textbook residuals. R's pearson and deviance ones divide by 0."""
    excess = events - expected
    divisor = np.where(expected == 0, _LEAST_EXPECTED, expected)
    if kind == "usual":
        return excess
    if kind == "pearson":
        return excess / np.sqrt(divisor)
    deviance = 2 * (events * _log(np.where(events > 0, events / divisor, 1.0)) - excess)
    return np.sign(excess) * np.sqrt(np.maximum(deviance, 0))


def _log(values: Floats) -> Floats:
    """Return C's logarithm, which R uses and from which numpy's can differ in the last place."""
    return np.array([-math.inf if v == 0 else math.log(v) for v in values.tolist()])
