import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import parity
from parity import ControlError, DataError, ParityWarning
from parity.models.linear.frame import model_frame
from tests.models.linear.sweep import TERMS, table

pytestmark = pytest.mark.blas

DATA = table(np.random.default_rng(0), 40).assign(
    y=lambda d: d["b"] * 2 + np.sin(np.arange(40)), hit=np.arange(40) % 3 == 0
)
SMALL = DATA[["y", "b", "c", "f", "hit"]].head(9).round(2)


@pytest.mark.parametrize(
    ("formula", "family", "rows"),
    [
        ("y ~ b + f", None, 9),
        ("y ~ (b > 2)", None, 5),
        ("y ~ b", None, 2),
        ("y ~ 0", None, 9),
        ("y ~ 0", "gaussian", 9),
        ("hit ~ c", "binomial", 9),
    ],
)
def test_small_models_print_as_in_r(r, formula, family, rows):
    data = SMALL.head(rows)
    fit = parity.glm(formula, data, family) if family else parity.lm(formula, data)
    theirs = r.eval(
        "fit <- eval(str2lang(call)); capture.output(print(fit), print(summary(fit)))",
        call=fit.call,
        data=data,
    )
    assert f"{fit}\n{fit.summary()}".split("\n") == list(theirs)


@pytest.mark.live_r
@pytest.mark.parametrize("right", ["f:l", "0 + b:f + l:f", "0 + b + o + f", "(b + c):(f + l)"])
def test_the_model_matrix_is_rs(r, right):
    theirs = r.eval(f"model.matrix(y ~ {right}, droplevels(d))", d=DATA)
    frame = model_frame(f"y ~ {right}", DATA)
    parity.assert_same(pd.DataFrame(frame.x, columns=frame.design.names), theirs, atol=1e-15)


def test_missing_rows_can_be_kept_or_refused():
    data = DATA.assign(f=DATA["f"].mask(DATA.index == 3))
    kept = model_frame("y ~ b + f + g", data, na_action="pass", drop_levels=False)
    assert kept.design.names == ("(Intercept)", "b", "fV", "fw", "gunused", "gp")
    assert np.argwhere(np.isnan(kept.x)).tolist() == [[3, 2], [3, 3]]
    with pytest.raises(DataError, match="'f' is missing in row 3"):
        model_frame("y ~ f", data, na_action="fail")


@settings(max_examples=25)
@given(
    st.lists(
        st.sampled_from([*TERMS, "cut(b, 3)", "as.numeric(factor(f))"]), min_size=1, max_size=3
    )
)
def test_a_row_is_predicted_alone_as_among_the_others(terms):
    fit = parity.lm(f"y ~ {' + '.join(terms)}", DATA)
    together = fit.predict(DATA)
    parity.assert_same(together, fit.fitted(), atol=1e-9)
    for row in (0, 39):
        assert fit.predict(DATA.iloc[[row]]).tolist() == [together[row]]


def test_no_row_is_dropped_from_a_prediction():
    fit = parity.lm("y ~ b + f", DATA)
    new = pd.DataFrame({"b": [1, None, 2], "f": ["u", "u", "new"]}, index=[*"xyz"])
    with pytest.raises(DataError, match="has the level 'new'"):
        fit.predict(new)
    found = fit.predict(new, unseen="missing", interval="prediction")
    assert found.notna().all(axis=1).to_dict() == {"x": True, "y": False, "z": False}


def test_a_row_that_needs_an_aliased_coefficient_warns():
    fit = parity.lm("y ~ a + twice", DATA)
    assert fit.coefficients.isna().tolist() == [False, False, True]
    with pytest.warns(ParityWarning, match="nothing of 'twice', yet 1 of"):
        fit.predict({"a": [1, 1], "twice": [2, 3]})


def test_the_training_rows_have_intervals_too():
    fit = parity.lm("y ~ poly(b, 2)", DATA)
    parity.assert_same(fit.predict(interval="confidence"), fit.predict(DATA, interval="confidence"))


def test_rows_of_weight_zero_leave_a_finite_likelihood():
    """R's gaussian glm takes the logarithm of those weights, and reports an infinite AIC."""
    weighted = parity.glm("y ~ b", DATA, weights="as.numeric(w > 1)")
    assert weighted.aic == pytest.approx(parity.lm("y ~ b", DATA, subset="w > 1").aic)


def test_step_drops_a_comparison_and_lists_its_steps(capsys):
    """R's step fails on such a term."""
    chosen = parity.step(parity.lm("y ~ b + (t > 2)", DATA), k=9, trace=False)
    assert (chosen.formula, chosen.steps["Step"].tolist()) == ("y ~ b", ["", "- t > 2"])
    assert capsys.readouterr().out == ""
    kept = parity.step(parity.lm("y ~ b + t + c", DATA), {"lower": "~ t"}, k=9, trace=False)
    assert kept.formula == "y ~ b + t"


def test_a_model_outlives_changes_to_its_table():
    data = DATA.copy()
    fit = parity.glm("hit ~ b + c", data, "binomial")
    before = str(parity.anova(fit))
    data.loc[:20, "b"] = 0.0
    assert str(parity.anova(pickle.loads(pickle.dumps(fit)))) == before


def test_separated_classes_warn():
    with pytest.warns(ParityWarning) as caught:
        fit = parity.glm("b > 2 ~ b", DATA, "binomial", maxit=20)
    assert not fit.converged
    assert ["converge" in str(one.message) for one in caught] == [True, False]


GAPPY = DATA.assign(c=DATA["c"].mask(DATA.index == 1), none=np.nan)


@pytest.mark.parametrize(
    ("action", "error", "fault"),
    [
        (lambda: parity.lm("f ~ b", DATA), DataError, "family='binomial'"),
        (lambda: parity.lm("cbind(y, c) ~ b", DATA), DataError, "several columns"),
        (lambda: parity.lm("y ~ log(w - 1)", DATA), DataError, "is infinite in row"),
        (lambda: parity.lm("y ~ none", GAPPY), DataError, "lack 'none'"),
        (lambda: parity.lm("y ~ f", DATA, subset="f == 'u'"), DataError, "fewer than two levels"),
        (lambda: parity.lm("y ~ b", DATA, subset="b > 9"), DataError, "selects no rows"),
        (lambda: parity.lm("y ~ b", DATA, weights="-w"), DataError, "must not be negative"),
        (lambda: parity.lm("y ~ b", DATA, offset=DATA["t"]), ControlError, "new rows have one"),
        (
            lambda: parity.lm("y ~ factor(a):factor(b):factor(c)", DATA),
            DataError,
            "limit is 10,000",
        ),
        (lambda: parity.lm("y ~ ordered(a)", DATA), DataError, "polynomial scores"),
        (lambda: parity.glm("y ~ b", DATA, "gamma"), ControlError, "binomial"),
        (lambda: parity.glm("y ~ b", DATA, "binomial"), DataError, "from 0 to 1"),
        (lambda: parity.glm("f ~ b", DATA, "binomial", subset="f == 'u'"), DataError, "needs two"),
        (lambda: parity.lm("I(y * 1e200) ~ b", DATA), DataError, "too large"),
        (lambda: parity.glm("a ~ b", DATA, "poisson"), DataError, "negative values"),
        (lambda: parity.glm("w ~ b", DATA, "poisson", offset="k * 1e3"), DataError, "diverges"),
        (lambda: parity.glm("y ~ b", DATA).confint(), ControlError, "profile"),
        (lambda: parity.glm("y ~ b", DATA).predict(interval="confidence"), ControlError, "se_fit"),
        (lambda: parity.lm("y ~ b", DATA).confint(95), ControlError, "such as 0.95"),
        (
            lambda: parity.anova(*(parity.lm(f"y ~ {x}", GAPPY) for x in "bc")),
            DataError,
            "different rows",
        ),
        (
            lambda: parity.anova(*(parity.lm(f"{y} ~ b", DATA) for y in "yc")),
            DataError,
            "one response",
        ),
        (lambda: parity.step(parity.lm("y ~ b + c", GAPPY)), DataError, "missing rows"),
        (lambda: parity.step(parity.lm("y ~ b", DATA), "~ c"), ControlError, "upper scope lacks"),
    ],
)
def test_errors_name_the_cause(action, error, fault):
    with pytest.raises(error, match=fault):
        action()
