import numpy as np
import pandas as pd
import pytest

import parity

TRAIN, TEST = parity.load_dataset("titanic_train"), parity.load_dataset("titanic_test")


@pytest.fixture(scope="module")
def fit():
    return parity.rpart("factor(Survived) ~ Sex + Age + Embarked + Fare", TRAIN, cp=0.003, seed=1)


def test_types_and_index(fit):
    new = TEST.set_index("PassengerId")
    prob, label = fit.predict(new), fit.predict(new, type="class")
    assert list(prob.columns) == ["0", "1"] and fit.classes == (0, 1)
    assert prob.index.equals(new.index) and label.index.equals(new.index)
    assert (prob.idxmax(axis=1).astype(int) == label).all()
    assert (fit.predict(new, "vector") == label + 1).all()
    assert fit.predict(new, "matrix").shape == (418, 6)
    assert fit.predict(new.iloc[:0]).shape == (0, 2)


def test_without_data_the_retained_rows_are_predicted():
    fit = parity.rpart("Survived ~ Age", TRAIN)
    assert fit.predict().equals(fit.predict(TRAIN.dropna(subset="Age")))


def test_columns_match_by_name_and_levels_by_label(fit):
    recoded = TEST.assign(Sex=pd.Categorical(TEST["Sex"], ["unused", "male", "female"]))
    assert fit.predict(recoded.iloc[:, ::-1]).equals(fit.predict(TEST))


@pytest.mark.parametrize("blank", [None, np.nan, pd.NA])
def test_a_wholly_missing_column_has_no_type(fit, blank):
    typed = TEST.assign(Sex=TEST["Sex"].where(TEST["Age"] < 0), Age=np.nan)
    assert fit.predict(TEST.assign(Sex=blank, Age=blank)).equals(fit.predict(typed))


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (TEST.assign(Sex="Male"), "'Sex' has the level 'Male'.*Did you mean 'male'"),
        (TEST.assign(Age="old"), "'Age' was numeric.*now text"),
        (TEST.assign(Sex=1), "'Sex' was text.*now numeric"),
        (TEST.assign(Age=True), "'Age' was numeric.*now logical"),
        (TEST.drop(columns="Fare"), "'Fare'"),
        (TEST.to_numpy(), "must be a table with named columns"),
    ],
)
def test_bad_new_data_is_named(fit, new, message):
    with pytest.raises(parity.ParityError, match=message):
        fit.predict(new)


def test_a_regression_tree_has_no_classes():
    with pytest.raises(parity.ControlError, match='fit with method="class"'):
        parity.rpart("Survived ~ Sex", TRAIN).predict(TEST, "class")
