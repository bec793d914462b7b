import threading
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import parity
from parity import ControlError, DataError, ParityError, ParityWarning
from parity.models.gbm import fit as fitting
from parity.models.gbm.predict import responses
from parity.rlang.rng import get_state

BOSTON = parity.load_dataset("boston")[["medv", "rm", "lstat", "chas", "rad"]]
TITANIC = parity.load_dataset("titanic_train").head(300)


def boost(formula="medv ~ .", data=BOSTON, **options):
    defaults = {"distribution": "gaussian", "n_trees": 8, "seed": 1}
    return parity.gbm(formula, data, **defaults | options)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"learning_rate": 0.1}, ControlError, "Did you mean 'shrinkage'"),
        ({"distribution": "coxph"}, ControlError, "lacks gbm's coxph"),
        ({"distribution": "bernoulli"}, DataError, "must be 0 or 1"),
        ({"distribution": "poisson"}, DataError, "must be counts"),
        ({"interaction_depth": 50}, ControlError, "from 1 to 49"),
        ({"n_trees": 10**7}, ControlError, "to 1,000,000"),
        ({"bag_fraction": 0}, ControlError, "above 0"),
        ({"n_train": 9, "train_fraction": 0.5}, ControlError, "not both"),
        ({"data": BOSTON.head(42)}, DataError, "42 training rows are too few"),
        ({"data": BOSTON.head(50), "cv_folds": 2}, DataError, "25 training rows in a fold"),
        ({"data": BOSTON.assign(medv=BOSTON["medv"].shift())}, DataError, "such as row 0"),
        ({"data": BOSTON.assign(rm=np.nan)}, DataError, "missing in every row"),
        ({"formula": "medv ~ rm + offset(log(chas))"}, DataError, "offset has a missing"),
        ({"weights": -BOSTON["rm"]}, DataError, "negative"),
        ({"var_monotone": [1]}, ControlError, "each of 4 predictors"),
        ({"var_monotone": {"room": 1}}, ControlError, "no predictor"),
        ({"shrinkage": 1e300}, DataError, "no longer finite"),
    ],
)
def test_bad_input_is_named_and_draws_nothing(options, error, message):
    parity.set_seed(3)
    before = get_state()
    with pytest.raises(error, match=message):
        boost(**options, seed=None)
    assert np.array_equal(get_state(), before)


def test_a_factor_has_at_most_rs_levels():
    data = pd.DataFrame({"y": np.arange(1025.0), "g": pd.Categorical(range(1025))})
    with pytest.raises(DataError, match="1,025 levels"):
        boost("y ~ g", data)


def test_the_best_number_of_trees_needs_test_rows_or_folds():
    both = boost(n_trees=60, shrinkage=0.6, train_fraction=0.7, cv_folds=2)
    assert both.perf() == both.valid_error.idxmin() != both.perf("cv") == both.cv_error.idxmin()
    assert both.predict(BOSTON).equals(both.predict(BOSTON, n_trees=both.perf()))
    for method, message in ((None, "lacks the method 'OOB'"), ("cv", "cv_folds"), ("test", "NaN")):
        with pytest.raises(ParityError, match=message):
            boost().perf(method)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": "rm", "cv_folds": 2}, "one another's weights"),
        ({"formula": "chas ~ rm", "distribution": "adaboost", "var_monotone": 1}, "reverses"),
    ],
)
def test_a_mistake_of_r_that_is_kept_warns(options, message):
    with pytest.warns(ParityWarning, match=message):
        boost(**options)


def test_predictions_leave_the_offset_out_and_say_so():
    model = boost("medv ~ rm + offset(lstat)")
    with pytest.warns(ParityWarning, match="leave the offset out"):
        assert model.predict(BOSTON[["rm"]]).equals(model.fit)


def test_rows_without_weight_leave_a_multinomials_errors_finite():
    weights = np.arange(300) % 9 > 0
    model = boost("Pclass ~ Fare + Age", TITANIC, distribution="multinomial", weights=weights * 1)
    assert model.train_error.iloc[0] == pytest.approx(np.log(3))
    assert model.train_error.is_monotonic_decreasing


def test_a_first_tree_without_a_split_takes_the_median():
    """R's depends on memory that it never set."""
    data = pd.DataFrame({"x": 1.0, "y": np.arange(61.0) ** 2})
    model = boost("y ~ x", data, distribution="laplace", bag_fraction=1, n_trees=1)
    assert model.predict(data).eq(900).all()
    assert model.summary().table["rel.inf"].tolist() == [0]  # R has NaN.


def test_two_classes_come_back_in_their_own_type():
    data = TITANIC.assign(Survived=TITANIC["Survived"] == 1)
    model = boost("Survived ~ Sex + Age", data, distribution="bernoulli")
    chance = model.predict(data, "response")
    assert model.predict(data, "class").tolist() == (chance >= 0.5).tolist()
    assert model.predict(data, "prob")["TRUE"].tolist() == chance.tolist()
    assert parity.as_estimator(model).predict_proba(data)[:, 1].tolist() == chance.tolist()
    assert parity.var_imp(model)["Overall"].tolist() == model.relative_influence().tolist()


def test_an_unseen_level_is_refused_or_missing():
    model, new = boost("Fare ~ Sex", TITANIC), pd.DataFrame({"Sex": ["other", None]})
    with pytest.raises(DataError, match="'other'"):
        model.predict(new)
    assert model.predict(new, unseen="missing").nunique() == 1


def test_large_scores_give_probabilities():

    found = responses("multinomial", np.array([[800.0, -900], [800, -2000]]))
    assert found.tolist() == [[0.5, 1], [0.5, 0]]


@settings(max_examples=12)
@given(st.integers(0, 999), st.integers(1, 6), st.lists(st.integers(0, 8), min_size=1, max_size=3))
def test_fewer_trees_are_the_start_of_more(seed, depth, counts):
    options = {"formula": "Fare ~ Age + Embarked", "data": TITANIC, "interaction_depth": depth}
    staged = boost(**options, seed=seed).predict(TITANIC, n_trees=counts)
    for at, trees in enumerate(counts):
        shorter = boost(**options, seed=seed, n_trees=max(trees, 1))
        assert staged.iloc[:, at].eq(shorter.fit if trees else shorter.init_f).all()


@settings(max_examples=12)
@given(st.integers(0, 999), st.sampled_from([-1, 1]))
def test_stumps_keep_a_monotone_constraint(seed, direction):
    model = boost("medv ~ rm + rad", var_monotone={"rad": direction}, n_trees=40, seed=seed)
    assert (direction * model.partial_dependence("rad").diff().dropna() >= 0).all()


def test_partial_dependence_on_every_variable_is_the_prediction():
    model = boost("medv ~ rm + lstat", interaction_depth=3)
    grid = model.partial_dependence(["rm", "lstat"], continuous_resolution=40)
    assert grid.tolist() == model.predict(grid.index.to_frame()).tolist()
    with pytest.raises(ControlError, match="needs no table"):
        model.partial_dependence(BOSTON)


@pytest.mark.parametrize("n_cores", [1, 2])
def test_threads_change_no_fold(n_cores):
    one, many = (boost(cv_folds=3, n_cores=n_cores, n_jobs=threads) for threads in (1, 9))
    parity.assert_same(one, many)


def test_a_long_fit_shows_its_progress_and_takes_ctrl_c(monkeypatch):
    shown = []

    def show(fraction):
        shown.append(fraction)
        if fraction:
            raise KeyboardInterrupt

    monkeypatch.setattr(fitting, "progress_bar", contextmanager(lambda title: (yield show)))
    parity.set_seed(3)
    before, others = get_state(), set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        boost(n_trees=1_000_000, interaction_depth=9, cv_folds=50, seed=None, n_jobs=2)
    for thread in set(threading.enumerate()) - others:
        thread.join()
    assert 0 < shown[-1] < 0.1 and np.array_equal(get_state(), before)
