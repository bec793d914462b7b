"""The figures that R gives on the data of An Introduction to Statistical Learning."""

import numpy as np
import pandas as pd
import pytest

import parity
from parity.rlang.rng import Stream

pytestmark = pytest.mark.live_r


def test_carseats(r):
    seats = r.eval("ISLR2::Carseats")
    seats["High"] = np.where(seats["Sales"] > 8, "Yes", "No")
    assert str(parity.tree("High ~ . - Sales", seats).summary()).splitlines()[-3:] == [
        "Number of terminal nodes:  27 ",
        "Residual mean deviance:  0.4575 = 170.7 / 373 ",
        "Misclassification error rate: 0.09 = 36 / 400 ",
    ]
    stream = Stream(2)
    rows = stream.positions(400, 200)
    fit, held = (
        parity.tree("High ~ . - Sales", seats, subset=rows + 1),
        seats.drop(seats.index[rows]),
    )

    def table(tree):
        return pd.crosstab(tree.predict(held, "class", seed=stream), held["High"]).values.tolist()

    assert fit.n_leaves == 21 and (fit.predict(held)["No"] == 0.5).sum() == 6
    assert table(fit) == [[104, 33], [13, 50]]
    folds = fit.cv("misclass", seed=(stream := Stream(7)))
    assert folds.size.tolist() == [21, 19, 14, 9, 8, 5, 3, 2, 1]
    assert folds.dev.tolist() == [75, 75, 75, 74, 82, 83, 83, 85, 82]
    assert folds.k.tolist() == [-np.inf, 0, 1, 1.4, 2, 3, 4, 9, 18]
    nine, fourteen = (fit.prune(best=size, method="misclass") for size in (9, 14))
    assert nine.call.endswith("nodes = c(15L, 13L, 25L, 2L))")
    assert (table(nine), table(fourteen)) == ([[97, 25], [20, 58]], [[102, 31], [15, 52]])


def test_boston(r):
    boston, stream = r.eval("ISLR2::Boston"), Stream(1)
    rows = stream.positions(506, 253)
    fit, held = parity.tree("medv ~ .", boston, subset=rows + 1), boston.drop(boston.index[rows])
    assert fit.n_leaves == 7 and "10.38 = 2555 / 246" in str(fit.summary())
    assert ((fit.predict(held) - held["medv"]) ** 2).mean() == pytest.approx(35.28688186, abs=5e-9)
    folds = fit.cv(seed=stream)
    dev = [4380.849, 4544.815, 5601.055, 6171.917, 6919.608, 10419.472, 19630.870]
    k = [-np.inf, 203.9641, 637.2707, 796.1207, 1106.4931, 3424.7810, 10724.5951]
    assert (folds.dev.round(3).tolist(), folds.k.round(4).tolist()) == (dev, k)
    assert fit.prune(best=5).call.endswith("nodes = 5L)")
