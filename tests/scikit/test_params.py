import numpy as np
import pytest

import parity

BOSTON, TRAIN = parity.load_dataset("boston"), parity.load_dataset("titanic_train")
KNOWN = TRAIN.dropna(subset="Age")
NUMBERS = ["Pclass", "Age", "SibSp", "Fare"]


def class_fit(**arguments):
    formula = f"Survived ~ {' + '.join(NUMBERS)}"
    return parity.rpart(formula, KNOWN, method="class", xval=0, **arguments)


def test_ccp_alpha_is_cp_times_the_population_variance():
    params = parity.sklearn_params(
        parity.rpart("medv ~ .", BOSTON, minsplit=30, maxdepth=5, xval=0)
    )
    assert params == {
        "criterion": "squared_error",
        "min_samples_split": 30,
        "min_samples_leaf": 10,
        "max_depth": 5,
        "ccp_alpha": pytest.approx(0.01 * BOSTON["medv"].var(ddof=0), rel=1e-14),
        "random_state": 0,
    }


@pytest.mark.parametrize("parms", [{}, {"split": "information"}, {"prior": [0.25, 0.75]}])
def test_for_classes_it_is_cp_times_scikit_learns_own_root_impurity(parms):
    params = parity.sklearn_params(class_fit(cp=0.02, parms=parms))
    model = params.build().fit(KNOWN[NUMBERS], KNOWN["Survived"])
    assert params["ccp_alpha"] == pytest.approx(0.02 * model.tree_.impurity[0], rel=1e-12)


def test_a_pruned_tree_counts_the_cp_that_it_was_pruned_at():
    fit = parity.rpart("medv ~ .", BOSTON, cp=0, xval=0).prune(0.05)
    assert parity.sklearn_params(fit)["ccp_alpha"] == pytest.approx(
        0.05 * BOSTON["medv"].var(ddof=0)
    )


def test_limits_that_scikit_learn_refuses_become_its_lowest():
    params = parity.sklearn_params(class_fit(minsplit=1, cp=-1))
    assert [params[name] for name in ("min_samples_split", "min_samples_leaf", "ccp_alpha")] == [
        2,
        1,
        0,
    ]


@pytest.mark.parametrize("parms", [{"prior": [0.25, 0.75]}, {"loss": [[0, 1], [3, 0]]}])
def test_class_weight_gives_the_splits_and_classes_of_a_prior_or_a_loss(parms):
    fit = class_fit(cp=-1, maxdepth=3, parms=parms)
    params = parity.sklearn_params(fit)
    model = params.build().fit(KNOWN[NUMBERS], KNOWN["Survived"])
    np.testing.assert_array_equal(
        model.predict(KNOWN[NUMBERS]), fit.predict(type="class").astype(int)
    )
    assert parity.compare_trees(fit, model).same
    same_probabilities = np.allclose(model.predict_proba(KNOWN[NUMBERS]), fit.predict())
    assert same_probabilities == ("loss" not in params.unmatched) == ("prior" in parms)


def test_it_says_what_has_no_counterpart():
    plain = parity.sklearn_params(parity.rpart("Survived ~ Sex + Age", TRAIN, cp=-1, xval=0))
    assert set(plain.unmatched) == {"surrogates"}
    fit = parity.rpart("Survived ~ Embarked + Age", TRAIN, cost=[1, 2], weights="Parch", xval=0)
    params = parity.sklearn_params(fit)
    assert set(params.unmatched) == {"factors", "surrogates", "cp", "cost", "weights"}
    assert repr(params).startswith("DecisionTreeRegressor(criterion='squared_error', ")
    assert "  factors: rpart may send any subset of levels to one side (Embarked)" in repr(params)


def test_rates_and_other_objects_are_refused():
    with pytest.raises(parity.ParityError, match="no counterpart of rpart's method poisson"):
        parity.sklearn_params(parity.rpart("SibSp ~ Age", TRAIN, method="poisson", xval=0))
    with pytest.raises(parity.ParityError, match="needs a tree fitted by rpart, not str"):
        parity.sklearn_params("fit.json")
