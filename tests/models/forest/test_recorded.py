"""Small forests whose answers from R are recorded, so that every platform is held to them."""

import numpy as np
import pandas as pd
import pytest

import parity
from parity.rlang.rng import Stream

BOSTON = parity.load_dataset("boston").iloc[::9].reset_index(drop=True)
BOSTON = BOSTON[["crim", "zn", "rm", "rad", "tax", "lstat", "medv"]].astype({"rad": "category"})
TITANIC = parity.load_dataset("titanic_train").head(66)
TITANIC = TITANIC[["Survived", "Pclass", "Sex", "Age", "Fare"]].assign(
    Group=pd.Categorical(np.arange(66) * 5 % 13).rename_categories(str)
)
TWO = "factor(Survived) ~ Pclass + Sex + Fare + Group"
CASES = {
    "regression": ("medv ~ .", BOSTON, {"importance": True, "n_perm": 2}),
    "weighted": ("medv ~ .", BOSTON, {"weights": "rm", "replace": False, "nodesize": 2}),
    "whole response": ("tax ~ rm:zn + rad", BOSTON, {"mtry": 2, "maxnodes": 9}),
    "two classes": (TWO, TITANIC, {"importance": True}),
    "class weights": (TWO, TITANIC, {"classwt": {1: 3, 0: 1.1}, "cutoff": [0.3, 0.6]}),
    "strata": (TWO, TITANIC, {"strata": "Sex", "sampsize": [20, 15], "weights": "Fare"}),
    "three classes": ("factor(Pclass) ~ Age + Sex + Group", TITANIC, {"na_action": "roughfix"}),
}


@pytest.mark.parametrize("name", CASES)
def test_the_forest_and_its_text_are_rs(r, name):
    formula, data, options = CASES[name]
    ours = parity.random_forest(formula, data, ntree=3, seed=7, **options)
    theirs = r.random_forest(formula, data, ntree=3, seed=7, **options)
    parity.assert_same(ours, theirs)
    assert ours.predicted.index.equals(theirs.predicted.index)
    assert str(ours) == str(theirs)


def test_text_predictions_ties_and_the_stream_are_rs(r):
    data = TITANIC[["Pclass", "Fare", "Group"]].assign(y=TITANIC["Survived"].astype("category"))
    said = r.eval(
        """library(randomForest); set.seed(2); fit <- randomForest(y ~ ., data, ntree = 2)
        list(text = capture.output(fit), first = as.integer(predict(fit, data)),
             second = as.integer(predict(fit, data)), after = runif(1))""",
        data=data,
    )
    parity.set_seed(2)
    forest = parity.random_forest("y ~ .", data, ntree=2)
    hidden = Stream()
    hidden.set_state(parity.rlang.rng.get_state())
    assert parity.runif(1)[0] == said["after"]
    assert str(forest).split("\n") == list(said["text"])
    assert list(said["first"]) != list(said["second"])
    for _ in range(2):
        assert (forest.predict(data).cat.codes + 1).tolist() == list(said["first"])
    for turn in ("first", "second"):
        assert (forest.predict(data, ties=hidden).cat.codes + 1).tolist() == list(said[turn])


@pytest.mark.parametrize(("response", "variable"), [("medv", "rm"), ("medv", "rad"), ("k", "rm")])
def test_partial_dependence_is_rs(r, response, variable):
    data = BOSTON.assign(k=pd.Categorical((BOSTON["tax"] // 250).astype(str)))
    formula = f"{response} ~ rm + rad + lstat"
    theirs = r.eval(
        """library(randomForest); set.seed(1); fit <- randomForest(as.formula(f), data, ntree = 9)
        do.call(partialPlot, list(fit, data, v, n.pt = 6, plot = FALSE))$y""",
        f=formula,
        data=data,
        v=variable,
    )
    forest = parity.random_forest(formula, data, ntree=9, seed=1)
    parity.assert_same(forest.partial_dependence(data, variable, n_pt=6).to_numpy(), theirs)


@pytest.mark.parametrize("options", [{"na_action": "roughfix"}, {"na_action": "omit"}])
def test_a_term_is_computed_from_the_retained_and_filled_rows(r, options):
    formula = "Fare ~ Age + Pclass + I(Age * Pclass) + scale(Pclass)"
    options = options | {"ntree": 2, "mtry": 2, "seed": 1}
    ours = parity.random_forest(formula, TITANIC, **options)
    parity.assert_same(ours, r.random_forest(formula, TITANIC, **options))
    assert ours.predict(TITANIC.head(2)).equals(ours.predict(TITANIC).head(2))
