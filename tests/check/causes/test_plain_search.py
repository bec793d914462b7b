"""The search behind the causes, against the obvious one and against both real learners."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from sklearn.tree import DecisionTreeRegressor

import parity
from parity.check.causes.plain_criteria import Criterion
from parity.check.causes.plain_search import Division, Limits, Predictor, Rules, search
from parity.check.causes.rpart_learner import RpartLearner


def impurity(kind, y, w):
    if kind == "squared":
        return w @ (y - np.average(y, weights=w)) ** 2
    if kind == "absolute":
        return min(w @ np.abs(y - middle) for middle in y)
    if kind == "poisson":
        return w @ (y * np.log(y / np.average(y, weights=w)))
    shares = np.array([w[y == k].sum() for k in np.unique(y)]) / w.sum()
    return w.sum() * shares @ (1 - shares if kind == "gini" else -np.log(shares))


def gain(kind, y, w, left):
    return impurity(kind, y, w) - sum(impurity(kind, y[side], w[side]) for side in (left, ~left))


def rules_for(kind, y, w, predictor, minbucket=1, surrogates=None):
    labels = ("a", "b", "c", "d") if kind in ("gini", "entropy") else ()
    criterion = Criterion(kind, y, w, w > 0, labels)
    limits = Limits(2, minbucket, 30)
    return Rules(np.arange(len(y)), 0, (predictor,), surrogates, limits, criterion, False)


ROWS = st.lists(
    st.tuples(
        st.sampled_from([1, 2, 3, 4, np.nan]), st.integers(1, 3), st.sampled_from([0.5, 1, 3])
    ),
    min_size=2,
    max_size=12,
).map(lambda rows: np.array(rows, float).T)
KINDS = st.sampled_from(["squared", "absolute", "poisson", "gini", "entropy"])


@given(ROWS, KINDS, st.integers(1, 3), st.booleans())
def test_cuts_are_those_of_an_exhaustive_search(rows, kind, minbucket, one_side):
    x, y, w = rows
    rules = rules_for(
        kind, y, w, Predictor("x", "x", x), minbucket, None if one_side else (5, 2, 0)
    )
    scored = ~np.isnan(x) | one_side
    sides = [
        ((x <= cut) | (np.isnan(x) & missing))[scored]
        for cut, missing in product(range(5), (False, True))
    ]
    allowed = [left for left in sides if min(left.sum(), (~left).sum()) >= minbucket]
    expected = max((gain(kind, y[scored], w[scored], left) for left in allowed), default=-np.inf)
    assert search(rules, []).best == pytest.approx(expected, abs=1e-10)


@given(ROWS, st.sampled_from(["squared", "poisson", "gini", "entropy"]))
def test_subsets_are_those_of_an_exhaustive_search(rows, kind):
    x, y, w = rows
    codes = np.nan_to_num(x).astype(int)
    sides = [np.array(choice)[codes] for choice in product((False, True), repeat=5)]
    gains = [gain(kind, y, w, left) for left in sides if 0 < left.sum() < len(x)]
    found = search(rules_for(kind, y, w, Predictor("x", "x", x, tuple("pqrs"), subsets=True)), [])
    assert found.best == pytest.approx(max(gains, default=-np.inf), abs=1e-10)


@given(ROWS, st.data())
def test_a_division_is_scored_only_if_some_cut_gives_it(rows, data):
    x, y, w = np.nan_to_num(rows, nan=5)
    left = np.array(data.draw(st.lists(st.booleans(), min_size=len(x), max_size=len(x))))
    division = Division(np.arange(len(x)), np.where(left, -1, 1).astype(np.int8), "x", None)
    is_cut = 0 < left.sum() < len(x) and (
        x[left].max() < x[~left].min() or x[left].min() > x[~left].max()
    )
    (found,) = search(rules_for("squared", y, w, Predictor("x", "x", x)), [division]).gains
    assert found == pytest.approx(gain("squared", y, w, left) if is_cut else -np.inf, abs=1e-10)


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from(["anova", "class", "poisson"]), st.integers(3, 17))
def test_under_rparts_rules_it_finds_rparts_improvement(seed, method, levels):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"x": rng.normal(size=80), "f": rng.integers(levels, size=80).astype(str)})
    table = table.mask(rng.random(table.shape) < 0.1).assign(y=rng.integers(3, size=80))
    weights = rng.integers(0, 4, 80)
    fit = parity.rpart("y ~ .", table, method=method, weights=weights, cp=-1, maxdepth=1, xval=0)
    learner = RpartLearner("rpart", fit, table)
    found = search(learner.rules(learner.root), [learner.division(learner.root)])
    unit = {"anova": fit.nodes.dev[0], "class": 1, "poisson": 0.5}[method]
    assert found.chooses(0)
    assert found.best == pytest.approx(fit.split_rows.improve[0] * unit, rel=1e-10)
    assert learner.risk(learner.root.rows) == pytest.approx(fit.nodes.dev[0], rel=1e-10)


@pytest.mark.parametrize("x", [[0, 5e-8], [0, 2e-7], [1, 1 + 1e-9], [1e8, 1e8 + 1], [1e8, 1e8 + 8]])
def test_under_float32_it_parts_the_values_that_scikit_learn_parts(x):
    x, y = np.array(x), np.array([0.0, 1.0])
    exact = rules_for("squared", y, np.ones(2), Predictor("x", "x", x))
    rounded = Rules(**vars(exact) | {"float32": True})
    assert not search(exact, []).stop
    assert bool(search(rounded, []).stop) == (
        DecisionTreeRegressor().fit(x[:, None], y).get_n_leaves() == 1
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_branchs_worth_is_where_weakest_link_pruning_cuts_it(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(60, 3)), columns=["a", "b", "y"])
    learner = RpartLearner("rpart", parity.rpart("y ~ .", table, cp=-1, minsplit=2, xval=0), table)
    path = DecisionTreeRegressor().cost_complexity_pruning_path(table[["a", "b"]], table["y"])
    assert learner.worth(learner.root) == pytest.approx(path.ccp_alphas[-1] * 60)
