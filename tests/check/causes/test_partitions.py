"""Where rpart and scikit-learn must agree, checked without the code that compares them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import parity
from tests.check.marks import routes_missing_values

BOSTON, TRAIN = parity.load_dataset("boston"), parity.load_dataset("titanic_train")
ALL = "Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked"
COLUMNS = ALL.split(" ~ ")[1].split(" + ")
KNOWN = TRAIN.dropna(subset="Age")


def groups(leaves):
    """Number the leaves in the order in which the rows meet them."""
    return pd.factorize(np.asarray(leaves))[0].tolist()


def random_table(seed, classes):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(rng.integers(20, 200), rng.integers(1, 5))).astype(np.float32)
    y = np.sin(2 * features).sum(1) + rng.normal(size=len(features))
    table = pd.DataFrame(features.astype(float)).add_prefix("x")
    return table, pd.qcut(y, classes, labels=list("abc")[:classes]) if classes else y


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(1, 8))
def test_unpruned_regression_trees_are_the_same(seed, minbucket):
    features, y = random_table(seed, 0)
    table = features.assign(y=y)
    fit = parity.rpart("y ~ .", table, cp=-1, minbucket=minbucket, xval=0)
    limits = {"min_samples_split": 3 * minbucket, "min_samples_leaf": minbucket, "max_depth": 30}
    model = DecisionTreeRegressor(**limits, random_state=seed).fit(features, y)
    assert groups(fit.where) == groups(model.apply(features))
    assert parity.compare_trees(fit, model).same


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(1, 8), st.integers(2, 3), st.booleans())
def test_unpruned_class_trees_are_the_same_up_to_ties(seed, minbucket, classes, gini):
    features, y = random_table(seed, classes)
    parms = {"split": "gini" if gini else "information"}
    fit = parity.rpart(
        "y ~ .", features.assign(y=y), cp=-1, minbucket=minbucket, parms=parms, xval=0
    )
    model = DecisionTreeClassifier(**parity.sklearn_params(fit)).fit(features, y)
    result = parity.compare_trees(fit, model)
    # Tied cuts taken in another order can end in the same groups, which a note then says.
    same_groups = result.same or "The trees end in the same groups of rows." in result.notes
    assert same_groups == (groups(fit.where) == groups(model.apply(features)))
    for parting in result.partings:
        # A split that gains nothing ties with not splitting.
        ours, theirs = (choice.gain or 0 for choice in parting.choices)
        assert ours == pytest.approx(theirs, abs=1e-10)
        only_theirs = parting.choices[1].split and not parting.choices[0].split
        assert parting.causes == ("stopping" if only_theirs else "tie",)


def pruned_alike(formula, table, features, y, cp, maxdepth=30):
    fit = parity.rpart(formula, table, cp=cp, maxdepth=maxdepth, xval=0)
    limits = {"min_samples_split": 20, "min_samples_leaf": 7, "max_depth": maxdepth}
    model = DecisionTreeRegressor(**limits, ccp_alpha=cp * y.var(ddof=0), random_state=0)
    assert groups(fit.where) == groups(model.fit(features, y).apply(features))
    assert parity.compare_trees(fit, model).same
    return fit.n_leaves


@pytest.mark.parametrize("cp", [0.1, 0.01, 0.005, 0.001])
def test_pruned_trees_are_the_same_on_boston(cp):
    assert pruned_alike("medv ~ .", BOSTON, BOSTON.drop(columns="medv"), BOSTON["medv"], cp) > 1


@pytest.mark.parametrize(("cp", "maxdepth", "leaves"), [(0, 10, 39), (0.005, 30, 10)])
def test_pruned_trees_are_the_same_on_the_passengers_of_known_age(cp, maxdepth, leaves):
    features = pd.get_dummies(KNOWN[COLUMNS])
    assert pruned_alike(ALL, KNOWN, features, KNOWN["Survived"], cp, maxdepth) == leaves


def test_five_rows_are_pruned_differently():
    table = pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [5, 4, 2, 5, 4]})
    fit = parity.rpart("y ~ x", table, cp=0.3, minsplit=2, minbucket=1, xval=0)
    model = DecisionTreeRegressor(ccp_alpha=0.3 * table["y"].var(ddof=0)).fit(
        table[["x"]], table["y"]
    )
    assert (fit.n_leaves, model.get_n_leaves()) == (1, 4)
    assert parity.compare_trees(fit, model).causes == {"pruning"}


@pytest.mark.parametrize(
    ("formula", "arguments", "leaves", "causes", "causes_on_known_ages"),
    [
        ("Survived ~ Age", {"maxdepth": 1}, [2, 2], {"missing-values"}, set()),
        ("Survived ~ Age", {"maxdepth": 2, "cp": 0}, [4, 4], {"missing-values"}, set()),
        ("Survived ~ Age", {"maxdepth": 5, "cp": 0}, [11, 12], {"missing-values"}, set()),
        (ALL, {"maxdepth": 1, "cp": 0}, [2, 2], set(), set()),
        (ALL, {"maxdepth": 2, "cp": 0}, [4, 4], set(), set()),
        (ALL, {"maxdepth": 10, "cp": 0}, [47, 49], {"missing-values"}, set()),
        (ALL, {"cp": 0.005}, [13, 12], {"missing-values"}, set()),
        (ALL, {"cp": 0.005, "method": "class"}, [17, 12], {"missing-values"}, {"pruning"}),
    ],
)
@routes_missing_values
def test_the_titanic_labs_trees(formula, arguments, leaves, causes, causes_on_known_ages):
    result = parity.compare(formula, TRAIN, r=False, xval=0, **arguments).sklearn
    assert [tree.n_leaves for tree in result.trees] == leaves
    assert result.causes == causes
    known = parity.compare(formula, KNOWN, r=False, xval=0, **arguments).sklearn
    assert known.causes == causes_on_known_ages


@pytest.mark.parametrize(
    ("arguments", "survivors"),
    [
        ({"maxdepth": 1, "cp": 0}, [152, 152]),
        ({"maxdepth": 2, "cp": 0}, [88, 88]),
        ({"maxdepth": 10, "cp": 0}, [141, 130]),
        ({"cp": 0.005}, [135, 98]),
        ({"cp": 0.005, "method": "class"}, [139, 98]),
    ],
)
@routes_missing_values
def test_the_titanic_labs_predicted_survivors(arguments, survivors):
    test = parity.load_dataset("titanic_test")
    result = parity.compare(ALL, TRAIN, r=False, xval=0, **arguments).sklearn
    kind = "class" if "method" in arguments else "vector"
    predicted = [tree.predict(test, kind).astype(float) for tree in result.trees]
    assert [int(one.round().sum()) for one in predicted] == survivors
    np.testing.assert_array_equal(predicted[1], result.model.predict(test[COLUMNS]).astype(float))
