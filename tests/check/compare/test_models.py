"""`compare` and `R.fit` for the kinds that have no comparison of their own."""

import json

import pytest

import parity
from parity.bridge.session import Session

BOSTON = parity.load_dataset("boston").head(80).drop(columns="chas")
FITS = {"tree": {"mindev": 0.005}, "gbm": {"n_trees": 5, "distribution": "laplace", "seed": 3}}


@pytest.mark.live_r
@pytest.mark.parametrize("model", FITS)
def test_the_report_proves_equality(r, model):
    result = parity.compare("medv ~ .", BOSTON, model=model, r=r, **FITS[model])
    assert result.r.same and "the same model, bit for bit" in str(result)
    assert model in json.loads(result.to_json())["versions"]
    parity.assert_same(result.fit, getattr(parity, model)("medv ~ .", BOSTON, **FITS[model]))


@pytest.mark.live_r
@pytest.mark.parametrize("model", FITS)
def test_another_model_is_reported_as_different(r, monkeypatch, model):
    fit = Session.fit

    def on_other_rows(self, name, formula, data, **arguments):
        return fit(self, name, formula, data.assign(medv=data["medv"] ** 2), **arguments)

    monkeypatch.setattr(Session, "fit", on_other_rows)
    result = parity.compare("medv ~ .", BOSTON, model=model, r=r, **FITS[model])
    assert result.r.same is False and "DIFFERENT" in str(result).upper()


def test_a_seed_is_drawn_and_reported_only_where_the_fit_draws():
    boosted = parity.compare("medv ~ rm", BOSTON, model="gbm", r=False, distribution="gaussian")
    again = parity.gbm("medv ~ rm", BOSTON, distribution="gaussian", seed=boosted.seed)
    parity.assert_same(boosted.fit, again)
    assert parity.compare("medv ~ rm", BOSTON, model="tree", r=False).seed is None


def test_an_unknown_model_is_refused():
    with pytest.raises(parity.ControlError, match=r"one of rpart, .*gbm, not 'xgboost'"):
        parity.compare("medv ~ rm", BOSTON, model="xgboost")
