import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from parity import FormulaError, ParityError, ParityWarning
from parity.rlang.formula.terms import parse_formula, parse_term
from parity.rlang.syntax.parser import MAX_LENGTH, MAX_NESTING

COLUMNS = ["y", "x", "z", "a b", "Sepal.Length"]
TABLE = pd.DataFrame(np.arange(1.0, 21).reshape(4, 5), columns=COLUMNS)
IN_R = """
tt <- suppressWarnings(terms(as.formula(code), data = d))
list(labels = attr(tt, "term.labels"), frame = names(model.frame(tt, d)))
"""


def assert_terms_as_r(r, code):
    theirs = r.eval_object(IN_R, code=code, d=TABLE)
    if not theirs.get("labels").data:
        with pytest.raises(FormulaError, match="no predictor"):
            parse_formula(code).resolve(COLUMNS)
        return
    terms = parse_formula(code).resolve(COLUMNS)
    assert [term.label for term in terms.whole_predictors] == theirs.get("labels").data
    frame = [terms.response, *terms.whole_predictors, *terms.offsets, *terms.removed]
    assert sorted(term.name for term in frame) == sorted(theirs.get("frame").data)
    assert parse_formula(terms.text).terms() == terms == parse_formula(terms.text).resolve(COLUMNS)


@pytest.mark.parametrize(
    "code",
    [
        *("y~.", "log(y) ~ .", "y + x ~ .", "y > 2 ~ x", "cbind(y, x) ~ .", "y ~ . - x", "y ~ .-y"),
        *("y ~ x - z", "y ~ log(x) + .", "y ~ x + x + (z + x)", "y ~ x - x + z + x", "y ~ -x + z"),
        *("d$y ~ .", "d$y ~ d$x + log(d$z)", "y ~ poly(x, 2) + cbind(x, z)"),
        *("y ~ . - (x + z)", "y ~ x - (z - x)", "y ~ 1 + x", "y ~ `x` + log(`a b`) + `a b`"),
        *("y ~ . + offset(log(z))", "y ~ x + offset(z) - offset(z)", "y ~ x + z > 2", "y ~ !x"),
        *(
            "y ~ x + (z > 2) - (x == 1)",
            "y ~ I(x) + I( x ) + I((x))",
            "y ~\n x + # why\n z",
            "y ~ 1",
        ),
    ],
)
def test_terms_are_rs(r, code):
    assert_terms_as_r(r, code)


@pytest.mark.live_r
def test_generated_sums_are_rs(r):
    leaves = st.sampled_from([".", "x", "z", "`a b`", "log(x)", "(z>1)", "offset(z)"])
    templates = st.sampled_from(["{} + {}", "{} - {}", "({} + {})", "({} - {})", "-{} + {}"])

    @given(st.recursive(leaves, lambda part: st.builds(str.format, templates, part, part)))
    def check(right):
        assert_terms_as_r(r, f"y ~ {right}")

    check()


PIECES = [*"xyz.+-*/^:~(),=<>!&|`'\"\\ 1%$#\n", "%in%", "log(", "I(", "cut(", "::", "NA", "1e", "L"]


@settings(max_examples=500)
@given(st.sampled_from(["", "y ~ "]), st.text() | st.lists(st.sampled_from(PIECES)).map("".join))
@pytest.mark.filterwarnings("ignore::parity.ParityWarning")
def test_any_text_gives_terms_or_a_clear_error(start, rest):
    try:
        terms = parse_formula(start + rest).resolve(COLUMNS)
    except ParityError as error:
        assert "^" in str(error)
    else:
        assert parse_formula(terms.text).terms() == terms


def test_an_error_points_and_suggests():
    with pytest.raises(FormulaError) as caught:
        parse_formula("Kyphosis ~ Age + Strat").resolve(["Kyphosis", "Age", "Start"])
    assert str(caught.value).splitlines() == [
        "no column named 'Strat'. Did you mean 'Start'?",
        "  Kyphosis ~ Age + Strat",
        "                   ^^^^^",
    ]


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("", "ends where a term should follow"),
        ("y", "has the form 'response ~ predictors'"),
        ("~ x", "needs a response"),
        ("y ~ x +", "ends where a term should follow"),
        ("y ~ log(x", r"ends where '\)' should follow"),
        ("y ~ x ~ z", "unexpected '~'"),
        ("y ~ a b", "put a name with spaces .* in backticks"),
        ("y ~ `a b", "never closed"),
        ("y ~ x \u2013 z", "must be the plain ones"),
        ("d$y ~ e$x", "reads one table"),
        ("y ~ d$x$z", "the column's name alone"),
        ("y ~ x[1]", "the column's name alone"),
        ("y ~ poly(x, 2)[1]", "one column of a matrix"),
        ("y ~ poly(x, z)", "takes one column, and a degree"),
        ("y ~ cbind(x, x)", "the same name"),
        ("y ~ I(x && z)", "write &"),
        ("y ~ (x = 1)", "to compare, write =="),
        ("y ~ I(x<-1)", "with a space"),
        ("y ~ I(1 < x < 3)", "do not chain"),
        ("y ~ in", "reserved word"),
        ("y ~ I(x == '\\q')", "not an escape"),
        ("y ~ lgo(x)", "no function 'lgo'. Did you mean 'log'"),
        ("y ~ harmonic(x, 2)", "Compute the term as a column"),
        ("y ~ system('ls')", "no function 'system'"),
        ("y ~ base::system('ls')", "no function 'base::system'"),
        ("y ~ stats::cut(x, 2)", "only base::cut"),
        ("y ~ stats::offset(x)", "takes this for a predictor"),
        ("y ~ paste(x, collapse = '')", "'collapse' is unknown"),
        ("y ~ __import__('os')", "unexpected '_'"),
        ("y ~ log(x, 2, 3)", "too many arguments; log.. takes x, base"),
        ("y ~ cut(x)", "'breaks' is missing"),
        ("y ~ factor(x, exclude = 1)", "'exclude' is unknown"),
        ("y ~ x * z", "interaction"),
        ("y ~ x:z", "interaction"),
        ("y ~ .^2", "interaction"),
        ("y ~ x / z", r"put I\(\) around"),
        ("y ~ . - 1", "lose its first predictor"),
        ("y ~ 0 + x", "no intercept"),
        ("y ~ 'x'", "without quotes"),
        ("y ~ log(.)", "a dot can only stand"),
        (". ~ x", "a dot can only stand"),
        ("y ~ Surv(x, z)", "only the response"),
        ("y ~ offset(x)", "no predictor"),
        ("y ~ . - qqq", "no column named 'qqq'. The columns are 'y', 'x'"),
        (None, "a formula is text"),
    ],
)
def test_errors_name_the_cause(code, fault):
    with pytest.raises(FormulaError, match=fault):
        parse_formula(code).resolve(COLUMNS)


def test_a_name_typed_without_backticks_is_recognised():
    with pytest.raises(FormulaError, match="Write `hours-per-week`"):
        parse_formula("y ~ hours-per-week").resolve(["y", "hours-per-week"])


@pytest.mark.parametrize(
    ("code", "doubt"), [("y ~ y + x", "also a predictor"), ("y ~ x^2", r"the power is I\(x\^2\)")]
)
def test_warnings_come_with_every_call(code, doubt):
    for _ in range(2):
        with pytest.warns(ParityWarning, match=doubt):
            assert parse_formula(code).resolve(COLUMNS).text == "y ~ x"


def test_a_column_answers_to_its_mended_name():
    assert parse_formula("y ~ . - a.b").resolve(["y", "x", "a b"]).text == "y ~ x - a.b"
    terms = parse_formula("y ~ a.b + `a b` + log(a.b)").resolve(COLUMNS)
    assert [term.name for term in terms.predictors] == ["a.b", "log(a.b)"]
    assert terms.predictors[0].evaluate(TABLE).values.tolist() == TABLE["a b"].tolist()
    assert terms.table(TABLE).equals(TABLE[["y", "a b"]].set_axis(["y", "a.b"], axis=1))


def test_labels_that_are_not_text():
    table = pd.DataFrame([[1, 2, 3, 4]], columns=[0, 1.5, ("a", 1), ""])
    terms = parse_formula("X0 ~ .").resolve(table.columns)
    assert terms.text == "X0 ~ `1.5` + `('a', 1)` + X"
    assert [term.evaluate(table).values[0] for term in terms.predictors] == [2, 3, 4]


def test_duplicate_names_are_an_error_only_if_used():
    table = pd.DataFrame([[1, 2, 3, 4]], columns=["y", "x", "x", "z"])
    (z,) = parse_formula("y ~ z").resolve(table.columns).predictors
    assert z.evaluate(table).values.tolist() == [4]
    for code in ("y ~ x", "y ~ ."):
        with pytest.raises(FormulaError, match="2 columns are named 'x'"):
            parse_formula(code).resolve(table.columns)


def test_terms_need_no_table_until_they_are_evaluated():
    (term,) = parse_formula("y ~ cut(x, c(0, z), right = F)").terms().predictors
    assert term.columns == ("x", "z")
    with pytest.raises(FormulaError, match="no column named 'z'"):
        term.evaluate(TABLE[["x"]])
    with pytest.raises(FormulaError, match="a dot needs a table"):
        parse_formula("y ~ .").terms()


def test_text_keeps_the_digits_that_a_label_drops():
    terms = parse_formula("y ~ I(x > 0.30000000000000004 + 0L)").terms()
    assert terms.predictors[0].label == "I(x > 0.3 + 0)"
    assert terms.text == "y ~ I(x > 0.30000000000000004 + 0L)"


def test_ten_thousand_columns_survive_the_round_trip():
    columns = ["y", *(f"expression of gene {number}" for number in range(10_000))]
    terms = parse_formula("y ~ .").resolve(columns)
    assert len(terms.predictors) == 10_000
    assert parse_formula(terms.text).terms() == terms


def test_length_limit():
    with pytest.raises(FormulaError, match="the limit is 2,000,000"):
        parse_formula("y ~ x" + " " * MAX_LENGTH)
    with pytest.raises(FormulaError, match="the limit is 2,000,000"):
        parse_formula("y ~ .").resolve(["y", "x" * MAX_LENGTH])


@pytest.mark.parametrize("template", ["({})", "abs({})", "-{}", "1^{}"])
def test_nesting_limit(template):
    code = "x"
    for _ in range(MAX_NESTING):
        code = template.format(code)
    assert parse_term(code).evaluate(TABLE).values[0] in (1, 2)
    with pytest.raises(FormulaError, match="nested more than 100 deep"):
        parse_term(template.format(code))
