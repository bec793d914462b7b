"""The comparison allows Python's several kinds of vector, and nothing else."""

import numpy as np
import pandas as pd
import pytest

from parity.porting.values.matching import Matcher
from parity.rlang.values.to_r import to_r

NAMED = pd.Series([1.0, 2.0], ["a", "b"])
FRAME = pd.DataFrame({"x": [1.0, 2.0]})


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([1, 2], np.array([1.0, 2.0])),
        (pd.Series([3.0], [7]), 3),
        (FRAME.set_axis([5, 9]), FRAME),
        ([], None),
        ("mean 0.333333333333334", "mean 0.333333333333333"),
    ],
)
def test_same(ours, theirs):
    assert Matcher()(ours, to_r(theirs), "v") == []


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([1, 2], np.array([1.0, 2.0000001])),
        ([1, 2], np.array([1.0, 2.0, 3.0])),
        ([1, np.nan], np.array([1.0, 2.0])),
        ([1, 0], np.array([True, False])),
        ([1, 2], NAMED),
        (NAMED.set_axis(["b", "a"]), NAMED),
        (["a", "b"], pd.Series(["a", "b"], dtype="category")),
        (FRAME.rename(columns={"x": "y"}), FRAME),
        (FRAME["x"], FRAME),
        (FRAME, FRAME.set_axis(["Fiat", "Volvo"])),
        ({"a": 1}, {"b": 1}),
        ("id 1234567890", "id 1234567891"),
        ("mean 0.33", "mean 0.34"),
        (None, 0),
    ],
)
def test_different(ours, theirs):
    assert Matcher()(ours, to_r(theirs), "v") != []
