"""Where R is wrong: the quirks that are kept, and the faults that are not."""

import numpy as np
import pandas as pd
import pytest

import parity
from parity.models.rpart.faults import r_faults

TRAIN = parity.load_dataset("titanic_train").head(200)
BOSTON = parity.load_dataset("boston").head(100)
CLASSES = "factor(Survived) ~ Sex + Age"


def names(*args, **kwargs):
    return [fault.name for fault in r_faults(*args, **kwargs)]


@pytest.mark.parametrize(
    ("formula", "table", "arguments", "warning"),
    [
        (CLASSES, TRAIN, {"parms": {"loss": [[0, 1], [3, 0]]}}, "transposed"),
        ("Fare ~ Age + Parch", TRAIN, {"usesurrogate": 0}, "stay at inner nodes"),
        ("Fare ~ Age + Parch", TRAIN, {"maxsurrogate": 0}, "stay at inner nodes"),
        ("medv ~ rm + lstat", BOSTON, {"minsplit": 1}, "set minbucket=1"),
    ],
)
def test_a_quirk_that_bites_is_kept_with_a_warning(r, formula, table, arguments, warning):
    with pytest.warns(parity.ParityWarning, match=warning):
        fit = parity.rpart(formula, table, seed=1, **arguments)
    parity.assert_same(fit, r.rpart(formula, table, seed=1, **arguments))
    assert names(fit) == []


@pytest.mark.filterwarnings("error")
def test_a_quirk_that_does_not_bite_is_silent():
    parity.rpart(CLASSES, TRAIN, parms={"loss": [[0, 1], [3, 0]]}, xval=0)
    parity.rpart("medv ~ rm + lstat", BOSTON, usesurrogate=0)
    parity.rpart(CLASSES, TRAIN, minsplit=1)


def test_a_perfect_factor_surrogate_is_rejected():
    table = pd.DataFrame(
        {"x": range(20), "mirror": ["a"] * 10 + ["b"] * 10, "y": [0] * 10 + [1] * 10}
    )
    assert parity.rpart("y ~ x + mirror", table).frame["nsurrogate"].iloc[0] == 0
    table.loc[[0, 19], "mirror"] = ["b", "a"]
    assert parity.rpart("y ~ x + mirror", table).frame["nsurrogate"].iloc[0] == 1


def test_light_classes_get_right_probabilities(r):
    weights = np.full(200, 1 / 200)
    fit, theirs = (f(CLASSES, TRAIN, weights=weights, seed=1) for f in (parity.rpart, r.rpart))
    assert fit.yval2[0, 4] == pytest.approx(TRAIN["Survived"].mean())
    assert theirs.yval2[0, 4] != pytest.approx(TRAIN["Survived"].mean())
    assert names(fit) == ["light-class"]


def test_an_unused_last_class_has_probability_zero():
    fit = parity.rpart("factor(Survived, levels = 0:2) ~ Sex", TRAIN)
    probabilities = fit.predict(TRAIN)
    assert (probabilities["2"] == 0).all() and np.allclose(probabilities.sum(axis=1), 1)
    assert names(fit) == ["unused-last-class"]


@pytest.mark.parametrize(("y", "fault"), [("dead", "one-class"), (2.5, "constant-response")])
def test_a_constant_response_gives_the_root(y, fault):
    fit = parity.rpart("y ~ Age", TRAIN.assign(y=y))
    assert fit.cptable.to_numpy().tolist() == [[0.01, 0, 1, 0, 0]]
    assert set(fit.predict(TRAIN, "class" if y == "dead" else "vector")) == {y}
    assert names(fit) == [fault]


def test_every_fold_label_is_held_out():
    folds = np.arange(100) % 4
    fit = parity.rpart("medv ~ .", BOSTON, xval=folds)
    parity.assert_same(fit, parity.rpart("medv ~ .", BOSTON, xval=folds + 1))
    assert names(fit, xval=folds) == ["fold-labels"]
    assert names(fit, xval=folds + 1) == []


def test_adjacent_doubles_lose_the_split_unless_r_gives_nan(r):
    table = pd.DataFrame({"x": [1, 1 + 2**-52] * 10, "y": [0.0, 1.0] * 10})
    assert parity.rpart("y ~ x", table).n_leaves == r.rpart("y ~ x", table, seed=1).n_leaves == 1
    fit, theirs = (f("y ~ x", table, cp=-1, maxdepth=2, xval=0) for f in (parity.rpart, r.rpart))
    assert fit.predict(table).tolist() == table["y"].tolist()
    assert names(fit, theirs.frame) == ["nan-node"]


def test_events_of_weight_zero_leave_no_nan(r):
    table = pd.DataFrame({"x": range(30), "y": [1] + [0] * 14 + [2] * 15, "w": [0] + [1] * 29})
    arguments = {"method": "poisson", "weights": "w", "parms": {"shrink": 0}, "xval": 0}
    fit = parity.rpart("y ~ x", table, **arguments)
    assert fit.frame["dev"].tolist()[1:] == [0, 0]
    assert names(fit, r.rpart("y ~ x", table, **arguments).frame) == ["nan-node"]


@pytest.mark.filterwarnings("ignore::parity.ParityWarning")
@pytest.mark.parametrize("x", [BOSTON["rm"] - BOSTON["rm"].max(), BOSTON["rm"] > 6])
def test_stray_memory_is_recognised_from_the_inputs(x):
    table = BOSTON.assign(x=x)
    assert names(parity.rpart("medv ~ rm", table, minsplit=1)) == []
    assert names(parity.rpart("medv ~ x", table, minsplit=1)) == ["stray-memory"]
    assert names(parity.rpart("medv ~ x", table, minsplit=2)) == []


def test_rate_residuals_are_finite_and_add_up_to_the_deviance():
    fit = parity.rpart("Parch ~ Sex + Pclass", TRAIN, method="poisson")
    leaves = fit.frame.query("var == '<leaf>'")
    assert (fit.residuals("deviance") ** 2).sum() == pytest.approx(leaves["dev"].sum())
    np.testing.assert_allclose(fit.residuals("pearson"), fit.residuals() / np.sqrt(fit.predict()))
