import pytest
from hypothesis import given, strategies as st

from parity import FormulaError, ParityWarning
from parity.rlang.formula.crossing import cross

COLUMNS = ["y", "a", "b", "c", "d e"]


def assert_as_r(r, right):
    theirs = r.eval_object(
        """
        d <- data.frame(y = 1, a = 1, b = 1, c = 1, `d e` = 1, check.names = FALSE)
        tt <- terms(as.formula(code), data = d)
        list(labels = attr(tt, "term.labels"), intercept = attr(tt, "intercept"))
        """,
        code=f"y ~ {right}",
    )
    ours = cross(f"y ~ {right}", COLUMNS)
    assert list(map(ours.label, ours.terms)) == theirs.get("labels").data
    assert ours.intercept == theirs.get("intercept").data[0]
    assert cross(ours.text, COLUMNS).simplified() == ours.simplified()


@pytest.mark.parametrize(
    "right",
    [
        *("1", "0", "-1 + a + 1", "a - 0", "a - (b - 1)", "b:a + a", "a * b * c - a:b:c", ".^2"),
        *("(a + b) / c", "a / b / c", "(a + b) %in% (c + `d e`)", "a * (. - b)", "a:(b > 0)"),
        *("(a + b + c)^3", "log(a) * poly(b, 2) + offset(c)"),
    ],
)
def test_terms_are_rs(r, right):
    assert_as_r(r, right)


@pytest.mark.live_r
def test_generated_crossings_are_rs(r):
    templates = st.sampled_from(
        ["{} + {}", "({} + {})", "{} * {}", "{}:{}", "{} / {}", "{} %in% {}"]
    )
    leaves = st.sampled_from(["a", "b", "c", "log(a)", "(a + b + c)^2"])

    @given(
        st.recursive(
            leaves, lambda part: st.builds(str.format, templates, part, part), max_leaves=6
        )
    )
    def check(right):
        assert_as_r(r, f"{right} - a:b")

    check()


@pytest.mark.parametrize(
    ("right", "fault"),
    [
        ("a * y", "cannot be in an interaction"),
        ("1:a", "a term on each side"),
        ("a^0.5", "needs I"),
    ],
)
def test_errors_name_the_cause(right, fault):
    with pytest.raises(FormulaError, match=fault):
        cross(f"y ~ {right}", COLUMNS)


def test_a_square_outside_i_warns():
    with pytest.warns(ParityWarning, match=r"the power is I\(a\^2\)"):
        assert cross("y ~ a^2", COLUMNS).simplified() == "y ~ a"


def test_too_many_terms_are_refused():
    with pytest.raises(FormulaError, match="more than 100,000 terms"):
        cross("y ~ .^3", ["y", *(f"x{k}" for k in range(100))])
