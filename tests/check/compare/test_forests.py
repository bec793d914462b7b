import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import parity
from parity.check.compare import forests
from parity.scikit.forest_counterpart import counterpart

BOSTON = parity.load_dataset("boston").head(80)
TRAIN = parity.load_dataset("titanic_train").head(80).astype({"Pclass": "category"})


def compared(formula, data, r, **options):
    return parity.compare_forests(
        formula, data, r=r, **{"ntree": 5, "seeds": 2, "seed": 1} | options
    )


@pytest.mark.live_r
def test_the_report_proves_equality_and_names_the_defaults(r):
    result = compared("medv ~ .", BOSTON, r)
    assert result.r.same and "the same forest, bit for bit" in str(result)
    assert "max_features is every predictor" in " ".join(str(result).split())
    assert result.errors[0] == result.fit.mse.iloc[-1] != result.errors[1]
    assert json.loads(result.to_json())["sklearn"]["gap"] == result.gap


@pytest.mark.live_r
def test_another_forest_is_reported_as_different(r, monkeypatch):
    def wrong(*args, seed, **options):
        return parity.random_forest(*args, seed=seed + 1, **options)

    monkeypatch.setattr(forests, "random_forest", wrong)
    result = compared("medv ~ .", BOSTON, r)
    assert result.r.same is False and "fit.get_tree(1)" in str(result)


def test_the_gap_is_judged_against_the_seeds():
    result = replace(compared("medv ~ .", BOSTON, False), errors=(1, 3))
    assert replace(result, sklearn_errors=(4, 6)).within_seeds is True
    far = replace(result, sklearn_errors=(6, 8))
    assert far.within_seeds is False and "5 higher, more than the 3.92" in str(far)
    none = compared("medv ~ .", BOSTON, False, replace=False, sampsize=80)
    assert none.gap is None and "No row is out of bag" in str(none)


def test_the_settings_are_translated():
    options = {"mtry": 1, "nodesize": 4, "maxnodes": 9, "sampsize": [9, 9], "classwt": [1, 1]}
    other = counterpart("Sex ~ Pclass + Fare", TRAIN, options)
    counts = TRAIN["Sex"].value_counts().sort_index()
    assert other.params == {
        "n_estimators": 500,
        "max_features": 2,
        "min_samples_split": 5,
        "max_leaf_nodes": 9,
        "max_samples": 18,
        "class_weight": dict(enumerate(40 / counts)),
    }
    assert other.features.shape == (80, 4) and "no strata" in " ".join(other.notes)


def rounding_shares():
    rows = np.arange(300)
    return pd.DataFrame(
        {
            "g": pd.Categorical(rows * 7 % 41).rename_categories(str),
            "y": np.where(rows % 7 % 2, "a", "b"),
        }
    )


@pytest.mark.live_r
@pytest.mark.parametrize(
    ("fault", "formula", "data", "options"),
    [
        ("fractional-sampsize", "medv ~ .", BOSTON, {"sampsize": 50.7}),
        ("nan-importance", "medv ~ .", BOSTON.head(8), {"importance": True, "ntree": 2000}),
        ("classless-leaf", "y ~ g", rounding_shares(), {"classwt": [0.3, 1], "ntree": 100}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_of_r_are_named_and_mended(r, fault, formula, data, options, monkeypatch):
    monkeypatch.setattr(forests.Counterpart, "oob_error", lambda self, seed: 1.0)
    result = compared(formula, data, r, **options)
    assert [one.name for one in result.r.faults] == [fault] and result.r.same
    assert result.fit.importance().notna().all(axis=None)
    assert result.fit.predict(data, "all").notna().all(axis=None)


@pytest.mark.live_r
def test_formulas_that_r_refuses_reach_it_as_plain_columns(r):
    data = TRAIN.rename(columns={"Age": "age (years)"})
    formula = "Sex ~ SibSp:Pclass + log(Fare) + I(Parch > 0) - `age (years)`"
    options = {"ntree": 3, "na_action": "omit", "importance": True, "seed": 1}
    ours, theirs = (
        fit(formula, data, **options) for fit in (parity.random_forest, r.random_forest)
    )
    parity.assert_same(ours, theirs)
    assert theirs.predict(data).equals(ours.predict(data))
