"""Any model as a fitted estimator."""

import pickle
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from matplotlib.figure import Figure
from sklearn.calibration import CalibratedClassifierCV, CalibrationDisplay
from sklearn.frozen import FrozenEstimator
from sklearn.inspection import PartialDependenceDisplay, partial_dependence, permutation_importance
from sklearn.metrics import get_scorer
from sklearn.model_selection import PredefinedSplit, cross_val_score

import parity
from parity import ControlError, DataError

ROWS = np.arange(60)
X = pd.DataFrame({"x": ROWS * 1.0, "g": np.resize([*"abc"], 60), "idle": ROWS % 7 * 1.0})
HIGH = (ROWS >= 30) ^ np.isin(ROWS, (22, 25, 37))
TABLE = X.assign(
    # The levels are not in sorted order.
    y=pd.Categorical(np.where(HIGH, "high", "low"), ["low", "high"]),
    amount=1 + ROWS + ROWS % 3,
    hit=HIGH * 1,
)
FITS = {
    "tree": partial(parity.rpart, xval=0),
    "forest": partial(parity.random_forest, ntree=9, seed=1),
    "gbm": partial(parity.gbm, n_trees=20, n_minobsinnode=3, shrinkage=0.5, seed=1),
    "tuned": partial(parity.train, method="glm", resampling="none"),
}
CLASSIFIERS = FITS | {"glm": partial(parity.glm, family="binomial")}
REGRESSORS = FITS | {"lm": parity.lm, "glm": partial(parity.glm, family='Gamma("log")')}


@cache
def classifier(kind):
    return CLASSIFIERS[kind]("y ~ x + g", TABLE)


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_a_classifier_has_its_probabilities_in_sorted_order(kind):
    model, y = classifier(kind), TABLE["y"]
    estimator = pickle.loads(pickle.dumps(parity.as_estimator(model)))
    assert estimator.classes_.tolist() == ["high", "low"]
    assert estimator.predict(X).tolist() == model.predict(X, "class").tolist()
    assert (estimator.predict_proba(X) == model.predict(X, "prob")[["high", "low"]]).all(axis=None)
    assert get_scorer("roc_auc")(estimator, X, y) > 0.85
    calibrated = CalibratedClassifierCV(FrozenEstimator(estimator)).fit(X, y)
    assert calibrated.score(X, y) > 0.85


@pytest.mark.parametrize("kind", REGRESSORS)
def test_a_regressor_goes_into_the_tools_of_inspection(kind):
    model = REGRESSORS[kind]("amount ~ x + g", TABLE)
    estimator = parity.as_estimator(model)
    found = permutation_importance(estimator, X, TABLE["amount"], n_repeats=1, random_state=0)
    assert found.importances_mean[0] > 0.5 and found.importances_mean[2] == 0
    curve = partial_dependence(estimator, X, ["x"], grid_resolution=2, percentiles=(0, 1))
    means = [model.predict(X.assign(x=x), model.mean_type).mean() for x in (0, 59)]
    assert curve["average"][0] == pytest.approx(means)


def test_the_displays_draw_the_class_that_they_name():
    estimator = parity.as_estimator(classifier("glm"))
    left, right = Figure().subplots(2)
    shown = PartialDependenceDisplay.from_estimator(estimator, X, ["x"], grid_resolution=3, ax=left)
    first, _, last = shown.pd_results[0]["average"][0]
    assert first > 0.9 > 0.1 > last  # The second class is "low".
    curve = CalibrationDisplay.from_estimator(
        estimator, X, TABLE["y"], n_bins=2, strategy="uniform", pos_label="high", ax=right
    )
    assert curve.prob_true == pytest.approx(curve.prob_pred, abs=0.1)


@settings(max_examples=15)
@given(st.sampled_from([[9, 10, 100], [-5.0, 2.0, 1e5], ["B", "a", "c"]]).flatmap(st.permutations))
def test_any_order_of_levels_gives_the_same_estimator(levels):
    y = np.repeat(sorted(levels), 20)
    tree = parity.rpart("y ~ x", X.assign(y=pd.Categorical(y, levels)), xval=0)
    estimator = parity.as_estimator(tree)
    assert estimator.classes_.tolist() == sorted(levels)
    assert (estimator.predict_proba(X) == np.repeat(np.eye(3), 20, axis=0)).all()
    assert estimator.score(X, y) == 1


@pytest.mark.live_r
@pytest.mark.parametrize(
    "call",
    [
        "glm(hit ~ x + g, binomial('probit'), d)",
        "ipred::bagging(factor(hit, 1:0) ~ x + g, d, nbagg = 3)",
    ],
)
def test_rs_own_fit_is_scored_against_numbers(r, call, tmp_path):
    r.eval(f"d$g <- factor(d$g); saveRDS({call}, file)", d=TABLE, file=str(tmp_path / "fit.rds"))
    estimator = parity.as_estimator(parity.load_model(tmp_path / "fit.rds"), classes=TABLE["hit"])
    assert estimator.classes_.tolist() == [0, 1]
    assert estimator.score(X, TABLE["hit"]) > 0.8
    assert get_scorer("roc_auc")(estimator, X, TABLE["hit"]) > 0.8


def test_an_array_has_the_columns_in_the_models_order():
    estimator = parity.as_estimator(classifier("glm"), unseen="missing")
    assert estimator.feature_names_in_.tolist() == ["x", "g"]
    assert estimator.predict([[1, "a"], [58, "b"]]).tolist() == ["low", "high"]
    assert (estimator.predict_proba(X.to_numpy()[:, :2]) == estimator.predict_proba(X)).all()


def test_carets_folds_are_scikit_learns():
    y = TABLE["y"].mask(ROWS == 0)
    folds = parity.create_folds(y, k=3, seed=1)
    held = [test.tolist() for _, test in PredefinedSplit(folds - 1).split()]
    assert held == [np.flatnonzero(folds == fold).tolist() for fold in (1, 2, 3)]


@pytest.mark.parametrize(
    ("action", "error", "fault"),
    [
        (lambda e: cross_val_score(e, X, HIGH, error_score="raise"), ControlError, "Frozen"),
        (lambda e: e.predict(X.assign(x=X["x"].mask(ROWS < 4))), DataError, "4 of 60 rows"),
        (lambda e: e.predict_proba(X.assign(g="z")), DataError, "has the level 'z'"),
        (lambda e: e.predict(X.to_numpy()), DataError, "the columns x, g"),
        (lambda e: parity.as_estimator(e), ControlError, "not FittedClassifier"),
        (lambda e: parity.as_estimator(e.model, classes=[0, 1]), DataError, "0 is none of"),
        (
            lambda e: parity.as_estimator(parity.lm("x ~ idle", X), classes=[0, 1]),
            ControlError,
            "predicts numbers",
        ),
    ],
)
def test_errors_name_the_cause(action, error, fault):
    with pytest.raises(error, match=fault):
        action(parity.as_estimator(classifier("glm")))
