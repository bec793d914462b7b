import json
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import parity
from parity import ModelFileError
from parity.models.common.model_json import model_from_json, model_to_json
from parity.models.forest.r_reader import forest_from_r
from parity.rlang.serial.r_bytes import to_bytes
from parity.rlang.values.robject import RObject

TRAIN = parity.load_dataset("titanic_train").head(40)
DATA = pd.DataFrame(
    {
        "y": TRAIN["Survived"].astype(str).astype("category"),
        "class_": TRAIN["Pclass"].astype(str).astype("category"),
        "sex": TRAIN["Sex"],
        "alone": TRAIN["SibSp"] == 0,
        "fare": TRAIN["Fare"],
    }
).set_axis([f"passenger {row}" for row in range(40)])
FORESTS = {
    response: parity.random_forest(
        f"{response} ~ .", DATA, ntree=2, importance=True, keep_inbag=True, seed=1
    )
    for response in ("y", "fare")
}


@pytest.mark.parametrize("response", FORESTS)
def test_a_file_predicts_alike_and_holds_rows_only_on_request(response, tmp_path):
    forest, file = FORESTS[response], tmp_path / "forest.json"
    forest.save(file)
    again = parity.load_model(file)
    assert "passenger" not in file.read_text(encoding="utf-8") and again.rows is None
    parity.assert_same(again, forest)
    assert again.predict(DATA).equals(forest.predict(DATA)) and str(again) == str(forest)
    with pytest.raises(parity.ParityError, match="keep_rows=True"):
        again.predict()
    forest.save(file, keep_rows=True)
    again = parity.load_model(file)
    assert again.predicted.equals(forest.predicted) and again.inbag.equals(forest.inbag)


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 6)):
            yield from places(value[key], (*path, key))


def damaged_file(model, data):
    """Return a model's JSON with one value replaced, as hypothesis' `data` chooses."""
    saved = json.loads(model_to_json(model, keep_rows=True))
    *path, last = data.draw(st.sampled_from(list(places(saved))[1:]))
    holder = saved
    for key in path:
        holder = holder[key]
    holder[last] = data.draw(st.sampled_from([None, -1, 0, 3, 99, 2**40, 0.5, "NaN", [], [[]], {}]))
    return json.dumps(saved).encode()


@settings(max_examples=300)
@given(st.sampled_from(list(FORESTS)), st.data())
def test_a_damaged_file_is_refused_or_works(response, data):
    with suppress(parity.ParityError):
        forest = model_from_json(damaged_file(FORESTS[response], data), parity.Forest)
        assert len(forest.predict(DATA)) == len(DATA) and "Call" in str(forest)
        assert len(forest.importance()) == len(forest.variables)


@pytest.mark.parametrize(
    ("part", "at", "value", "message"),
    [
        ("column", 0, -1, "trees are broken"),
        ("column", 0, 4, "unknown variable"),
        ("sizes", 0, 1, "do not add up"),
        ("value", -1, 3, "unknown class"),
        ("cut", 0, "NaN", "not finite"),
    ],
)
def test_damage_to_the_trees_is_named(part, at, value, message):
    saved = json.loads(model_to_json(FORESTS["y"], keep_rows=False))
    saved["trees"][part][at] = value
    with pytest.raises(ModelFileError, match=message):
        model_from_json(json.dumps(saved).encode(), parity.Forest)


def fitted_in_r(r, call, then="NULL"):
    code = f"library(randomForest); set.seed(1); fit <- {call}; list(fit = fit, then = {then})"
    said = r.eval_object(code, d=DATA)
    return said.get("fit"), said.get("then")


@pytest.mark.parametrize(
    ("call", "type"),
    [
        ("randomForest(y ~ . + log(fare), d, ntree = 3)", "prob"),
        ("randomForest(d[2:4], d$fare, ntree = 2)", "response"),
        ("combine(randomForest(y ~ ., d, ntree = 1), randomForest(y ~ ., d, ntree = 2))", "prob"),
    ],
)
def test_a_forest_saved_by_r_predicts_as_r_does(r, call, type, tmp_path):
    fit, expected = fitted_in_r(r, call, f'as.numeric(predict(fit, d, type = "{type}"))')
    (tmp_path / "forest.rds").write_bytes(to_bytes(fit))
    forest = parity.load_model(tmp_path / "forest.rds")
    with pytest.raises(parity.DataError, match="with_levels"):
        forest.predict(DATA)
    forest.with_levels({"sex": ["female", "male"]}).save(tmp_path / "forest.json")
    predicted = parity.load_model(tmp_path / "forest.json").predict(DATA, type)
    assert np.array_equal(predicted.to_numpy().ravel(order="F"), expected.data)


def test_a_forest_from_r_gives_a_tie_to_the_last_class(r):
    forest = forest_from_r(fitted_in_r(r, "randomForest(y ~ fare, d, ntree = 2)")[0])
    tied = forest.predict(DATA, "prob")["0"] == 0.5
    assert tied.any() and (forest.predict(DATA)[tied] == "1").all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("randomForest(y ~ fare, d, ntree = 1, keep.forest = FALSE)", "keep.forest=TRUE"),
        ("randomForest(fare ~ y, d, ntree = 3, corr.bias = TRUE)", "corr.bias"),
        ("randomForest(y ~ fare, d, ntree = 3, sampsize = 28.7)", "sampsize is no whole number"),
    ],
)
@pytest.mark.filterwarnings("ignore:data length")
def test_forests_that_cannot_be_read_say_why(r, call, message):
    with pytest.raises(ModelFileError, match=message):
        forest_from_r(fitted_in_r(r, call)[0])


def variants(value):
    """Yield an R list with each of its parts missing, short or out of range in turn."""
    for at, part in enumerate(value.data):
        changed = [RObject("NULL")]
        if part.type in ("integer", "double"):
            changed += [
                RObject(part.type, data, part.attributes) for data in (part.data[1:], part.data + 9)
            ]
        for one in [*changed, *(variants(part) if part.type == "list" else ())]:
            yield RObject("list", [*value.data[:at], one, *value.data[at + 1 :]], value.attributes)


def test_every_part_of_rs_fit_may_be_missing_or_short(r):
    fit = fitted_in_r(r, "randomForest(y ~ fare + class_, d, ntree = 2, importance = TRUE)")[0]

    refused = 0
    for variant in variants(fit):
        try:
            assert len(forest_from_r(variant).predict(DATA)) == len(DATA)
        except ModelFileError:
            refused += 1
    assert refused > 30
