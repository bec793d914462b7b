import datetime as dt

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

from parity import DataError
from parity.rlang.reading import text_file
from parity.rlang.reading.batches import kept_text, read_batches
from parity.rlang.reading.expected import Column

pytestmark = pytest.mark.filterwarnings("error")

X = Column("x", "number")
SAVERS = {"csv": "to_csv", "xlsx": "to_excel", "parquet": "to_parquet"}


@pytest.fixture
def guided(tmp_path):
    def guided(content, *columns, **options):
        (tmp_path / "t.csv").write_bytes(content.encode())
        return pd.concat(read_batches(tmp_path / "t.csv", columns=columns, **options))

    return guided


def values(series):
    return [None if pd.isna(value) else value for value in series]


@pytest.mark.parametrize("suffix", SAVERS)
@pytest.mark.parametrize("named", [False, True])
def test_batches_make_up_the_table(tmp_path, small_pieces, suffix, named):
    table = pd.DataFrame({"x": np.arange(25) / 4, "g": ["1"] * 20 + list("TFabc"), "z": "?"})
    table.loc[7] = None
    if named:
        table.index = [f"{at:03}" for at in range(25)]
    file, told = tmp_path / f"t.{suffix}", []
    getattr(table, SAVERS[suffix])(file, index=named)
    columns = [X, Column("g", "factor", levels=("1", "a")), Column("absent", "number")]
    batches = list(read_batches(file, columns=columns, rows=10, progress=told.append))
    assert list(map(len, batches)) == [10, 10, 5]
    assert_frame_equal(pd.concat(batches), table[["x", "g"]])
    assert batches[0].attrs["header"][:3] == ("x", "g", "z")
    assert told == sorted(told) and told[-1] == 1


@pytest.mark.parametrize("suffix", SAVERS)
def test_a_file_without_rows_gives_one_batch(tmp_path, suffix):
    getattr(pd.DataFrame({"x": []}), SAVERS[suffix])(tmp_path / f"t.{suffix}", index=False)
    (batch,) = read_batches(tmp_path / f"t.{suffix}", columns=[X])
    assert (len(batch), list(batch)) == (0, ["x"])


@pytest.mark.parametrize(
    ("content", "levels", "expected"),
    [
        ("n,g\n1,NA\n2,\n3,007\n", ("007",), [None, None, "007"]),
        ("n,g\n1,NA\n2,\n", ("NA",), ["NA", None]),
        ("n,g\n1,NA\n2,\n", ("",), [None, ""]),
        ('"n","g"\n1,"NA"\n2,NA\n3,"a,""NA"",b"\n', ("NA",), ["NA", None, 'a,"NA",b']),
        ("n,g\n1, a\n", (" a", "a"), [" a"]),
        ("n,g\n1,2024-01-31\n", ("2024-01-31",), ["2024-01-31"]),
    ],
)
def test_levels_stay_text(guided, content, levels, expected):
    assert values(guided(content, Column("g", "factor", levels=levels))["g"]) == expected


def test_a_columns_own_marks_and_logicals(guided):
    columns = Column("x", "number", na=("-99", "?")), Column("ok", "logical")
    table = guided("x,ok,other\n-99.0,True,1%\n?,false,?\n2,,3\n", *columns)
    assert (values(table["x"]), values(table["ok"])) == ([None, None, 2], [True, False, None])


def test_text_among_numbers_is_refused_whatever_its_share(guided):
    with pytest.raises(DataError, match=r"t.csv.*'x' holds numbers, but line 3 has 'a'"):
        guided("x\n1\na\nb\nc\nd\n", X, rows=1)


def test_dates_follow_their_format(guided):
    day = Column("day", "date")
    with pytest.raises(DataError, match="--dates '%d/%m/%Y'"):
        guided("day\n31/01/2024\n", day)
    assert values(guided("day\n31/01/2024\n", day, dates="%d/%m/%Y")["day"]) == [
        dt.date(2024, 1, 31)
    ]


def test_a_duration_that_pandas_saved_in_a_workbook(tmp_path):
    waits = [dt.timedelta(hours=1), None, dt.timedelta(days=400, microseconds=7)]
    pd.DataFrame({"wait": pd.to_timedelta(waits)}).to_excel(tmp_path / "t.xlsx")
    (batch,) = read_batches(tmp_path / "t.xlsx", columns=[Column("wait", "duration", "secs")])
    assert values(batch["wait"]) == waits


def test_a_kept_predictor_is_also_given_as_written(guided):
    table = guided("id,x\n007,1.50\n", X, text=["id", "x"])
    assert (values(table["id"]), values(table["x"])) == (["007"], [1.5])
    assert (kept_text(table, "id"), values(kept_text(table, "x"))) == (None, ["1.50"])


def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(text_file, "PIECE", 50_000)
    (tmp_path / "t.csv").write_bytes(b"x,g\n" + b"1.5,some words\n" * 400_000)
    before = pa.total_allocated_bytes()
    batches = read_batches(tmp_path / "t.csv", columns=[X], text="g", rows=5000)
    held = [pa.total_allocated_bytes() - before for _ in batches]
    assert len(held) == 80 and max(held) < 1_500_000
