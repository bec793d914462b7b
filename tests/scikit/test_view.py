import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import parity
from parity.scikit.view import mirrored, view

TRAIN = parity.load_dataset("titanic_train")
TRAIN = TRAIN.assign(Deck=TRAIN["Cabin"].str[0], Alone=TRAIN["SibSp"] == 0)
X, Y = TRAIN[["Age", "Sex", "Deck", "Fare", "Pclass", "Alone"]], TRAIN["Survived"]
TEXT = ["Sex", "Deck"]


def behind(encoder, columns=TEXT, tree=None):
    step = make_column_transformer((encoder, columns), remainder="passthrough", sparse_threshold=0)
    return make_pipeline(step, tree or DecisionTreeRegressor(min_samples_leaf=3, random_state=0))


ENCODERS = {
    "one-hot": OneHotEncoder(),
    "first dropped": OneHotEncoder(drop="first"),
    "rare levels merged": OneHotEncoder(min_frequency=35, drop="if_binary"),
    "ordinal": OrdinalEncoder(),
    "missing as a code": OrdinalEncoder(encoded_missing_value=-1),
    "nested": make_pipeline(OrdinalEncoder()),
}


@pytest.mark.parametrize("encoder", ENCODERS.values(), ids=ENCODERS)
@pytest.mark.parametrize("columns", [TEXT, [*TEXT, "Pclass", "Alone"]], ids=["text", "numbers too"])
def test_a_view_predicts_as_the_pipeline_does(encoder, columns):
    model = behind(encoder, columns).fit(X, Y)
    seen = view(model, X)
    shuffled = X.apply(lambda c: c.sample(frac=1, random_state=len(c.name)).array)
    shuffled["Fare"] = shuffled["Fare"].mask(shuffled.index % 5 == 0)
    np.testing.assert_array_equal(seen.predict(shuffled), model.predict(shuffled))
    assert seen.n_leaves == model[-1].get_n_leaves() > 50


def test_a_sparse_encoder_alone_and_a_dropped_remainder():
    sparse = make_pipeline(OneHotEncoder(), DecisionTreeClassifier(random_state=0)).fit(X[TEXT], Y)
    np.testing.assert_array_equal(view(sparse, X).predict(X), sparse.predict_proba(X[TEXT]))
    narrow = make_column_transformer(
        (OrdinalEncoder(), ["Sex"]), ("passthrough", ["Age"]), ("drop", ["Fare"])
    )
    model = make_pipeline(narrow, DecisionTreeRegressor(max_depth=3)).fit(X, Y)
    assert view(model, X[["Sex", "Age"]], "Survived").formula == "Survived ~ Age + Sex"


@pytest.mark.parametrize("options", [{}, {"drop_first": True}, {"dummy_na": True}])
def test_columns_from_get_dummies_are_traced_to_their_factor(options):
    dummies = pd.get_dummies(X, columns=[*TEXT, "Pclass"], **options)
    model = DecisionTreeRegressor(min_samples_leaf=3, random_state=0).fit(dummies, Y)
    seen = view(model, X)
    assert [one.name for one in seen.variables][3:] == ["Sex", "Deck", "factor(Pclass)"]
    np.testing.assert_array_equal(seen.predict(X), model.predict(dummies))


def test_values_are_rounded_to_float32_and_the_cut_itself_goes_left():
    table = pd.DataFrame({"x": [1.0, 2.0]})
    model = DecisionTreeRegressor().fit(table, [0, 1])
    new = pd.DataFrame({"x": [1.5, 1.5 + 1e-9, 1.5 + 1e-6]})
    assert view(model, table).predict(new).tolist() == model.predict(new).tolist() == [0, 0, 1]


def test_a_tree_too_deep_for_rs_node_numbers():
    table = pd.DataFrame({"x": np.arange(96.0)})
    model = DecisionTreeClassifier().fit(table, np.arange(96) % 2)
    seen = view(model, table)
    assert seen.depth.max() == 95
    assert seen.predict(table, "class").astype(int).tolist() == model.predict(table).tolist()


def test_a_view_prints_with_levels_and_lacks_a_cp_table():
    model = behind(OneHotEncoder(), tree=DecisionTreeClassifier(max_leaf_nodes=3)).fit(X, Y)
    seen = view(model, X)
    assert "Sex=male 577 109 0 (0.81109185 0.18890815) *" in str(seen)
    assert "Pclass<=2.5 170 " in str(seen)
    with pytest.raises(parity.ParityError, match="a scikit-learn tree has no cp table"):
        seen.printcp()


FITTED = view(behind(OneHotEncoder(), tree=DecisionTreeClassifier(max_leaf_nodes=40)).fit(X, Y), X)


@settings(max_examples=20)
@given(st.lists(st.booleans(), min_size=79, max_size=79))
def test_swapping_sides_moves_no_row_to_another_leaf(turns):
    swapped = np.array(turns) & ~FITTED.is_leaf
    turned, position = mirrored(FITTED, swapped)
    np.testing.assert_array_equal(turned.locate(X), position[FITTED.locate(X)])
    np.testing.assert_array_equal(turned.nodes.n[position], FITTED.nodes.n)
    went_right = turned.nodes.right[position] == position[FITTED.nodes.left]
    np.testing.assert_array_equal(went_right, swapped)


NUMBERS = X[["Fare", "Pclass"]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (DecisionTreeRegressor, "has not been fitted"),
        (lambda: RandomForestRegressor(2).fit(NUMBERS, Y), "not RandomForestRegressor"),
        (lambda: DecisionTreeRegressor().fit(NUMBERS, NUMBERS), "several responses"),
        (lambda: DecisionTreeRegressor().fit(NUMBERS.to_numpy(), Y), "2 unnamed columns"),
        (
            lambda: make_pipeline(KNNImputer(), DecisionTreeRegressor()).fit(NUMBERS, Y),
            "cannot see through KNNImputer",
        ),
        (
            lambda: make_pipeline(SimpleImputer(), PCA(), DecisionTreeRegressor()).fit(NUMBERS, Y),
            "cannot see through PCA",
        ),
        (
            lambda: DecisionTreeRegressor().fit(NUMBERS.rename(columns={"Fare": "Fares"}), Y),
            "a column 'Fares' that the table lacks. Did you mean 'Fare'",
        ),
        (
            lambda: DecisionTreeRegressor().fit(NUMBERS.assign(Sex=X["Sex"] == "male"), Y),
            "'Sex' is text.*OrdinalEncoder",
        ),
    ],
)
def test_what_cannot_be_viewed_is_named(make, message):
    with pytest.raises(parity.ParityError, match=message):
        view(make(), X)
