import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

from parity import ControlError, assert_same
from parity.check.same import differences, examine
from parity.check.same.rules import make_rules

TABLE = pd.DataFrame({"id": [7, 8, 9], "g": ["a", "b", "b"], "score": [0.25, 1.5, 40.125]})


def message(ours, theirs, **options):
    with pytest.raises(AssertionError) as caught:
        assert_same(ours, theirs, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Intercept", "(Intercept)"),
        ("const", "(Intercept)"),
        ("g[T.b]", "gb"),
        ("C(cyl)[T.6]", "factor(cyl)6"),
        ("flag[T.True]", "flagTRUE"),
        ("g[T.b]:x", "x:gb"),
        ("np.log(x)", "log(x)"),
        ("I(x ** 2)", "I(x^2)"),
        ("p_value", "p.value"),
        ("Sepal Length", "Sepal.Length"),
        ("(0, 10]", "(0,10]"),
    ],
)
def test_align_knows_both_spellings(ours, theirs):
    a, b = pd.Series({ours: 1.5, "z": 2.25}), pd.Series({"z": 2.25, theirs: 1.5})
    assert 'labels="align" settles it' in message(a, b)
    assert_same(a, b, labels="align")
    [found] = differences(a + np.array([1, 0]), b, labels="align")
    assert (found.path, found.theirs) == (f".loc[{ours!r}]", 1.5)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("a", "A"), ("-1", "1"), ("1.5", "15"), ("<5", ">5"), ("10:30", "30:10"), ("007", "7")],
)
def test_align_pairs_no_labels_that_mean_different_things(ours, theirs):
    shown = message(pd.Series({ours: 1}), pd.Series({theirs: 1}), labels="align")
    assert f"ours: also {ours!r}   theirs: also {theirs!r}" in shown


def test_ignore_goes_by_position_and_still_sees_values():
    theirs = pd.Series({"a": 1.5, "b": 2.25})
    assert 'labels="ignore" settles it' in message([1.5, 2.25], theirs)
    assert_same([1.5, 2.25], theirs, labels="ignore")
    assert "settles" not in message([1.5, 7], theirs)
    assert differences(theirs[::-1], theirs, labels="ignore")
    assert differences(TABLE.iloc[:, :2], TABLE, labels="ignore")


def test_a_scalar_is_the_same_as_a_named_statistic():
    assert_same(2.5, pd.Series({"t": 2.5}))
    assert differences(2.5, pd.Series({"t": 2.5, "u": 2.5}))


@given(st.permutations(range(3)), st.permutations(range(3)), st.integers(0, 2))
def test_keys_match_rows_in_any_order_and_find_a_planted_number(rows, columns, planted):
    ours = TABLE.iloc[rows, columns].reset_index(drop=True)
    assert_same(ours, TABLE, labels="align", keys="id")
    ours.loc[planted, "score"] = -1.0
    [found] = differences(ours, TABLE, labels="align", keys=["id", "g"])
    assert eval(found.expression, {"ours": ours}) == -1
    assert found.theirs == TABLE["score"][rows[planted]]


def test_a_dropped_a_doubled_and_a_moved_row_are_named():
    assert "ours: nothing extra   theirs: also '8'" in message(TABLE.drop(1), TABLE, keys="id")
    assert "ours: also '8'" in message(TABLE.iloc[[0, 1, 1]], TABLE, keys="id")
    assert "Ours lacks row 2 of theirs" in message(TABLE.drop(1), TABLE)
    assert 'keys="id" settles it' in message(TABLE[::-1], TABLE)


def test_row_names_are_still_compared_beside_keys():
    ours, theirs = TABLE.set_axis(list("xyz")), TABLE.set_axis(list("xzy"))
    assert_same(ours[::-1], ours, keys="id")
    assert [found.path for found in differences(ours, theirs, keys="id")] == [".index"]


def test_the_groups_in_pandas_index_are_rs_columns():
    theirs = pd.DataFrame({"g": pd.Categorical(["b", "a"]), "score": [41.625, 0.25]})
    ours = TABLE.groupby("g")["score"].sum()
    for form in (ours, ours.to_frame()):
        assert_same(form, theirs, labels="align")
        assert differences(form * 2, theirs, labels="align")


def test_a_tolerance_can_be_one_columns():
    ours = TABLE.assign(score=TABLE["score"] + 1e-4)
    assert_same(ours, TABLE, atol={"score": 1e-3})
    assert_same({"fit": ours}, {"fit": TABLE}, rtol={"fit": 1e-3})
    assert differences(ours, TABLE, atol={"id": 1e-3})
    assert differences(ours, TABLE, atol={None: 1, "score": 1e-5})


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"atol": {"scor": 1}}, "tolerance for 'scor'"),
        ({"keys": "ID"}, "key column 'ID'"),
        ({"labels": "loose"}, "labels must be"),
        ({"rtol": {"score": -1}}, "rtol must be"),
    ],
)
def test_an_option_that_cannot_apply_is_refused(options, fault):
    with pytest.raises(ControlError, match=fault):
        assert_same(TABLE, TABLE, **options)


@pytest.mark.parametrize("size", [3, 32, 20_000])
@pytest.mark.parametrize("spread", [np.var, np.std])
def test_n_against_n_minus_1_is_named(spread, size):
    x = np.random.default_rng(size).normal(size=size)
    assert f"by n and by n - 1, with n = {size:,}" in message(spread(x), spread(x, ddof=1))
    assert "n - 1" not in message(spread(x[1:]), spread(x, ddof=1))


def test_the_rounding_of_halves_is_named(r):
    x = np.array([0.15, 0.25, 0.35, 1.234])
    assert "halves are rounded" in message(np.round(x, 1), r.call("round", x, 1))
    assert "halves are rounded" in message(np.floor(x * 10 + 0.5), r.call("round", x * 10))
    assert "halves" not in message(x + np.array([0.1, 0, 0, 0]), x)


def test_the_largest_gaps_are_measured():
    ours, theirs = [1.5, 1000.0, 0.25, None], [1.0, 1002.0, 0.0, None]
    tally = examine(ours, theirs, make_rules(1, 1, "exact", None)).rules.tally
    assert (tally.values, tally.absolute, tally.relative) == (4, 2, 0.5)
