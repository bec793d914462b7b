"""A built-in table's CSV file gives the table back to the bit, or it is not written."""

import contextlib
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import example, given, settings, strategies as st

from parity.porting import rlike
from parity.porting.output.data_sets import DataSets
from parity.porting.values.forms import python_form
from parity.porting.values.stored import value_file
from parity.rlang.values.to_r import to_r

WORDS = st.lists(
    st.sampled_from(["a", "B", "NA", "007", 'x,"y', "é\n'", None]), min_size=3, max_size=3
)
NUMBERS = st.lists(st.floats(allow_nan=False) | st.none(), min_size=3, max_size=3)


def read_back(frame):
    """Return R's table, what the port's line gives, and the port's files."""
    value = to_r(frame)
    stored = {"d.json": value_file(value)}
    data_sets = DataSets({"d.json": ("d", value)}, stored)
    data_sets.rewrite([step := SimpleNamespace(python=["rlike.load('d.json')"])])
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for path, content in (files := data_sets.files(stored)).items():
            Path(path).write_bytes(content)
        return python_form(value), eval(step.python[0], {"pd": pd, "rlike": rlike}), [*files]


@settings(max_examples=30)
@given(WORDS, WORDS, NUMBERS)
@example(["NA", "007", None], ["B", "a", "NA"], [0.1 + 0.2, 1e-300, None])
def test_any_table_comes_back(text, labels, numbers):
    frame = pd.DataFrame(
        {
            "a b": pd.array([*text, "z"], "string"),
            "f": pd.Categorical([*labels, "z"]),
            "x": pd.array([*numbers, 1.0], "Float64"),
            "n": pd.array([1, None, 3, 4], "Int64"),
        }
    )
    theirs, ours, files = read_back(frame)
    pd.testing.assert_frame_equal(ours, theirs, check_exact=True)
    assert files == ["d.csv"]


@pytest.mark.filterwarnings("ignore:.*float_precision")
def test_a_table_with_both_empty_and_missing_text_stays_as_it_is():
    theirs, ours, files = read_back(pd.DataFrame({"t": ["", None, "a"], "x": [1, 2, 3]}))
    assert ours.equals(theirs) and files == ["d.json"]
