import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_array_equal

from parity.rlang.reading.type_convert import type_convert, without
from parity.rlang.text.decimals import read_double, read_doubles

R_TYPES = {"b": "logical", "i": "integer", "f": "double", "O": "character"}
COLUMNS = [
    *(["T", "F", "TRUE", "", "NA"], ["true", "false"], ["True"], [" T", "F"], ["T", "1"], ["", ""]),
    *(
        ["1", " 2", " "],
        ["1", "2 "],
        ["1", " NA"],
        ["a", "NA", "", " ", "None"],
        ["+1", "-0", "007"],
    ),
    *(["2147483647"], ["-2147483648"], ["0x1A", "0x.8p1"], ["1e3"], ["1d3"], ["1e"], ["1L"], ["."]),
    *(["Inf", "-inf", "infinity", "NaN", "nan"], ["1e400", "1e-400", "0e999999", "1e99999999999"]),
    *(["1.", ".5"], ["- 1"], ["1,5"], ["\u00a01"], ["1\u2003"], ["1\u00a0"], ["1", "\u00a0"]),
]


def assert_typed_as_r(r, cells, na=("NA",), dec="."):
    code = "type.convert(x, as.is = TRUE, na.strings = na, dec = dec)"
    theirs = r.eval_object(code, x=np.array(cells), na=np.array(na), dec=dec)
    ours = type_convert(cells, na, dec)
    assert R_TYPES[ours.dtype.kind] == theirs.type
    if theirs.type == "character":
        assert [None if pd.isna(cell) else cell for cell in ours] == theirs.data
    else:
        expected = np.where(theirs.is_na(), np.nan, theirs.data)
        assert_array_equal(ours.to_numpy(float, na_value=np.nan), expected)


@pytest.mark.parametrize("cells", COLUMNS, ids=ascii)
def test_types_are_rs(r, cells):
    assert_typed_as_r(r, cells)


def test_markers_and_decimal_mark_are_rs(r):
    assert_typed_as_r(r, ["1", "NA"], na=["?"])
    assert_typed_as_r(r, ["1,5", "?", "2e1"], na=["?"], dec=",")
    assert_typed_as_r(r, ["1,5", "2.5"], dec=",")


@pytest.mark.live_r
def test_generated_columns_are_typed_as_in_r(r):
    pieces = st.sampled_from([*"0112.-+e TF", "NA", "Inf", "0x", "99999999999"])

    @given(st.lists(st.lists(pieces, max_size=3).map("".join), min_size=1, max_size=3))
    def check(cells):
        assert_typed_as_r(r, cells)

    check()


@pytest.mark.live_r
@pytest.mark.parametrize(
    ("most_digits", "exponents"), [(17, None), (40, None), (17, 25), (17, 330), (30, 340)]
)
def test_doubles_are_rs_and_not_pythons(r, most_digits, exponents):
    draw = random.Random(most_digits)
    numerals = []
    for _ in range(30_000):
        digits = "".join(draw.choices("0123456789", k=draw.randint(1, most_digits)))
        point = draw.randint(0, len(digits))
        exponent = f"e{draw.randint(-exponents, exponents):+}" if exponents else ""
        numerals.append(f"{draw.choice(['', '-'])}{digits[:point]}.{digits[point:]}{exponent}")
    theirs = r.eval("as.numeric(x)", x=numerals)
    assert_array_equal(read_doubles(pa.array(numerals)), theirs)
    assert (theirs != np.array(numerals, float)).any()


def test_sliced_text_keeps_its_cells():
    cells = pa.array(["zero", "one", "NA", "three"])[1:]
    assert without(cells, ["NA"]).to_pylist() == ["one", None, "three"]


def test_very_long_numerals():
    assert read_double("0." + "3" * 100_000) == 1 / 3
    assert read_double("9" * 100_000) == read_double("0x1p99999") == np.inf
