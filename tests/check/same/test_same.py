import datetime as dt
import textwrap

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, strategies as st

from parity import ControlError, DataError, assert_same
from parity.check.same import differences
from parity.rlang.values.python_forms import RList

NAN = float("nan")
GRID = np.arange(6).reshape(2, 3)
NOON = pd.Timestamp("2024-07-01 12:00Z")


def message(ours, theirs, **tolerance):
    with pytest.raises(AssertionError) as caught:
        assert_same(ours, theirs, **tolerance)
    return str(caught.value)


def with_true_nan(*values):
    numbers = np.array([0 if value is None else value for value in values], float)
    return pd.arrays.FloatingArray(numbers, np.array([value is None for value in values]))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (None, None),
        (1, 1.0),
        (np.array([2.0]), 2),
        (1 + 1e-8, 1.0),
        (3, 3 + 1e-12),
        (np.array([2**62 + 1]), pd.array([2**62 + 1], "Int64")),
        (pd.Series([5, 6], [1, 3]), pd.Series([5, 6], [2, 4])),
        (pd.Series([5, 6], [1, 3]), pd.Series([5, 6], ["2", "4"])),
        (pd.Series([5, 6], [1, 3]), np.array([5, 6])),
        (10**30, 1e30),
        (1 + 1j, 1 + 1.00000001j),
        ([np.inf, NAN], np.array([np.inf, NAN])),
        ([1, None], pd.array([1, None])),
        (pd.NA, pd.NA),
        (pd.NaT, pd.NA),
        (NAN, pd.NA),
        (np.array([NAN, NAN]), with_true_nan(None, NAN)),
        (pd.Series([NAN, NAN]), with_true_nan(None, NAN)),
        (with_true_nan(None, 1), pd.Series([NAN, 1])),
        (["a", None], pd.array(["a", None], "string")),
        ([], np.array([], object)),
        ([], RList()),
        (range(3), np.arange(3)),
        ([1, 2], RList([1.0, 2.0])),
        ((1, "a", [2, 3]), RList([1, "a", np.array([2, 3])])),
        (pd.Series([5, 6]), pd.Series([5, 6], ["1", "2"])),
        (pd.Series([5, 6], [4, 8]), pd.Series([5, 6], ["4", "8"])),
        (pd.Series([5, 6], [0, 1]), pd.Series([5, 6], ["0", "1"])),
        (pd.Series([5, 6], [False, True]), pd.Series([5, 6], ["FALSE", "TRUE"])),
        (pd.Categorical([1, 2]), pd.Categorical(["1", "2"])),
        (GRID, pd.DataFrame(GRID)),
        (pd.Series(pd.to_datetime(["2024-02-29"])), dt.date(2024, 2, 29)),
        (NOON.tz_localize(None), NOON),
        (b"ab", b"ab"),
    ],
)
def test_these_are_the_same(ours, theirs):
    assert differences(ours, theirs) == []


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (None, pd.NA),
        (None, []),
        (0, None),
        (0, pd.NA),
        (pd.NA, 0),
        (pd.NA, False),
        ("", pd.NA),
        ("NA", pd.NA),
        (True, 1),
        ("1", 1),
        (1 + 2e-8, 1.0),
        (1e-13, 0),
        (1e-13, 1e-40),
        (0.0, 3e-60),
        (-4e-13, 4e-13),
        (123456789, 123456790),
        (123456789.0, 123456790.0),
        (123456789.0, 123456790),
        ([10**12, None], [10**12 + 1.0, None]),
        (pd.array([10**12, None], "Int64"), [10**12 + 1.0, None]),
        (np.array([2**62 + 1]), np.array([2**62])),
        (pd.Series([5], pd.Index([2020], name="year")), pd.Series([5], [2021])),
        (pd.Series([5, 6], pd.Index([0, 1], name="am")), pd.Series([5, 6], ["1", "2"])),
        (pd.DataFrame([[1, 1]], columns=[3, 4]), pd.DataFrame([[1, 1]], columns=[4, 5])),
        (1e308, np.inf),
        (np.inf, 1e308),
        (-np.inf, np.inf),
        (NAN, 0),
        (0, NAN),
        (pd.NA, NAN),
        (with_true_nan(NAN, 1), with_true_nan(None, 1)),
        (with_true_nan(NAN, 1), pd.Series([NAN, 1])),
        (with_true_nan(None, 1), np.array([NAN, 1])),
        (np.ma.masked_array([0, 1], [True, False]), np.array([0, 1])),
        (1, [1, 1]),
        (np.array([1, 2]), RList([1, 2])),
        (RList([1, 2]), np.array([1, 2])),
        ({"a": 1}, pd.Series({"a": 1})),
        (pd.Series({"a": 1}), {"a": 1}),
        ({"a": 1}, {"b": 1}),
        ({"a": 1}, {"a": 1, "b": None}),
        ({"a": 1}, RList([1])),
        ({}, {"a": 1}),
        ([[1, 2], [3, 4]], np.array([[1, 2], [3, 4]])),
        ([1, 2], pd.Series({"a": 1, "b": 2})),
        (pd.Series({"a": 1}), pd.Series({"b": 1})),
        (GRID, pd.DataFrame(GRID, columns=list("abc"))),
        (pd.DataFrame({"a": [1]}), pd.DataFrame({"a": [1], "b": [1]})),
        (pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]})),
        (pd.DataFrame({"a": [1]}), pd.DataFrame({"a": [1]}, ["x"])),
        (pd.DataFrame({"a": [1], "b": ["x"]}), {"a": 1, "b": "x"}),
        (["a"], pd.Categorical(["a"])),
        (pd.Categorical(["a"]), pd.Categorical(["a"], ordered=True)),
        (pd.Categorical(["a"]), pd.Categorical(["a"], ["a", "b"])),
        (NOON + pd.Timedelta(milliseconds=1), NOON),
        (NOON.tz_convert("Asia/Tokyo"), NOON),
        (NOON.normalize(), NOON.date()),
        (NOON.tz_localize(None), NOON.date()),
        (b"ab", b"ac"),
        (b"a", 97),
    ],
)
def test_these_differ(ours, theirs):
    assert message(ours, theirs).startswith("The values differ in")


@given(
    theirs=st.floats(-1e12, 1e12),
    gap=st.floats(-1, 1),
    rtol=st.sampled_from([0, 1e-12, 1e-3]),
    atol=st.sampled_from([0, 1e-12, 0.5]),
)
def test_the_tolerance_is_the_documented_one(theirs, gap, rtol, atol):
    ours = theirs + gap
    allowed = abs(ours - theirs) <= atol + rtol * abs(theirs)
    assert (differences(ours, theirs, rtol=rtol, atol=atol) == []) == allowed


def test_one_bad_element_is_not_averaged_away():
    theirs = np.full(1000, 1e6)
    theirs[0] = 1e-3
    ours = theirs * (1 + 1e-9)
    ours[0] *= 1.001
    assert [found.expression for found in differences(ours, theirs)] == ["ours[0]"]


@pytest.mark.parametrize("tolerance", [-1, NAN, np.inf, "1e-8"])
def test_a_tolerance_that_passes_anything_or_nothing_is_refused(tolerance):
    with pytest.raises(ControlError, match="rtol must be a finite number"):
        assert_same(1, 2, rtol=tolerance)


def test_a_value_of_an_unknown_type_is_an_error_and_not_a_pass():
    with pytest.raises(DataError, match="a Python object"):
        assert_same(object(), object())


@pytest.mark.parametrize(
    "wrap",
    [
        lambda x: x,
        lambda x: [1.0, x],
        lambda x: {"it's": {"b": RList(["a", np.array([[1, 2], [x, 4]])])}},
        lambda x: pd.Series([1, x], ["a", "b"]),
        lambda x: pd.Series([1, x], ["a", "a"]),
        lambda x: pd.Series(["mixed", x]),
        lambda x: pd.Series([1, x], pd.to_datetime(["2024-01-01", "2024-01-02"])),
        lambda x: pd.DataFrame({"a": ["p", "q"], "b": [1, x]}, [7, 3]),
        lambda x: pd.DataFrame([[1, x]], columns=["a", "a"]),
        lambda x: pd.DataFrame({"a": [[1], [2, x]]}),
        lambda x: xr.DataArray([[[1, x]]], dims=["a", "b", "c"], coords={"c": ["p", "q"]}),
    ],
)
def test_the_expression_leads_to_the_difference(wrap):
    [found] = differences(wrap(0.25), wrap(0.5))
    assert (found.ours, found.theirs) == (0.25, 0.5)
    assert eval(found.expression, {"ours": wrap(0.25)}) == 0.25


def test_the_message_shows_every_digit_and_counts_the_rest():
    theirs = np.full(1000, 0.3)
    assert message({"p": theirs + 2**-54}, {"p": theirs}, rtol=0, atol=0) == textwrap.dedent("""\
        The values differ in 1,000 places.
          ours['p'][0]   ours: 0.30000000000000004   theirs: 0.3
          ours['p'][1]   ours: 0.30000000000000004   theirs: 0.3
          ours['p'][2]   ours: 0.30000000000000004   theirs: 0.3
          ours['p'][3]   ours: 0.30000000000000004   theirs: 0.3
          ours['p'][4]   ours: 0.30000000000000004   theirs: 0.3
          and 995 more""")


def test_long_text_is_shown_where_it_parts():
    shown = message("x" * 5000 + "ours" + "y" * 5000, "x" * 5000 + "theirs" + "y" * 5000)
    assert "xoursy" in shown
    assert "xtheirsy" in shown
    assert len(shown) < 500


TABLE = pd.DataFrame({"a": [1.5, 2.5, 3.5], "b": ["x", "y", None]})
SQUARE = np.array([[1.5, 2], [3, 4]])


@pytest.mark.parametrize(
    ("ours", "theirs", "hint"),
    [
        (np.argsort([5, 3, 4]), [2, 3, 1], "R counts from 1"),
        (pd.Series([1.5], pd.Index([2], name="k")), pd.Series([1.5], ["3"]), "are off by one"),
        ([1.0, 3e-13], [1.0, 0.0], "atol=1e-12 would pass"),
        (GRID.T, GRID, "transpose"),
        (SQUARE.T, SQUARE, "transpose"),
        (pd.DataFrame(GRID).T, pd.DataFrame(GRID), "transpose"),
        (GRID, np.arange(6).reshape(2, 3, order="F"), "order='F'"),
        (np.ones((3, 1)), np.ones(3), "extra axis"),
        (["b", "C", "a"], ["a", "b", "C"], "values are the same, in another order"),
        (GRID[::-1], GRID, "rows are the same, in another order"),
        (TABLE[::-1].reset_index(drop=True), TABLE, "rows are the same, in another order"),
        (TABLE.set_index("a")[::-1], TABLE.set_index("a"), "labels are the same, in another order"),
        (TABLE[["b", "a"]], TABLE, "labels are the same, in another order"),
        (
            pd.Categorical(["a"], ["B", "a"]),
            pd.Categorical(["a"], ["a", "B"]),
            "levels are the same",
        ),
    ],
)
def test_classic_slips_are_pointed_out(ours, theirs, hint):
    assert hint in message(ours, theirs)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([1, 2], [2, 4]),
        ([0.5, 1.5], [1.5, 2.5]),
        (SQUARE, 2 * SQUARE),
        (TABLE.assign(a=[2.5, 1.5, 3.5]), TABLE),
    ],
)
def test_no_slip_is_suggested_that_the_values_do_not_show(ours, theirs):
    assert {found.hint for found in differences(ours, theirs)} == {""}


def test_values_are_matched_by_label_when_only_the_order_differs():
    ours, theirs = pd.Series({"b": 2, "a": 1, "c": 9}), pd.Series({"a": 1, "b": 2, "c": 3})
    assert [found.path for found in differences(ours, theirs)] == [".index", ".loc['c']"]


def test_a_pandas_port_is_the_same_as_r(r):
    cars = r.eval("mtcars")
    assert_same(cars.groupby("cyl")["mpg"].mean(), r.eval("tapply(mtcars$mpg, mtcars$cyl, mean)"))
    assert_same(pd.crosstab(cars["cyl"], cars["am"]), r.eval("table(mtcars$cyl, mtcars$am)"))
    assert_same(cars.corr(), r.call("cor", cars))
    air = r.eval("airquality")
    assert_same(air[air["Temp"] > 90], r.eval("subset(airquality, Temp > 90)"))
    assert_same(air["Ozone"].mean(skipna=False), r.eval("mean(airquality$Ozone)"))
    assert differences(np.var(cars["mpg"]), r.call("var", cars["mpg"]))
