import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from parity import DataError
from parity.rlang.values.columns import as_vector

NAN = np.nan
TEXT_TYPES = [
    "str",
    "string[python]",
    "string[pyarrow]",
    object,
    pd.ArrowDtype(pa.string()),
    pd.ArrowDtype(pa.large_string()),
]


@pytest.mark.parametrize(
    "dtype",
    ["float64", "float32", "Float64", "Int8", "UInt64", object, "int64[pyarrow]", "Sparse[float]"],
)
def test_numbers(dtype):
    vector = as_vector(pd.Series([3, None, 1], dtype=dtype))
    assert (vector.kind, vector.values.dtype) == ("numeric", np.float64)
    assert_array_equal(vector.values, [3, NAN, 1])


@pytest.mark.parametrize("dtype", ["boolean", object, "bool[pyarrow]"])
def test_logicals_with_missing_values(dtype):
    vector = as_vector(pd.Series([True, None, False], dtype=dtype))
    assert vector.kind == "logical"
    assert_array_equal(vector.values, [1, NAN, 0])


@pytest.mark.parametrize("dtype", TEXT_TYPES, ids=str)
def test_text_gets_sorted_levels(dtype):
    halves = [pd.Series(part, dtype=dtype) for part in (["unused", "b", "C"], [None, "", "a", "b"])]
    vector = as_vector(pd.concat(halves).iloc[1:])
    assert (vector.kind, vector.levels) == ("character", ("", "a", "b", "C"))
    assert (vector.values.dtype, vector.values.tolist()) == (np.int32, [3, 4, 0, 1, 2, 3])


@pytest.mark.parametrize("dtype", [*TEXT_TYPES, "category", float], ids=str)
@pytest.mark.parametrize("rows", [0, 2])
def test_a_column_without_values(dtype, rows):
    vector = as_vector(pd.Series([None] * rows, dtype=dtype))
    assert vector.levels == ()
    assert_array_equal(vector.values, [0 if vector.coded else NAN] * rows)


def test_float64_is_not_copied():
    table = pd.DataFrame({"x": [1.0, 2.0], "z": [3.0, 4.0]})
    assert np.shares_memory(as_vector(table["x"]).values, table["x"].to_numpy())


@pytest.mark.parametrize(("ordered", "kind"), [(False, "factor"), (True, "ordered")])
def test_categorical_keeps_its_order_and_unused_levels(ordered, kind):
    vector = as_vector(pd.Series(pd.Categorical(["a", None, "z"], ["z", "m", "a"], ordered)))
    assert (vector.kind, vector.levels, vector.values.tolist()) == (
        kind,
        ("z", "m", "a"),
        [3, 0, 1],
    )


def test_arrow_dictionary_is_a_factor():
    array = pa.array(["z", None, "a"]).dictionary_encode()
    vector = as_vector(pd.Series(array, dtype=pd.ArrowDtype(array.type)))
    assert (vector.kind, vector.levels, vector.values.tolist()) == ("factor", ("z", "a"), [1, 0, 2])


@pytest.mark.parametrize(
    "values",
    [
        [1.0, 2.5, 1e5, 1 / 3, 1e-5, 0.3, 0.1 + 0.2, np.inf],
        [1, 100000, -5],
        [100000, 3_000_000_000],
        [True, False],
        [dt.date(2020, 1, 2), dt.date(1960, 5, 6)],
        [dt.datetime(2020, 1, 2), dt.datetime(2020, 1, 2, 10, 0, 0, 500000)],
    ],
    ids=["double", "integer", "large", "logical", "date", "datetime"],
)
def test_categories_are_labelled_as_in_r(r, values):
    column = pd.Series(values)
    vector = as_vector(column.astype("category"))
    theirs = r.eval("as.character(d$x)", d=column.to_frame("x"))
    assert [vector.levels[code - 1] for code in vector.values] == list(theirs)
    assert len(set(vector.levels)) == len(vector.levels)


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([dt.date(1969, 12, 30), None, dt.date(2024, 2, 29)]),
        pd.Series([dt.date(1969, 12, 30), None], dtype="date32[pyarrow]"),
        pd.Series(["1969-12-31 23:59:58.3", None, "2024-02-29"], dtype="datetime64[ns]"),
        pd.Series(["2024-07-01 12:00", None], dtype="datetime64[s, Europe/Oslo]"),
        pd.Series(["-1.5s", None, "2 days"], dtype="timedelta64[ms]"),
    ],
    ids=lambda column: str(column.dtype),
)
def test_dates_are_rs_numbers(r, column):
    theirs = r.eval_object("as.numeric(d$x)", d=column.to_frame("x")).data
    assert_array_equal(as_vector(column).values, theirs)


def test_objects_of_one_kind():
    assert as_vector(pd.Series([Decimal("0.1"), None, Decimal(2)])).values[[0, 2]].tolist() == [
        0.1,
        2,
    ]
    assert as_vector(pd.Series([1, 2.5, np.int8(3)], dtype=object)).values.tolist() == [1, 2.5, 3]
    assert as_vector(pd.Series([dt.time(0, 1, 30)])).values.tolist() == [90]


@pytest.mark.parametrize(
    ("values", "fault"),
    [
        ([1, "a"], r"mixes int \(1\) and str \('a'\)"),
        ([True, 2], "mixes bool"),
        ([dt.date(2020, 1, 1), dt.datetime(2020, 1, 1, 5)], "mixes date"),
        ([[1], [2]], "has the type list"),
        ([b"a"], "has the type binary"),
        ([1j], "has the type complex128"),
        ([object()], "holds a value that R cannot"),
        ([10**400], "holds a value that R cannot"),
        (pd.period_range("2020", periods=2, freq="Y"), "has the type period"),
    ],
)
def test_impossible_columns_are_named(values, fault):
    column = pd.Series(values, name="odd", dtype=object if values[0] == 10**400 else None)
    with pytest.raises(DataError, match=f"column 'odd' {fault}"):
        as_vector(column)
