import numpy as np
import pandas as pd
import pytest

import parity
from tests.models.rpart.saved_models import deep_view

TRAIN = parity.load_dataset("titanic_train")
ROW = {"Sex": "male", "Age": 4, "Pclass": 3, "SibSp": 1}


@pytest.fixture(scope="module")
def fit():
    return parity.rpart("Survived ~ Sex + Age + Pclass + SibSp", TRAIN, method="class", xval=0)


def test_the_primary_splits_decide(fit):
    why = fit.explain(ROW)
    assert str(why).splitlines() == [
        "node 1: Sex is male, so left (Sex = male)",
        "node 2: Age is 4, so right (Age < 6.5)",
        "node 5: SibSp is 1, so right (SibSp < 2.5)",
        "leaf 11: Survived = 1 (probability 1, n = 15)",
    ]
    assert (why.node, why.prediction) == (11, 1)
    assert why.table.loc[2].tolist() == ["Age", 4, "primary", "Age < 6.5", "right"]


def test_a_surrogate_and_the_majority_are_named(fit):
    why = fit.explain(ROW | {"Age": None})
    assert why.steps[1].text == "Age is missing, so left (the majority, 553 of 577 rows)"
    why = fit.explain(ROW | {"SibSp": None, "Pclass": 1})
    assert (
        why.steps[2].text == "SibSp is missing; the surrogate Pclass is 1, so right (Pclass < 2.5)"
    )
    assert why.table["decided_by"].tolist() == ["primary", "primary", "surrogate"]


def test_an_unseen_level_and_a_row_that_stays(fit):
    assert "Sex is x, a new level" in str(fit.explain(ROW | {"Sex": "x"}, unseen="missing"))
    strict = parity.rpart("Survived ~ Sex", TRAIN, usesurrogate=0, xval=0)
    assert str(strict.explain({"Sex": None})).splitlines() == [
        "node 1: Sex is missing; usesurrogate is below 2, so it stays",
        "node 1: Survived = 0.3838384 (n = 891)",
    ]


def test_dates_are_shown_as_dates():
    table = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=20).date, "y": np.arange(20)})
    why = parity.rpart("y ~ day", table, xval=0).explain(table.iloc[9])
    assert why.steps[0].text == "day is 2024-01-10, so left (day < 2024-01-11)"


def test_a_scikit_learn_tree_ends_where_it_predicts():
    for x in (None, 3.5, 3.5 + 1e-9, 3.51):
        assert deep_view().explain({"x": x}).node == deep_view().predict({"x": x}, "node").item()


def test_it_takes_one_row(fit):
    with pytest.raises(parity.DataError, match="one row, not 891"):
        fit.explain(TRAIN)


def test_nodes_are_predicted_by_their_numbers(fit):
    assert fit.predict(TRAIN, "node").tolist() == fit.frame.index[fit.where - 1].tolist()


def test_a_summary_shows_as_text(fit):
    assert repr(fit.summary()) == str(fit.summary()) and "\nNode number 1" in repr(fit.summary())
