from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import parity
from parity import DataError
from parity.rlang.formula.predvars import saved_terms
from parity.rlang.formula.terms import parse_term

SIZES = ["S", "L", "M", "S", "M", "L", "L", "S", "M"]
TABLE = pd.DataFrame(
    {
        "x": np.sqrt([1, 2, 30, 5, 70, 11, 13, 170, 19]),
        "i": [3, 1, 2, 2, 5, 1, 3, 3, 8],
        "s": SIZES,
        "f": pd.Categorical(SIZES, ["S", "unused", "M", "L"]),
        "o": pd.Categorical(SIZES, ["S", "M", "L"], ordered=True),
        "when": ["2020/1/2", "2020-01-03", *(f"2021/03/{day}" for day in range(1, 8))],
    }
)
LEARNING = """
cut(x, 4); cut(x, 3, labels = FALSE); cut(i, 7, right = FALSE); as.numeric(cut(log(x), 2))
cut(x, 2, c('lo', 'hi')); as.numeric(factor(s)); as.integer(as.factor(i)); factor(i, labels = 'L')
ordered(s, labels = c('a', 'b', 'c')) > 'a'; scale(x); scale(x, FALSE); I(scale(d$x, scale = F)^2)
ifelse(x > 3, factor(s), 0); i %in% (i + 2)
cbind(factor(s), x)[, 1]; ordered(s) < 'M'; as.numeric((factor(s)))
relevel(factor(s), 'S'); as.double(relevel(relevel(f, 'L'), 2))
"""
OTHERS = """
as.numeric(f); o < 'L'; as.Date(when); ifelse(x > 3, 'far', i); ifelse(x > 3, x, TRUE); log(d$x)
factor(s) == factor(o, ordered = FALSE); cut(x, c(0, 2, Inf)); factor(s); poly(x, 2, raw = T)[, 2]
nchar(ifelse(x > 3, s, NA)); paste(f, i); if_else(x > 3, f, 'near'); month(ymd(when), label = TRUE)
"""


def codes(text):
    return [code for line in text.strip().splitlines() for code in line.split("; ")]


def cells(vector):
    if vector.coded:
        return [vector.levels[code - 1] if code else None for code in vector.values]
    return [(vector.kind, repr(value)) for value in vector.values.tolist()]


@pytest.mark.parametrize("code", codes(LEARNING) + codes(OTHERS))
@pytest.mark.filterwarnings("ignore::parity.ParityWarning")
def test_each_row_keeps_its_value_when_alone(code):
    term = parse_term(code)
    learned = term.learn(TABLE)
    assert (learned.name, learned.depends_on_rows) == (term.name, False)
    assert term.depends_on_rows == (code in codes(LEARNING))
    stored = parse_term(learned.text)
    as_read = TABLE.astype({"f": str, "o": str})
    alone = [cells(stored.evaluate(as_read.iloc[[row]]))[0] for row in range(len(TABLE))]
    assert alone == cells(term.evaluate(TABLE))


# The last bits of poly's constants depend on the processor, so its text cannot be recorded.
@pytest.mark.parametrize(
    "code", [*codes(LEARNING), pytest.param("poly(x, 3)[, 3]", marks=pytest.mark.live_r)]
)
@pytest.mark.filterwarnings("ignore::parity.ParityWarning")
def test_the_learned_text_means_the_same_to_r(r, code):
    learned = parse_term(code).learn(TABLE)
    table = TABLE[list(learned.columns)].tail(3)
    theirs = r.eval_object("as.numeric(eval(str2lang(code), d))", code=learned.text, d=table)
    ours = learned.evaluate(table)
    assert_array_equal(ours.values, theirs.data)


@given(st.floats(allow_nan=False, min_value=-1e300, max_value=1e300))
def test_constants_are_written_to_the_bit(x):
    table = pd.DataFrame({"x": [x]})
    stored = parse_term(parse_term("scale(x, scale = FALSE)").learn(table).text)
    assert stored.evaluate(table).values.tolist() == [0]


def test_values_past_the_old_extremes_fall_in_the_outer_intervals():
    learned = parse_term("cut(x, 4, labels = FALSE)").learn(TABLE)
    assert learned.evaluate(pd.DataFrame({"x": [-np.inf, -9, 99]})).values.tolist() == [1, 1, 4]


def test_a_new_level_has_no_code():
    learned = parse_term("as.numeric(factor(s))").learn(TABLE)
    with pytest.raises(DataError, match="'XL' was not there"):
        learned.evaluate(pd.DataFrame({"s": ["M", None, "XL"]}))


def test_terms_are_read_from_rs_predvars(r):
    formula = "i ~ poly(x, 3) + scale(x) + log(x) + cut(x, 2) + I(scale(i)) + rank(x)"
    theirs = r.eval_object(
        """
        tt <- terms(model.frame(as.formula(formula, globalenv()), d))
        new <- model.frame(tt, d[7:9, ])
        list(terms = tt, new = cbind(new[[2]], new[[3]], new[[4]]), fit = unclass(poly(d$x, 3)))
        """,
        formula=formula,
        d=TABLE[["x", "i"]],
    )
    terms = saved_terms(theirs.get("terms"))
    assert [term is not None for term in terms.values()] == [True] * 4 + [False] * 3
    columns = [column for term in list(terms.values())[1:4] for column in term.split()]
    assert columns[1].name == "poly(x, 3)2"
    ours = np.concatenate([column.evaluate(TABLE.tail(3)).values for column in columns])
    assert_array_equal(ours, theirs.get("new").data)
    # The last bits of the fit's own columns depend on the processor's BLAS kernels.
    fitted = parse_term("poly(x, 3)").evaluate(TABLE).values.ravel("F")
    assert_allclose(fitted, theirs.get("fit").data, rtol=1e-12)


@pytest.mark.live_r
@pytest.mark.parametrize(
    "formula",
    ["d$mpg ~ .", "mpg ~ poly(wt, 3) + scale(hp)", "mpg ~ cbind(v = scale(wt), k = hp) + d$qsec"],
)
def test_rpart_takes_matrix_terms_and_dollars(r, formula):
    cars = r.eval("mtcars")
    theirs = r.eval(
        "capture.output(print(rpart::rpart(as.formula(formula), d, minsplit = 8, xval = 0)))",
        formula=formula,
        d=cars,
    )
    assert str(parity.rpart(formula, cars, minsplit=8, xval=0)).splitlines() == list(theirs)


@pytest.mark.live_r
def test_rs_own_rpart_is_given_the_table_that_a_dollar_names(r):
    cars = r.eval("mtcars")
    formula = "cars$mpg ~ scale(wt) + cars$hp"
    parity.assert_same(parity.rpart(formula, cars, seed=1), r.rpart(formula, cars, seed=1))


@pytest.mark.parametrize("fit", [parity.lm, partial(parity.rpart, minsplit=2, xval=0)])
def test_a_model_predicts_a_new_text_alone_as_among_others(fit):
    model = fit(
        "x ~ I(nchar(s) * i) + grepl('S|L', s) + sin(i) + relevel(factor(o > 'S'), 'TRUE')", TABLE
    )
    new = pd.DataFrame({"s": ["XXL", "M", None], "i": [1, 2, 3], "o": ["S", "L", "M"]})
    alone = [model.predict(new.iloc[[row]]).iloc[0] for row in range(3)]
    assert_allclose(alone, model.predict(new), rtol=1e-12)
    assert np.isfinite(alone[:2]).all()


def test_an_export_writes_a_function_of_levels_and_names_any_other():
    options = {"minsplit": 2, "xval": 0}
    tree = parity.rpart("x ~ factor(grepl('M', f)) + tolower(o)", TABLE, **options)
    exported = {}
    exec(tree.to_python(), exported)
    assert [*map(exported["predict"], TABLE.to_dict("records"))] == tree.predict(TABLE).tolist()
    for term, name in (("sin(i)", "sin"), ("toupper(s)", "toupper"), ("paste(f, o)", "paste")):
        with pytest.raises(parity.ParityError, match=rf"{name}(\(\) cannot be| would have)"):
            parity.rpart(f"x ~ {term}", TABLE, **options).to_python()


def test_rs_model_with_relevel_predicts(r):
    code = "terms(model.frame(as.formula(formula, globalenv()), d))"
    theirs = r.eval_object(code, formula="x ~ relevel(factor(i), '3')", d=TABLE[["x", "i"]])
    *_, term = saved_terms(theirs).values()
    assert cells(term.evaluate(TABLE.tail(1))) == ["8"]
