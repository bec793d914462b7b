"""Every kind of model, exported."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import parity
from parity.models.linear.families import LINKS
from tests.models.export.engines import RUNNERS, agrees, by_python, expected, failures
from tests.models.export.random_models import random_model

pytestmark = pytest.mark.filterwarnings("ignore::parity.ParityWarning")
TRAIN = parity.load_dataset("titanic_train").dropna(subset=["Age", "Embarked"])


@pytest.mark.parametrize("kind", ["tree", "deviance_tree", "forest", "linear", "train"])
@pytest.mark.parametrize("seed", range(3))
def test_a_slice_of_the_sweep(kind, seed):
    assert failures(*random_model(kind, seed), explained=3) == []


@pytest.mark.parametrize(("kind", "seed"), [("gbm", 0), ("gbm", 5), ("train_gbm", 0)])
def test_a_slice_of_the_sweep_of_boosted_trees(kind, seed):
    assert failures(*random_model(kind, seed), explained=2) == []


@pytest.mark.live_r
@pytest.mark.parametrize(("kind", "seed"), [("wrapped", 3), ("wrapped", 146), ("bagging", 2)])
def test_a_slice_of_the_sweep_of_rs_models(r, kind, seed):
    assert failures(*random_model(kind, seed, r), explained=3) == []


@pytest.mark.parametrize("link", LINKS)
def test_each_link_over_its_whole_range(link):
    line = parity.glm("y ~ x - 1", pd.DataFrame({"x": [1.0, 2], "y": [1.0, 2]}))
    model = replace(line, family=f'gaussian("{link}")', estimates=np.ones(1))
    sizes = np.concatenate([np.linspace(0, 10, 201), np.geomspace(1e-9, 700, 99), [1e17, np.nan]])
    new = pd.DataFrame({"x": [*sizes, *-sizes[1:]]})
    for run in RUNNERS:
        assert agrees(run(model, new, "response"), model, new, "response"), run.__name__


def test_the_last_of_tied_classes_wins_in_a_forest():
    forest = parity.random_forest("factor(Pclass) ~ Age + SibSp", TRAIN, ntree=2, seed=1)
    votes = forest.predict(TRAIN, "prob").to_numpy()
    assert (votes.max(axis=1) == 0.5).sum() > 50
    last = [forest.classes[2 - row[::-1].argmax()] for row in votes]
    for run in RUNNERS:
        assert run(forest, TRAIN, "class") == last, run.__name__


def test_a_long_sum_keeps_the_order_of_the_trees():
    forest = parity.random_forest("Fare ~ Age + Sex", TRAIN, ntree=1100, maxnodes=3, seed=1)
    for run in RUNNERS:
        assert agrees(run(forest, TRAIN[:40], "response"), forest, TRAIN[:40], "response")


def test_a_tuned_model_reads_raw_columns_and_gives_the_responses_own_classes():
    steps = {"resampling": "none", "pre_process": ["center", "scale"], "tune_grid": {"cp": [0.01]}}
    model = parity.train("factor(Survived) ~ Sex + log(Fare + 1)", TRAIN, method="rpart", **steps)
    assert set(by_python(model, TRAIN, "class")) == {0, 1}
    # The cuts are in the raw columns, so that no engine's logarithm is needed.
    assert not re.search("Sexmale|LN", model.to_sql("spark"))


@settings(max_examples=8)
@given(st.integers(1, 7))
def test_the_size_is_linear_in_the_nesting_of_a_term(depth):
    term = "a / b"
    for _ in range(depth):
        term = f"round({term} + b) %% 5"
    table = pd.DataFrame({"a": np.arange(40.0), "b": 1.0, "y": np.arange(40.0) % 5})
    tree = parity.rpart(f"y ~ I({term})", table, minsplit=2, xval=0)
    assert tree.n_leaves == 5
    texts = [*map(tree.to_sql, ("postgres", "spark", "oracle", "bigquery")), tree.to_python()]
    assert max(map(len, texts)) < 2500 + 1500 * depth
    assert all(len(re.findall(r"""["'`]a["'`]""", text)) == 1 for text in texts)
    for run in RUNNERS:
        assert run(tree, table, "vector") == expected(tree, table, "vector"), run.__name__


def test_the_size_is_linear_in_the_levels_of_a_factor():
    def size(levels):
        table = pd.DataFrame({"g": [f"g{k}" for k in range(levels)] * 2, "x": range(2 * levels)})
        model = parity.lm("x ~ g", table)
        assert agrees(by_python(model, table, "response"), model, table, "response")
        return len(model.to_sql())

    assert size(200) < 11 * size(20)


def test_a_model_without_terms_exports():
    model = parity.lm("Fare ~ 1", TRAIN)
    assert failures(model, TRAIN[:3]) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"type": "prob"}, "needs a model of classes"), ({"type": "node"}, "must be one of response")],
)
def test_a_type_that_a_model_lacks_is_named(arguments, message):
    with pytest.raises(parity.ControlError, match=message):
        parity.lm("Fare ~ Age", TRAIN).to_python(**arguments)
