"""Each cause on data where it alone applies, and again with it removed."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import parity
from parity.check.causes.plain_search import float32_gap
from tests.check.marks import routes_missing_values

BOSTON, TRAIN = parity.load_dataset("boston"), parity.load_dataset("titanic_train")
FREE = {"minsplit": 2, "minbucket": 1}
STUMP = {"maxdepth": 1, "cp": -1, **FREE}


def closest(table, **arguments):
    return parity.compare("y ~ .", table, r=False, xval=0, **arguments).sklearn


def grow(table, **arguments):
    return parity.rpart("y ~ .", table, xval=0, **arguments)


def against(fit, table, sample_weight=None, **changes):
    """Compare with scikit-learn at the closest settings, but for `changes`."""
    model = parity.sklearn_params(fit).build().set_params(**changes)
    model.fit(table.drop(columns="y"), table["y"], sample_weight)
    return parity.compare_trees(fit, model, table, sample_weight=sample_weight)


def only(result, cause):
    assert result.causes == {cause}, str(result)
    return result.partings[0]


HOUSES = BOSTON[["rm", "lstat", "crim"]].assign(y=BOSTON["medv"])
PASSENGERS = TRAIN.dropna(subset="Age")[["Pclass", "Age", "Fare"]].assign(y=TRAIN["Survived"])
LEVELS = pd.DataFrame({"f": list("abcd") * 5, "y": [0, 10, 1, 12] * 5})


def test_categorical_a_subset_against_one_hot_columns():
    parting = only(closest(LEVELS, **STUMP), "categorical")
    assert [one.split for one in parting.choices] == ["f in {a, c}", "f in {a, b, c}"]
    assert [one.gain for one in parting.choices] == pytest.approx([551.25, 3125 / 12])
    assert list(parting.affected) == [1, 5, 9, 13, 17]
    assert closest(pd.get_dummies(LEVELS), **STUMP).same
    ordered = pd.Categorical(LEVELS["f"], list("acbd"), ordered=True)
    assert closest(LEVELS.assign(f=ordered), **STUMP).same


def test_categorical_a_subset_against_integer_codes():
    def coded(order):
        model = make_pipeline(
            OrdinalEncoder(categories=[list(order)]), DecisionTreeRegressor(max_depth=1)
        )
        return parity.compare_trees(grow(LEVELS, **STUMP), model.fit(LEVELS[["f"]], LEVELS["y"]))

    assert "had integer codes" in only(coded("abcd"), "categorical").evidence
    assert coded("acbd").same


def test_categorical_a_factor_term_against_its_numbers():
    table = LEVELS.assign(f=[1, 2, 3, 4] * 5)
    model = DecisionTreeRegressor(max_depth=1).fit(table[["f"]], table["y"])
    only(parity.compare_trees(parity.rpart("y ~ factor(f)", table, **STUMP), model), "categorical")
    assert parity.compare_trees(parity.rpart("y ~ f", table, **STUMP), model).same


def test_categorical_makes_a_branch_too_weak_for_the_same_pruning():
    parting = only(closest(LEVELS, **STUMP | {"cp": 0.6}), "categorical")
    assert parting.choices[1].split is None
    assert "scikit-learn pruned its own branch" in parting.evidence
    assert closest(pd.get_dummies(LEVELS), **STUMP | {"cp": 0.6}).same


def test_a_factor_and_missing_values_that_decide_nothing_are_not_blamed():
    rng = np.random.default_rng(0)
    table = HOUSES.assign(f=rng.choice(list("abcd"), 506), gaps=rng.choice([0, 1, np.nan], 506))
    assert closest(table, maxdepth=2).same
    model = DecisionTreeRegressor(max_depth=1).fit(
        pd.get_dummies(table.drop(columns="y")), table["y"]
    )
    only(parity.compare_trees(grow(table, maxdepth=2), model), "stopping")


def test_missing_values_surrogates_against_one_side():
    x = np.arange(20.0)
    table = pd.DataFrame({"x": np.where(np.isin(x, [2, 17]), np.nan, x), "z": x, "y": x >= 10})
    table.loc[[0, 1, 5, 12, 18, 19], "z"] = [19.5, 18.5, 12.5, 5.5, 1.5, 0.5]
    parting = only(closest(table, **STUMP), "missing-values")
    assert len(parting.affected) == 1
    assert "Missing here: x in 2 rows" in parting.evidence
    assert closest(table.dropna(), **STUMP).same
    assert closest(table.assign(x=x), **STUMP).same


def test_missing_values_rows_that_rpart_drops():
    table = pd.DataFrame({"x": [1, 2, 3, 4, np.nan], "y": [0, 0, 5, 5, 2]})
    result = closest(table, **STUMP)
    assert [one.prediction for one in only(result, "missing-values").choices] == [0, 2 / 3]
    assert result.notes == ("scikit-learn was fitted on 1 row that rpart left out.",)
    assert closest(table.dropna(), **STUMP).same


def test_missing_values_rows_that_the_user_dropped_for_scikit_learn():
    table = TRAIN[["Pclass", "Age", "Fare"]].assign(y=TRAIN["Survived"])
    fit = grow(table, maxdepth=2)
    model = parity.sklearn_params(fit).build().fit(PASSENGERS.drop(columns="y"), PASSENGERS["y"])
    only(parity.compare_trees(fit, model), "missing-values")


def test_missing_values_between_two_rpart_trees():
    table = TRAIN[["Sex", "Age", "SibSp"]].assign(y=TRAIN["Survived"])
    with pytest.warns(parity.ParityWarning, match="stay at inner nodes"):
        staying = grow(table, usesurrogate=0, maxdepth=2)
    only(parity.compare_trees(grow(table, maxdepth=2), staying), "missing-values")


def test_pruning_cp_against_another_ccp_alpha():
    fit = grow(HOUSES)
    assert "does not prune" in only(against(fit, HOUSES, ccp_alpha=0), "pruning").evidence
    only(against(fit, HOUSES, ccp_alpha=5), "pruning")
    only(parity.compare_trees(fit, fit.prune(0.05)), "pruning")
    assert against(fit, HOUSES).same


def test_pruning_misclassification_against_impurity():
    table = pd.DataFrame({"x": np.arange(12), "y": list("aaaaaabaabaa")})
    parting = only(closest(table, maxdepth=1, **FREE), "pruning")
    assert "misclassification, where scikit-learn's branch is worth cp=0," in parting.evidence
    assert closest(table, **STUMP).same


FIVE = pd.DataFrame({"x": [1, 2, 3, 4, 5], "y": [5, 4, 2, 5, 4]})


def test_pruning_rparts_own_rule_on_five_rows():
    # The root goes at 1.75 / 6 in rpart, and at 5.5 / 3 / 6 by the weakest link.
    result = closest(FIVE, cp=0.3, **FREE)
    assert [tree.n_leaves for tree in result.trees] == [1, 4]
    assert "worth cp=0.305556, so weakest-link" in only(result, "pruning").evidence
    assert closest(FIVE, cp=0.29, **FREE).same
    assert closest(FIVE, cp=0.31, **FREE).same


@pytest.mark.parametrize(
    "limit",
    [
        {"max_depth": 2},
        {"min_samples_split": 100},
        {"min_samples_leaf": 40},
        {"min_samples_leaf": 0.1},
        {"min_weight_fraction_leaf": 0.1},
        {"min_impurity_decrease": 2},
        {"max_leaf_nodes": 4},
    ],
    ids=str,
)
def test_stopping_by_any_limit(limit):
    fit = grow(HOUSES, cp=-1, maxdepth=3)
    assert next(iter(limit)) in only(against(fit, HOUSES, **limit), "stopping").remedy
    assert against(fit, HOUSES).same


def test_stopping_where_no_split_gains():
    table = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 0]})
    assert "min_impurity_decrease" in only(closest(table, cp=-1, **FREE), "stopping").remedy
    assert against(grow(table, cp=-1, **FREE), table, min_impurity_decrease=1e-12).same


def test_stopping_at_a_response_too_small_for_scikit_learn():
    assert (
        "counts as pure"
        in only(closest(HOUSES.assign(y=HOUSES["y"] * 1e-10), **STUMP), "stopping").evidence
    )
    assert closest(HOUSES, **STUMP).same


def test_stopping_when_minsplit_1_makes_minbucket_0():
    with pytest.warns(parity.ParityWarning, match="minbucket 0"):
        result = closest(HOUSES, minsplit=1, maxdepth=2)
    assert only(result, "stopping").remedy == "Set minbucket to 1 or more."
    assert closest(HOUSES, minsplit=1, minbucket=1, maxdepth=2).same


def test_criterion_gini_against_entropy():
    fit = grow(PASSENGERS, method="class", cp=-1, maxdepth=4)
    only(against(fit, PASSENGERS, criterion="entropy"), "criterion")
    assert against(fit, PASSENGERS).same


@pytest.mark.parametrize("name", ["absolute_error", "poisson"])
def test_criterion_other_regression_criteria(name):
    only(against(grow(HOUSES, cp=-1, maxdepth=3), HOUSES, criterion=name), "criterion")


def test_criterion_weights():
    weights = np.arange(506) % 4 * 1.0
    fit = grow(HOUSES, weights=weights + 1, cp=-1, maxdepth=2)
    only(against(fit, HOUSES), "criterion")
    only(against(fit, HOUSES, weights), "criterion")
    assert against(fit, HOUSES, weights + 1).same


@pytest.mark.parametrize("parms", [{"prior": [0.25, 0.75]}, {"loss": [[0, 1], [4, 0]]}], ids=list)
def test_criterion_priors_and_losses(parms):
    fit = grow(PASSENGERS, method="class", parms=parms, cp=-1, maxdepth=2)
    only(against(fit, PASSENGERS, class_weight=None), "criterion")
    assert against(fit, PASSENGERS).same


def test_criterion_costs():
    only(closest(HOUSES, cost={"rm": 5}, **STUMP), "criterion")
    assert closest(HOUSES, cost=[5, 5, 5], **STUMP).same


def test_criterion_a_regression_on_0_and_1_against_a_classifier():
    model = DecisionTreeClassifier(max_depth=1).fit(PASSENGERS.drop(columns="y"), PASSENGERS["y"])
    only(parity.compare_trees(grow(PASSENGERS, **STUMP), model), "criterion")
    assert parity.compare_trees(grow(PASSENGERS, method="class", **STUMP), model).same


def test_criterion_information_loses_a_split_to_rounding():
    # 0.3 + 0.2 + 0.1 - 0.3 - 0.2 - 0.1 is below 0, so rpart scores the perfect split as NaN.
    table = pd.DataFrame({"x": range(6), "y": list("aaabbb")})
    settings = {"parms": {"split": "information"}, **STUMP}
    result = closest(table, weights=[0.3, 0.2, 0.1, 1, 1, 1], **settings)
    assert "NaN" in only(result, "criterion").evidence
    assert closest(table, weights=[3, 2, 1, 10, 10, 10], **settings).same


@pytest.mark.parametrize(("shift", "cp"), [(1e9, 0.01), (3e7, -1)])
def test_criterion_a_response_far_from_zero(shift, cp):
    table = HOUSES.assign(y=HOUSES["y"] + shift)
    assert "without centring" in only(closest(table, cp=cp), "criterion").evidence
    assert closest(table.assign(y=table["y"] - shift), cp=cp).same


def test_tie_between_two_splits():
    table = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1, 2]})
    model = DecisionTreeRegressor(max_depth=1, random_state=0).fit(table[["a", "b"]], table["y"])
    theirs, other = ("a", "b") if model.tree_.feature[0] == 0 else ("b", "a")
    parting = only(parity.compare_trees(grow(table[[other, theirs, "y"]], **STUMP), model), "tie")
    assert [one.gain for one in parting.choices] == [1, 1]
    assert parity.compare_trees(grow(table[[theirs, other, "y"]], **STUMP), model).same


def test_a_near_tie_is_no_tie():
    table = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "y": [0, 1, 1 + 1e-9, 2]})
    model = DecisionTreeRegressor(max_depth=1).fit(table[["a", "b"]], table["y"])
    only(parity.compare_trees(grow(table, cost={"a": 2}, **STUMP), model), "criterion")


def test_tie_between_two_classes():
    table = pd.DataFrame({"x": [0, 0, 1, 1, 1], "y": list("aBaaa")})
    assert [one.prediction for one in only(closest(table, **STUMP), "tie").choices] == ["a", "B"]
    assert closest(table.assign(y=pd.Categorical(table["y"], ["B", "a"])), **STUMP).same


@pytest.mark.parametrize("x", [1.7e9 + np.arange(8), np.arange(8) * 1e-8], ids=["large", "close"])
def test_float32(x):
    if x[1] < 1 and not float32_gap():
        pytest.skip("this scikit-learn cuts between values however close")
    table = pd.DataFrame({"x": x, "y": [0, 0, 0, 1, 1, 1, 1, 1]})
    split = only(closest(table, **STUMP), "float32").choices[0].split
    assert x[2] < float(split.removeprefix("x < ")) < x[3]
    assert closest(table.assign(x=table["x"].rank()), **STUMP).same


def test_two_causes_that_are_both_needed_are_both_named():
    table, weights = pd.DataFrame({"f": list("abcde"), "y": [0, 1, 5, 9, 11]}), [5, 1, 1, 1, 1]
    dummies = pd.get_dummies(table)
    model = DecisionTreeRegressor(max_depth=1).fit(dummies.drop(columns="y"), table["y"])

    def causes(data, **arguments):
        return parity.compare_trees(grow(data, **STUMP, **arguments), model).causes

    assert causes(table, weights=weights) == {"categorical", "criterion"}
    assert causes(table) == {"categorical"}
    assert causes(dummies, weights=weights) == {"criterion"}
    assert causes(dummies) == set()


@pytest.mark.parametrize("setting", [{"splitter": "random"}, {"max_features": 1}], ids=str)
def test_unexplained_a_split_drawn_at_random(setting):
    result = against(grow(HOUSES, cp=-1, maxdepth=3), HOUSES, **setting)
    assert "though its best gains" in only(result, "unexplained").evidence
    assert next(iter(setting)) in result.partings[0].evidence


def test_unexplained_is_not_hidden_by_causes_that_could_apply():
    table = pd.get_dummies(TRAIN[["Sex", "Embarked", "Age", "Fare"]])
    model = DecisionTreeRegressor(max_depth=1, splitter="random", max_features=1, random_state=1)
    fit = parity.rpart("Survived ~ Sex + Embarked + Age + Fare", TRAIN, xval=0)
    only(parity.compare_trees(fit, model.fit(table, TRAIN["Survived"])), "unexplained")


def test_unexplained_a_tree_that_was_snipped_or_altered():
    fit = grow(HOUSES)
    assert "snipped" in only(against(fit.snip([2]), HOUSES), "unexplained").evidence
    altered = replace(fit, nodes=replace(fit.nodes, yval=fit.nodes.yval + 1e-6))
    assert "not what its rows give" in only(against(altered, HOUSES), "unexplained").evidence


def test_unexplained_other_columns_or_other_rows():
    model = DecisionTreeRegressor(max_depth=1).fit(HOUSES[["lstat"]], HOUSES["y"])
    result = parity.compare_trees(grow(HOUSES, **STUMP), model)
    assert "Only rpart was given crim, rm." in only(result, "unexplained").evidence
    result = parity.compare_trees(grow(HOUSES, **STUMP), grow(HOUSES, subset="crim < 5", **STUMP))
    assert "Only one tree was fitted on" in only(result, "unexplained").evidence


@routes_missing_values
def test_a_slice_of_the_random_cases():
    sweep = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "causes.py"))
    tally = sweep["run"](range(120))
    assert tally.unexplained == tally.impossible == []
    assert set(tally.causes) == set(sweep["CAUSES"]) - {"unexplained", "on-cut"}
