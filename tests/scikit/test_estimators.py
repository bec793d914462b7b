import pickle
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from scipy.sparse import csr_array
from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor, BaggingClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import parity
from parity import RpartClassifier, RpartRegressor

TRAIN = parity.load_dataset("titanic_train")
X, Y = TRAIN[["Pclass", "Sex", "Age", "Fare", "Embarked"]], TRAIN["Survived"]
FORMULA = "Survived ~ Pclass + Sex + Age + Fare + Embarked"
NUMBERS = X.assign(Sex=X["Sex"] == "male").drop(columns="Embarked").astype(float)


def expected_failures(estimator):
    reason = "as in R, minsplit and minbucket count rows, so a row of weight 2 is not two rows"
    return {f"check_sample_weight_equivalence_on_{k}_data": reason for k in ("dense", "sparse")}


@parametrize_with_checks(
    [RpartClassifier(), RpartRegressor()],
    expected_failed_checks=expected_failures,
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_weights_act_as_repeated_rows_once_the_size_limits_are_out_of_the_way():
    weights = np.random.default_rng(0).integers(1, 4, len(X))
    model = RpartClassifier(minsplit=2, minbucket=1, maxdepth=3, maxsurrogate=0)
    known = X.drop(columns="Age")
    weighted = model.fit(known, Y, weights).predict_proba(known)
    repeated = model.fit(known.loc[known.index.repeat(weights)], Y.repeat(weights))
    np.testing.assert_allclose(weighted, repeated.predict_proba(known), rtol=1e-12)


@pytest.mark.parametrize(
    ("model", "method"), [(RpartClassifier, "class"), (RpartRegressor, "anova")]
)
def test_the_tree_is_rparts_on_text_and_missing_values(model, method):
    fitted = model(cp=0.005).fit(X, Y)
    fit = parity.rpart(FORMULA, TRAIN, method=method, cp=0.005, xval=0)
    parity.assert_same(fitted.tree_, fit)
    expected = fit.predict(TRAIN, "class" if method == "class" else "vector")
    np.testing.assert_array_equal(fitted.predict(X), expected.astype(float))
    np.testing.assert_array_equal(fitted.apply(X), fit.frame.index[fit.locate(TRAIN)])
    assert (fitted.get_n_leaves(), fitted.get_depth()) == (fit.n_leaves, fit.depth.max())


def test_importances_are_rs_in_column_order():
    model = RpartClassifier().fit(X.assign(constant=1), Y)
    importance = model.tree_.variable_importance
    expected = importance.reindex([*X, "constant"], fill_value=0) / importance.sum()
    np.testing.assert_allclose(model.feature_importances_, expected)
    assert RpartRegressor(cp=1).fit(X, Y).feature_importances_.tolist() == [0] * 5


@pytest.mark.parametrize("rule", ["min", "1se"])
def test_pruning_uses_the_folds_of_rs_seed(rule):
    model = RpartClassifier(cp=0, prune=rule, random_state=3).fit(X, Y)
    full = parity.rpart(FORMULA, TRAIN, method="class", cp=0, seed=3)
    parity.assert_same(model.tree_, full.prune(rule))
    assert model.get_n_leaves() < full.n_leaves


def test_nothing_is_cross_validated_or_drawn_without_pruning():
    parity.set_seed(1)
    assert "xerror" not in RpartClassifier().fit(X, Y).tree_.cptable
    assert parity.runif(1)[0] == 0.26550866314209998


def test_priors_and_losses_follow_the_order_of_classes():
    labels = Y.map({0: "b died", 1: "A lived"})
    wary = RpartClassifier(loss=[[0, 20], [1, 0]]).fit(X, labels)
    assert wary.classes_.tolist() == ["A lived", "b died"]
    assert (wary.predict(X) == "A lived").mean() > 0.7 > Y.mean()
    stump = RpartClassifier(prior=[0.75, 0.25], cp=1).fit(X, labels)
    np.testing.assert_allclose(stump.predict_proba(X[:1]), [[0.75, 0.25]])


@pytest.mark.parametrize("form", [np.asarray, lambda table: table.to_numpy().tolist()])
def test_arrays_and_lists_may_mix_text_and_numbers(form):
    model = RpartClassifier().fit(form(X), Y)
    assert [one.kind for one in model.tree_.variables][:3] == ["numeric", "factor", "numeric"]
    np.testing.assert_array_equal(model.predict(form(X)), RpartClassifier().fit(X, Y).predict(X))


def test_any_column_name_will_do():
    names = ["y", "y_", "a `b`", "log(x) + 1", "é\\"]
    model = RpartRegressor().fit(X.set_axis(names, axis=1), Y)
    assert [one.name for one in model.tree_.variables] == names
    np.testing.assert_array_equal(
        model.predict(X.set_axis(names, axis=1)), RpartRegressor().fit(X, Y).predict(X)
    )


def test_y_and_weights_are_matched_by_position_as_in_scikit_learn():
    weights = pd.Series(np.arange(len(X)) % 3 + 1.0)
    relabelled = X.set_axis(X.index[::-1])
    np.testing.assert_array_equal(
        RpartRegressor().fit(relabelled, Y, weights).predict(X),
        RpartRegressor().fit(X, Y, weights).predict(X),
    )


def test_a_fitted_model_does_not_keep_the_training_table():
    model = RpartClassifier().fit(X, Y)
    assert model.tree_.source is None
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"prune": "best"}, "prune must be 'min', '1se' or None, not 'best'"),
        ({"prune": "min", "xval": 1}, "needs xval of at least 2"),
        ({"maxdepth": 31}, "maxdepth must be from 1 to 30"),
        ({"split": "entropy"}, "gini, information"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(parity.ParityError, match=message):
        RpartClassifier(**settings).fit(X, Y)


def test_the_tree_itself_names_a_new_level():
    with pytest.raises(parity.DataError, match="'Embarked' has the level 'Z'"):
        RpartClassifier().fit(X, Y).tree_.predict(X.assign(Embarked="Z"))


def test_in_a_pipeline_under_cross_validation():
    pipeline = make_pipeline(
        FunctionTransformer(lambda t: t.drop(columns="Embarked")), RpartClassifier()
    )
    assert cross_val_score(pipeline, X, Y, error_score="raise").mean() > 0.78


def test_weights_that_sum_to_one_give_the_same_probabilities():
    small = RpartClassifier().fit(X, Y, np.full(len(X), 1 / len(X))).predict_proba(X)
    np.testing.assert_allclose(small, RpartClassifier().fit(X, Y).predict_proba(X), rtol=1e-12)


def test_boosting_beats_its_stump():
    known = NUMBERS.dropna()
    y = Y[known.index]
    stump = RpartClassifier(maxdepth=1, cp=-1)
    boosted = AdaBoostClassifier(stump, n_estimators=30, random_state=0).fit(known, y)
    assert len(boosted.estimators_) == 30
    assert boosted.score(known, y) > stump.fit(known, y).score(known, y) + 0.01
    np.testing.assert_allclose(
        boosted.estimators_[0].predict_proba(known.to_numpy()), stump.predict_proba(known)
    )
    assert boosted.feature_importances_.sum() == pytest.approx(1)

    boston = parity.load_dataset("boston")
    features, prices, weak = boston.drop(columns="medv"), boston["medv"], RpartRegressor(maxdepth=2)
    boosted = AdaBoostRegressor(weak, n_estimators=20, random_state=0).fit(features, prices)
    assert boosted.score(features, prices) > weak.fit(features, prices).score(features, prices)


def test_bagging_with_missing_values_beats_one_tree():
    bagged = BaggingClassifier(RpartClassifier(cp=0), 25, oob_score=True, random_state=0)
    bagged.fit(NUMBERS, Y)
    assert bagged.oob_score_ > 0.8
    assert bagged.score(NUMBERS, Y) > RpartClassifier().fit(NUMBERS, Y).score(NUMBERS, Y)


@pytest.mark.skipif(sys.platform == "win32", reason="a Dask cluster hangs under Wine")
def test_a_grid_search_on_a_dask_cluster_gives_the_serial_result():
    def search(n_jobs):
        grid = {"cp": [0, 0.01, 0.1], "split": ["gini", "information"]}
        found = GridSearchCV(RpartClassifier(), grid, cv=3, n_jobs=n_jobs, error_score="raise")
        return found.fit(X.drop(columns="Embarked"), Y)

    with (
        LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        spread = search(-1)
        fitted_there = client.run(
            lambda: "parity.models.rpart.fitting.fit" in __import__("sys").modules
        )
    serial = search(1)
    assert all(fitted_there.values())
    assert len(set(serial.cv_results_["mean_test_score"])) > 2
    np.testing.assert_array_equal(
        spread.cv_results_["mean_test_score"], serial.cv_results_["mean_test_score"]
    )
    parity.assert_same(spread.best_estimator_.tree_, serial.best_estimator_.tree_)


def test_an_unseen_level_counts_as_missing():
    train = parity.load_dataset("titanic_train")
    X = train[["Sex", "Fare", "Pclass"]]
    model = parity.RpartClassifier().fit(X, train["Survived"])
    unseen, missing = X.assign(Sex="other"), X.assign(Sex=X["Sex"].where(X["Fare"] < 0))
    assert (model.predict_proba(unseen) == model.predict_proba(missing)).all()


def test_sparse_input_gives_the_dense_tree():
    boston = parity.load_dataset("boston")
    X, y = boston.drop(columns="medv").to_numpy(float), boston["medv"]
    sparse, dense = (parity.RpartRegressor().fit(form, y) for form in (csr_array(X), X))
    parity.assert_same(sparse.tree_, dense.tree_)
    assert (sparse.predict(csr_array(X)) == dense.predict(X)).all()


def test_an_estimator_is_made_from_a_loaded_tree(tmp_path):
    train = parity.load_dataset("titanic_train")
    fit = parity.rpart("Survived ~ Sex + log(Fare + 1)", train, method="class")
    fit.save(tmp_path / "fit.json")
    model = parity.RpartClassifier.from_tree(parity.load_tree(tmp_path / "fit.json"))
    right = fit.predict(train, type="class").astype(int) == train["Survived"]
    assert model.score(train, train["Survived"]) == right.mean()
    assert (model.predict_proba(train[["Sex", "Fare"]]) == fit.predict(train).to_numpy()).all()
    with pytest.raises(parity.ControlError, match="from one of method class"):
        parity.RpartRegressor.from_tree(fit)
