"""Classes come back in the response's own type."""

import sqlite3
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.metrics import accuracy_score
from sklearn.tree import DecisionTreeClassifier

import parity
from parity.cli.main import app
from parity.scikit.view import view

X = np.arange(40.0)
#: Two rows are on the wrong side, so that a glm has finite estimates.
HIGH = (X >= 20) ^ np.isin(X, (15, 24))
BANDS = pd.cut(HIGH * 5.0, [-1, 1, 9])
RESPONSES = {
    "int": HIGH * 1,
    "round int": HIGH * 100_000,
    "small int": (HIGH * 3 - 1).astype(np.int8),
    "float": HIGH * 1.0,
    "fraction": HIGH + 1 / 3,
    "bool": HIGH,
    "object": pd.array(HIGH.tolist(), object),
    "Int64": pd.array(HIGH * 1, "Int64"),
    "boolean": pd.array(HIGH, "boolean"),
    "arrow": pd.array(HIGH * 7, pd.ArrowDtype(pa.int32())),
    "categorical": pd.Categorical(HIGH * 2, [2, 0]),
    "ordered": pd.Categorical(HIGH, ordered=True),
    "intervals": BANDS,
    "dates": pd.Categorical(pd.to_datetime(HIGH * 1, unit="D")),
    "digits": np.where(HIGH, "1", "0"),
    "string": pd.array(np.where(HIGH, "1", "0"), "string"),
}
QUICK = {"resampling": "none", "seed": 1}
FITS = {
    "tree": partial(parity.rpart, "factor(y) ~ x", xval=0),
    "tree of method class": partial(parity.rpart, "y ~ x", method="class", xval=0),
    "forest": partial(parity.random_forest, "as.factor(y) ~ x", ntree=15, maxnodes=2, seed=1),
    "gbm": partial(parity.gbm, "factor(y) ~ x", n_trees=20, n_minobsinnode=3, seed=1),
    "glm": partial(parity.glm, "factor(y) ~ x", family="binomial"),
    "tuned": partial(parity.train, "factor(y) ~ x", method="glm", **QUICK),
}


def table(response):
    return pd.DataFrame({"x": X, "y": RESPONSES[response]})


def reloaded(model, file):
    model.save(file)
    return parity.load_model(file)


@pytest.mark.parametrize("response", RESPONSES)
@pytest.mark.parametrize("kind", FITS)
def test_predictions_can_be_compared_with_the_response(kind, response, tmp_path):
    data = table(response)
    model, y = FITS[kind](data), data["y"]
    names = ["m.json", "m.rds"] if model.kind == "tree" else ["m.json"]
    for each in (model, *(reloaded(model, tmp_path / name) for name in names)):
        predicted = each.predict(data, "class")
        assert (predicted == y).sum() == (y == predicted).sum() >= 36
        assert set(map(repr, each.classes)) == set(map(repr, y.tolist()))
        assert list(each.predict(data, "prob")) == list(model.levels)
        assert each.labelled().predict(data, "class").cat.categories.tolist() == list(model.levels)
    if response not in ("object", "arrow", "digits"):
        assert predicted.dtype == y.dtype
    if response not in ("fraction", "object", "intervals", "dates"):  # It takes none of these.
        assert accuracy_score(y, predicted) == (predicted == y).mean()
    accuracy = parity.confusion_matrix(predicted, y).overall["Accuracy"]
    assert accuracy == parity.post_resample(predicted, y)["Accuracy"] == (predicted == y).mean()


@pytest.mark.parametrize("dtype", ["Int64", "boolean", "string", "float64", "datetime64[s]"])
def test_a_response_with_gaps(dtype):
    data = table("int").astype({"y": dtype})
    data.loc[0, "y"] = None
    assert (FITS["tree of method class"](data).predict(data, "class") == data["y"]).sum() == 37


@pytest.mark.parametrize("response", ["int", "bool", "float", "categorical"])
@pytest.mark.parametrize("library", ["polars", "pyarrow"])
def test_other_tables(library, response):
    data = pa.table(table(response))
    data = pytest.importorskip("polars").from_arrow(data) if library == "polars" else data
    predicted = FITS["tree"](data).predict(data, "class")
    assert accuracy_score(data["y"].to_numpy(), predicted) == 0.95
    for fit in FITS.values():
        assert (fit(data).predict(data, "class") == data["y"]).sum() >= 36


@pytest.mark.parametrize(("response", "kind"), [("Int64", "i"), ("boolean", "b"), ("arrow", "i")])
def test_an_estimator_keeps_a_nullable_response_whole(response, kind):
    data = table(response)
    for estimator in (parity.RpartClassifier(), parity.ForestClassifier(ntree=3)):
        assert estimator.fit(data[["x"]], data["y"]).predict(data[["x"]]).dtype.kind == kind


@pytest.mark.parametrize(
    ("left", "classes"),
    [
        ("y > 0", (False, True)),
        ("factor(I(y > 0))", (False, True)),
        ("factor(y + 1)", (1, 2)),
        ("ordered(y / 2)", (0.0, 0.5)),
        ("factor(y, c(1, 0, 2))", (1, 0, 2)),
        ("factor(y, c('1', '0', 'other'))", ("1", "0", "other")),
        ("factor(y, 0:1, c('1', '0'))", ("1", "0")),
        ("factor(y, labels = c(5, 6))", ("5", "6")),
        ("as.character(y)", ("0", "1")),
    ],
)
def test_a_computed_response(left, classes):
    fit = parity.rpart(f"{left} ~ x", table("int"), method="class", xval=0)
    assert repr(fit.classes) == repr(classes)


def test_a_glm_has_the_classes_of_any_binomial_response():
    data = table("bool").assign(k=HIGH * 1)
    for left, classes in (("y", (False, True)), ("k", (0, 1)), ("cbind(k, 1 - k)", (0, 1))):
        fit = parity.glm(f"{left} ~ x", data, "binomial")
        assert repr(fit.classes) == repr(classes)
        assert fit.predict(type="class").tolist() == (fit.fitted() >= 0.5).tolist()
        assert fit.predict(data, "prob").iloc[:, 1].tolist() == fit.fitted().tolist()
    line = parity.lm("k ~ x", data)
    assert line.classes is None
    with pytest.raises(parity.ControlError, match="needs a binomial glm"):
        line.predict(data, "class")


@pytest.mark.parametrize(("response", "dtype"), [("int", "Int64"), ("bool", "boolean")])
def test_a_row_without_a_class_is_missing(response, dtype):
    predicted = FITS["forest"](table(response)).predict({"x": [0, None, 39]})
    assert predicted.dtype == dtype and predicted.tolist() == [0, pd.NA, 1]


def test_every_other_class_that_a_model_gives():
    data = table("bool")
    tree, forest, tuned = (FITS[kind](data) for kind in ("tree", "forest", "tuned"))
    assert tree.explain({"x": 39}).prediction is True
    assert "= TRUE (probability" in str(tree.explain({"x": 39}))
    by_columns = parity.train(x=data[["x"]], y=data["y"], method="rpart1SE", **QUICK)
    estimators = (
        parity.RpartClassifier(),
        parity.ForestClassifier(ntree=3),
        DecisionTreeClassifier(),
    )
    rpart, woods, theirs = (each.fit(data[["x"]], data["y"]) for each in estimators)
    for values in (
        tree.rules()["prediction"],
        forest.predicted,
        forest.y,
        forest.predict(data, "all")[1],
        tuned.final_model.predict(data, "class"),
        by_columns.predict(data),
        rpart.tree_.predict(data, "class"),
        woods.forest_.predict(data),
        view(theirs, data).predict(data, "class"),
        parity.RpartClassifier.from_tree(tree).predict(data),
    ):
        assert values.dtype == bool
    digits = parity.RpartClassifier.from_tree(FITS["tree"](table("digits")))
    assert digits.classes_.tolist() == ["0", "1"]


@pytest.mark.parametrize(
    ("response", "last"),
    [("int", 1), ("fraction", 4 / 3), ("bool", True), ("categorical", 2), ("intervals", "(1, 9]")],
)
def test_exports(response, last):
    tree, module = FITS["tree"](table(response)), {}
    exec(tree.to_python(), module)
    assert repr(module["predict"]({"x": 39})) == repr(last)
    database = sqlite3.connect(":memory:")
    query = "SELECT {} FROM (SELECT 39 AS x)"
    assert database.execute(query.format(tree.to_sql("sqlite"))).fetchall() == [(last,)]
    database.close()
    found = pytest.importorskip("duckdb").sql(query.format(tree.to_sql("duckdb"))).fetchall()
    assert repr(found) == repr([(last,)])


@pytest.mark.parametrize("response", ["int", "bool"])
def test_the_command_line_writes_the_type(response, tmp_path):
    data, files = (
        table(response),
        [str(tmp_path / name) for name in ("m.json", "d.csv", "p.parquet")],
    )
    FITS["forest"](data).save(files[0])
    data.to_csv(files[1], index=False)
    app(["predict", *files[:2], "-o", files[2]], standalone_mode=False)
    assert pd.read_parquet(files[2]).dtypes.tolist() == [data["y"].dtype]


def test_predicted_classes_are_the_same_as_rs_factor():
    predicted = FITS["tree"](table("int")).predict({"x": [0, 39]}, "class")
    parity.assert_same(predicted, pd.Categorical(["0", "1"]))
    parity.assert_same(predicted, [0, 1])
    with pytest.raises(AssertionError, match="differ in 2 places"):
        parity.assert_same(predicted, pd.Categorical(["1", "0"]))


def test_classes_that_do_not_suit_the_levels_are_refused(tmp_path):
    FITS["tree"](table("int")).save(file := tmp_path / "m.json")
    file.write_text(file.read_text().replace('"values":[0,1]', '"values":[0]'))
    with pytest.raises(parity.ModelFileError, match="classes are not one for each level"):
        parity.load_model(file)
