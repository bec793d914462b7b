import numpy as np
from sklearn.utils.estimator_checks import parametrize_with_checks

import parity
from parity import ForestClassifier, ForestRegressor

TRAIN = parity.load_dataset("titanic_train")
X, Y = TRAIN[["Pclass", "Sex", "Fare"]], TRAIN["Survived"]


def expected_failures(estimator):
    reason = "a weight is a row's chance to be drawn, so repeating rows gives other draws"
    return {
        f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")
    }


@parametrize_with_checks(
    [ForestClassifier(ntree=9), ForestRegressor(ntree=9)],
    expected_failed_checks=expected_failures,
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_the_estimator_holds_rs_forest_and_no_rows():
    model = ForestClassifier(ntree=9, classwt={1: 2, 0: 1}, random_state=3).fit(X, Y)
    forest = parity.random_forest(X, Y.astype("category"), ntree=9, classwt=[1, 2], seed=3)
    parity.assert_same(model.forest_, forest)
    assert model.forest_.rows is None
    assert model.predict(X).tolist() == forest.predict(X).astype(int).tolist()


def test_a_row_of_weight_0_is_left_out():
    kept, model = (X["Pclass"] > 1).to_numpy(), ForestRegressor(ntree=3, random_state=1)
    weighted = model.fit(X, Y, kept * 2.0).predict(X)
    assert np.array_equal(weighted, model.fit(X[kept], Y[kept], np.ones(kept.sum())).predict(X))
