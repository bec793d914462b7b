"""Trees behind searches, imputers and scalers, and scikit-learn's own categorical splits."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    QuantileTransformer,
    StandardScaler,
)
from sklearn.tree import DecisionTreeRegressor

import parity
from parity.scikit import view as views

TRAIN = parity.load_dataset("titanic_train")
X, Y = TRAIN[["Pclass", "Sex", "Age", "Fare"]], TRAIN["Survived"]
FORMULA = "Survived ~ Pclass + Sex + Age + Fare"
NUMBERS = make_column_selector(dtype_include="number")
HAS_SUBSETS = "categorical_features" in DecisionTreeRegressor().get_params()


def pipeline(*numeric, depth=6, **options):
    words = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
    parts = (make_pipeline(*numeric), NUMBERS), (words, ["Sex"])
    tree = DecisionTreeRegressor(max_depth=depth, random_state=0)
    return make_pipeline(make_pipeline(make_column_transformer(*parts, **options)), tree)


MODELS = {
    "scaled": lambda: pipeline(SimpleImputer(strategy="median"), StandardScaler()),
    "sparse": lambda: pipeline(SimpleImputer(), MinMaxScaler(), sparse_threshold=1),
    "indicator": lambda: pipeline(SimpleImputer(add_indicator=True), depth=12),
    "constant": lambda: pipeline(SimpleImputer(strategy="constant", fill_value=-99), depth=12),
    "quantiles": lambda: pipeline(SimpleImputer(), QuantileTransformer(n_quantiles=20)),
    "logged": lambda: pipeline(SimpleImputer(), FunctionTransformer(np.log1p), SelectKBest(k=2)),
    "searched": lambda: GridSearchCV(
        pipeline(SimpleImputer(), StandardScaler()), {"decisiontreeregressor__max_depth": [2, 4]}
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_the_view_predicts_as_the_model_also_on_its_cuts(name, tmp_path):
    model = MODELS[name]().fit(X, Y)
    views.view(model, TRAIN).save(tmp_path / "view.json")
    tree = parity.load_tree(tmp_path / "view.json")
    rng = np.random.default_rng(0)
    new = X.sample(3000, replace=True, random_state=0, ignore_index=True)
    for column in ("Age", "Fare"):
        cuts = tree.splits.loc[tree.splits.index == column, "index"].to_numpy()
        cuts = cuts[np.isfinite(cuts) & (cuts > 0)]
        near = np.concatenate((cuts, np.nextafter(cuts, np.inf), cuts.round(4), [np.nan, 1]))
        new[column] = rng.choice(near, len(new))
    assert (tree.predict(new).to_numpy() == model.predict(new)).all()


def test_cuts_are_in_the_columns_own_units():
    table = TRAIN.dropna(subset="Age")
    model = make_pipeline(StandardScaler(), DecisionTreeRegressor(max_depth=2))
    model.fit(table[["Age"]], table["Survived"])
    result = parity.compare_trees(parity.rpart("Survived ~ Age", table, maxdepth=1), model, table)
    assert result.trees[1].splits["index"].iloc[0] == pytest.approx(6.5)
    assert {parting.path for parting in result.partings} == {("Age >= 6.5",), ("Age < 6.5",)}
    assert result.causes == {"stopping"}


def test_what_an_imputer_changed_is_a_cause_and_a_scaler_is_none():
    limits = {"min_samples_split": 20, "min_samples_leaf": 7}
    fit = parity.rpart("Survived ~ Sex + Age", TRAIN, maxdepth=2, cp=-1)
    model = pipeline(SimpleImputer(strategy="constant", fill_value=0), StandardScaler(), depth=2)
    model[-1].set_params(**limits)
    result = parity.compare_trees(fit, model.fit(X[["Sex", "Age"]], Y), TRAIN)
    assert result.causes == {"transformer"}
    assert "filled the missing values and scaled the columns" in result.partings[0].evidence
    known = TRAIN.dropna(subset="Age")
    fit = parity.rpart("Survived ~ Sex + Age", known, maxdepth=2, cp=-1)
    assert parity.compare_trees(
        fit, model.fit(known[["Sex", "Age"]], known["Survived"]), known
    ).same


def test_new_rows_that_go_different_ways_get_their_causes():
    table = pd.DataFrame({"x": np.arange(40.0), "y": np.arange(40) // 25})
    fit, model = parity.rpart("y ~ x", table), DecisionTreeRegressor().fit(table[["x"]], table["y"])
    new = pd.DataFrame({"x": [3, 24.5, 24.5 + 1e-9, 30]}, index=list("abcd"))
    result = parity.compare_trees(fit, model, table, newdata=new)
    assert result.same and result.predictions.differing == 2
    found = {one.causes: one.affected.tolist() for one in result.new_partings}
    assert found == {("on-cut",): ["b"], ("float32",): ["c"]}
    assert "on-cut at node 1, affecting 1 new row" in str(result)
    assert "the cut itself" in result.to_html() and "on-cut" in result.to_json()


def test_a_view_that_would_predict_otherwise_is_refused(monkeypatch):
    model = MODELS["scaled"]().fit(X, Y)
    monkeypatch.setattr(views, "own_cuts", lambda encoded, var, feature, cuts: cuts)
    with pytest.raises(parity.ParityError, match="rows would get another prediction"):
        views.view(model, TRAIN)


@pytest.mark.skipif(not HAS_SUBSETS, reason="scikit-learn has categorical splits from 1.10")
@pytest.mark.parametrize("form", ["category", "numbers", "encoded"])
def test_categorical_splits_are_decoded(form):
    table = parity.load_dataset("boston")[["rad", "rm", "medv"]]
    table["rad"] = table["rad"].mask(table.index % 17 == 0)
    if form != "numbers":
        table["rad"] = table["rad"].map("r{}".format, na_action="ignore").astype("category")
    model = DecisionTreeRegressor(categorical_features=[0], min_samples_leaf=7, ccp_alpha=0.3)
    if form == "encoded":
        encoder = make_column_transformer((OrdinalEncoder(), ["rad"]), remainder="passthrough")
        model = make_pipeline(encoder, model)
    model.fit(table[["rad", "rm"]], table["medv"])
    tree = views.view(model, table)
    assert len(tree.csplit) and (tree.predict(table) == model.predict(table[["rad", "rm"]])).all()
    fit = parity.rpart("medv ~ factor(rad) + rm", table, cp=0.001)
    assert "unexplained" not in parity.compare_trees(fit, model, table).causes
