import json
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import parity
from parity import ModelFileError
from parity.check.same import differences, platforms
from parity.models.common.model_json import model_from_json, model_to_json
from parity.models.gbm.r_reader import boosted_from_r
from tests.models.forest.test_files import damaged_file, variants

DATA = parity.load_dataset("titanic_train").head(60)[["Survived", "Pclass", "Sex", "Age", "Fare"]]
DATA = DATA.set_axis([f"passenger {row}" for row in range(60)])
OPTIONS = {"n_trees": 2, "interaction_depth": 2, "n_minobsinnode": 2, "cv_folds": 2, "seed": 1}
MODELS = {
    distribution: parity.gbm(f"{response} ~ .", DATA, distribution=distribution, **OPTIONS)
    for response, distribution in (
        ("Fare", "gaussian"),
        ("Survived", "bernoulli"),
        ("Pclass", "multinomial"),
    )
}


@pytest.mark.parametrize("name", MODELS)
def test_a_file_predicts_alike_and_holds_rows_only_on_request(name, tmp_path):
    model, file = MODELS[name], tmp_path / "model.json"
    model.save(file)
    again = parity.load_model(file)
    assert "passenger" not in file.read_text(encoding="utf-8")
    parity.assert_same(again, model)
    assert again.predict(DATA).equals(model.predict(DATA)) and str(again) == str(model)
    assert again.classes == model.classes
    with pytest.raises(parity.ParityError, match="keep_rows=True"):
        again.fit  # noqa: B018
    model.save(file, keep_rows=True)
    again = parity.load_model(file)
    assert again.cv_fitted.equals(model.cv_fitted) and again.predict().equals(model.predict())


def use(model):
    assert len(model.predict(DATA, "response")) == len(DATA) and str(model) and model.summary()
    model.partial_dependence(model.names[1], continuous_resolution=3)


@pytest.mark.filterwarnings("ignore::parity.ParityWarning")
@settings(max_examples=80)
@given(st.sampled_from(list(MODELS)), st.data())
def test_a_damaged_file_is_refused_or_works(name, data):
    with suppress(parity.ParityError):
        use(model_from_json(damaged_file(MODELS[name], data), parity.BoostedTrees))


@pytest.mark.parametrize(
    ("part", "value", "message"),
    [
        ("column", -1, "trees are broken"),
        ("column", 4, "unknown variable"),
        ("sizes", 1, "do not add up"),
        ("sides", 0, "splits of factors"),
        ("value", "NaN", "not finite"),
    ],
)
def test_damage_to_the_trees_is_named(part, value, message):
    saved = json.loads(model_to_json(MODELS["bernoulli"], keep_rows=False))
    saved["trees"][part][0] = value
    with pytest.raises(ModelFileError, match=message):
        model_from_json(json.dumps(saved).encode())


def fitted_in_r(r, arguments):
    code = f"""suppressMessages(library(gbm)); set.seed(1); d$Sex <- factor(d$Sex)
        gbm(Survived ~ Age + Sex, data = d, n.trees = 2, {arguments})"""
    return r.eval_object(code, d=DATA)


def test_another_distribution_is_refused_by_name(r):
    with pytest.raises(ModelFileError, match="'huberized', and parity has only"):
        boosted_from_r(fitted_in_r(r, "distribution = 'huberized'"))


@pytest.mark.live_r
def test_r_returns_a_fit_of_another_distribution_as_a_record(r):
    with pytest.warns(parity.ParityWarning, match="gbm comes as a record.*'tdist'"):
        assert r.eval("gbm::gbm(eruptions ~ waiting, 'tdist', faithful)").r_class[0] == "gbm"


def test_every_part_of_rs_fit_may_be_missing_or_short(r):
    usable = refused = 0
    for variant in variants(fitted_in_r(r, "distribution = 'bernoulli', train.fraction = 0.9")):
        try:
            use(boosted_from_r(variant))
            usable += 1
        except parity.ParityError:
            refused += 1
    assert min(usable, refused) > 30


@pytest.mark.parametrize(
    ("formula", "distribution", "loose"),
    [
        ("Fare ~ Age", "gaussian", []),
        ("Fare ~ log(Age)", "laplace", ["cut"]),
        ("log1p(Fare) ~ Age", "gaussian", ["gain", "value"]),
        ("Survived ~ Age", "bernoulli", ["gain", "value"]),
    ],
)
def test_on_another_platform_only_what_the_c_library_gave_may_differ(formula, distribution, loose):
    model = parity.gbm(formula, DATA, distribution=distribution, n_trees=2, seed=1)

    def allowed(by):
        parts = {name: getattr(model.trees, name) for name in ("cut", "gain", "weight", "value")}
        moved = {name: np.nextafter(x, 9e9) * (1 + by) for name, x in parts.items()}
        trees = {name: replace(model.trees, **{name: x}) for name, x in moved.items()}
        return [name for name in parts if not differences(replace(model, trees=trees[name]), model)]

    assert allowed(0) == []
    platforms.replaying_from("sparc-sun-solaris2.10")
    try:
        assert (allowed(0), allowed(1e-11)) == (loose, [])
    finally:
        platforms.replaying_from(None)
