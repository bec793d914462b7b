from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, strategies as st

import parity
from parity.models.rpart.cutpoints import best_cuts, best_text


def exact_deviance(values):
    values = [Fraction(value) for value in values]
    mean = sum(values) / max(len(values), 1)
    return sum((value - mean) ** 2 for value in values)


@given(
    st.lists(
        st.tuples(
            st.sampled_from([np.nan, np.inf, -1, 0, 0.5, 2, 7]),
            st.integers(-400, 400).map(lambda k: k / 7) | st.just(np.nan),
        ),
        min_size=1,
        max_size=25,
    ),
    st.sampled_from([0, 1e9]),
    st.sampled_from(["drop", "group"]),
)
def test_the_scan_is_the_obvious_loop(rows, shift, missing):
    table = pd.DataFrame(rows, columns=["x", "y"], dtype=float)
    table["y"] += shift
    x, y = table.dropna(subset="y").to_numpy().T
    known = np.isfinite(x)
    assume(known.any())
    grid = [3, -5, 0, 0.5, 9]
    scan = parity.cutpoints("y ~ x", table, grid, missing)
    assert scan["cut"].tolist() == grid
    for row in scan.itertuples():
        groups = [y[known & (x <= row.cut)], y[known & (x > row.cut)]]
        assert [row.n_left, row.n_right] == [len(group) for group in groups]
        means = [group.mean() if len(group) else np.nan for group in groups]
        assert [row.mean_left, row.mean_right] == pytest.approx(means, 1e-12, 1e-12, nan_ok=True)
        groups += [y[~known]] * (missing == "group")
        deviance = float(sum(map(exact_deviance, groups)))
        assert row.deviance == pytest.approx(deviance, rel=1e-12, abs=0)
        assert row.rmse == pytest.approx((deviance / sum(map(len, groups))) ** 0.5, rel=1e-12)


@pytest.mark.parametrize("column", ["crim", "rm", "lstat", "rad", "log(dis)"])
def test_the_best_cut_is_rparts(column):
    boston, formula = parity.load_dataset("boston"), f"medv ~ {column}"
    best = best_cuts(parity.cutpoints(formula, boston)).iloc[0]
    stump = parity.rpart(formula, boston, maxdepth=1, minbucket=1, xval=0)
    assert best["cut"] == stump.splits["index"].iloc[0]
    assert best["deviance"] == pytest.approx(stump.frame["dev"].iloc[1:].sum(), rel=1e-12)


@pytest.mark.parametrize("x", [[1 + 2**-52, 1 + 2**-51], [1e308, 1.7e308], [5e-324, 1e-323]])
def test_a_default_cut_separates_its_neighbours(x):
    scan = parity.cutpoints("y ~ x", pd.DataFrame({"x": x, "y": [0.1, 0.7]}))
    assert x[0] <= scan["cut"][0] < x[1] and scan["deviance"].tolist() == [0]


def test_two_classes_count_as_0_and_1():
    table = pd.DataFrame({"x": [1, 2, 3, 4], "y": ["no", "yes", "yes", None]})
    assert parity.cutpoints("y ~ x", table)["mean_left"].tolist() == [0, 0.5]


def test_many_ties_are_counted():
    scan = parity.cutpoints("y ~ x", pd.DataFrame({"x": range(7), "y": 0.1}))
    assert best_text(scan) == "0 at 0.5, 1.5 and 4 more"


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("y ~ x + one", {}, "one predictor"),
        ("y ~ x + offset(one)", {}, "no offset"),
        ("y ~ text", {}, "'text' holds text"),
        ("text ~ x", {}, "'text' must be numbers, or have two classes"),
        ("y ~ one", {}, "'one' has only the value 1"),
        ("y ~ blank", {}, "no row has both 'y' and 'blank'"),
        ("log(y) ~ x", {}, "infinite in row 0"),
        ("huge ~ x", {}, "overflow"),
        ("y ~ x", {"grid": []}, "grid must be"),
        ("y ~ x", {"grid": [1, np.nan]}, "grid must be"),
        ("y ~ x", {"grid": "1:3"}, "grid must hold numbers"),
        ("y ~ x", {"missing": "keep"}, "'drop' or 'group'"),
    ],
)
def test_bad_input_is_named(formula, arguments, message):
    table = pd.DataFrame({"x": [1, 2, 3], "y": [0, 1, 1], "one": 1, "text": list("abc")})
    table = table.assign(blank=np.nan, huge=[1e200, -1e200, 0])
    with pytest.raises(parity.ParityError, match=message):
        parity.cutpoints(formula, table, **arguments)
