import datetime as dt

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import parity
from parity import DataError

pytestmark = pytest.mark.filterwarnings("error::parity.ParityWarning")

DAYS = [dt.date(2024, 1, 31), dt.date(1999, 12, 2)]
MOMENTS = [dt.datetime(2024, 1, 31, 9, 5), dt.datetime(1999, 12, 2)]
IN_UTC = [moment.replace(tzinfo=dt.UTC) for moment in MOMENTS]


def column(cells):
    return "n,x\n" + "".join(f'1,"{cell}"\n' for cell in cells)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["2024-01-31", " 1999-12-02 "], DAYS),
        (["2024-01-31 09:05:00", "1999-12-02"], MOMENTS),
        (["2024-01-31T09:05", "1999-12-02T00:00:00.0000000"], MOMENTS),
        (["2024-01-31 9:05", "1999-12-02 0:00"], MOMENTS),
        (["2024-01-31T09:05:00Z", "1999-12-02 01:00:00+01:00"], IN_UTC),
        (["2024-01-31 09:05:00 UTC", "1999-12-01 19:00:00 -0500"], IN_UTC),
        (["2024-01-31 09:05:00.123456789"], [pd.Timestamp("2024-01-31 09:05:00.123456789")]),
        (["9:05", "23:59:01.5"], [dt.time(9, 5), dt.time(23, 59, 1, 500_000)]),
        (["1:00:00", "25:30:00"], [dt.timedelta(hours=1), dt.timedelta(hours=25.5)]),
        (["-1 days +23:00:00", "2 days"], [dt.timedelta(hours=-1), dt.timedelta(days=2)]),
    ],
)
def test_iso_spellings(read, cells, values):
    found = read(column([*cells, "", "NA"]))["x"]
    assert found[:-2].tolist() == values
    assert found[-2:].isna().all()
    assert read(column(cells), text="x")["x"].tolist() == cells


@pytest.mark.parametrize(
    ("cells", "form", "values"),
    [
        (["31/01/2024", "2/12/1999"], "%d/%m/%Y", DAYS),
        (["1/31/24", "12/2/99"], "%m/%d/%y", DAYS),
        (["31.01.2024", "02.12.1999"], "%d.%m.%Y", DAYS),
        (["2024/01/31", "1999/12/02"], "%Y/%m/%d", DAYS),
        (["2024-1-31", "1999-12-2"], "%Y-%m-%d", DAYS),
        (["31-Jan-24", "02-Dec-99"], "%d-%b-%y", DAYS),
        (["31JAN2024", "02DEC1999"], "%d%b%Y", DAYS),
        (["January 31, 2024", "December 2, 1999"], "%B %d, %Y", DAYS),
        (["1/31/2024 9:05 AM", "12/2/1999 12:00 AM"], "%m/%d/%Y %I:%M %p", MOMENTS),
        (["31/01/2024 09:05", "02/12/1999"], ["%d/%m/%Y %H:%M", "%d/%m/%Y"], MOMENTS),
        (["Wed, 31 Jan 2024", "Thu, 02 Dec 1999"], "%a, %d %b %Y", DAYS),
        (["Jan 2024", "Dec 1999"], "%b %Y", [day.replace(day=1) for day in DAYS]),
        (["2024-01", "1999-12"], "%Y-%m", [day.replace(day=1) for day in DAYS]),
        (["9:05 AM", "1:15 PM"], "%I:%M %p", [dt.time(9, 5), dt.time(13, 15)]),
        (["31/01/2024 10:05 +0100", "02/12/1999 00:00 +0000"], "%d/%m/%Y %H:%M %z", IN_UTC),
        (["2024-01-31 09:05 CET", "1999-12-02 00:00 CET"], "%Y-%m-%d %H:%M CET", MOMENTS),
        (["2024-01-31", "02.12.1999"], ["%Y-%m-%d", "%d.%m.%Y"], DAYS),
    ],
)
def test_other_spellings_need_their_format(read, cells, form, values):
    with pytest.raises(DataError, match=r"column 'x' holds dates such as .*--text x") as error:
        read(column(cells))
    assert f"dates={form!r}" in str(error.value)
    assert read(column(cells), dates=form)["x"].tolist() == values


def test_an_ambiguous_date_is_offered_both_ways(read):
    with pytest.raises(DataError, match=r"line 2.*--dates '%d/%m/%Y'.* or .*--dates '%m/%d/%Y'"):
        read(column(["01/02/2024", "03/04/2024"]))


def test_a_format_that_fits_a_whole_column_comes_first(read):
    table = read(column(["12/02/1999", "01/31/2024"]), dates=["%d/%m/%Y", "%m/%d/%Y"])
    assert table["x"].tolist() == DAYS[::-1]


def test_dates_of_digits_alone(read):
    table = read(column(["20240131", "19991202"]), dates="%Y%m%d")
    assert table.to_dict("list") == {"n": [1, 1], "x": DAYS}


@pytest.mark.parametrize(
    ("cells", "options", "fault"),
    [
        (["2024-01-31", "2023-02-30"], {}, "holds dates, but line 3 has '2023-02-30'"),
        (["2024-01-31", "?"], {}, r"holds dates, but line 3 has '\?'.*--na '\?'"),
        (["2024-01-31"] * 4 + ["soon"], {}, "holds dates, but line 6 has 'soon'"),
        (["n/a", "31/01/2024"], {"dates": "%d/%m/%Y"}, "holds dates, but line 2 has 'n/a'"),
        (["31/01/2024"], {"dates": "%m/%d/%Y"}, "--dates '%d/%m/%Y'"),
        (["09:30", "-"], {}, "holds times, but line 3 has '-'"),
        (["2024-01-31T10:00Z", "2024-01-31T11:00"], {}, "zone on line 2 .* none on line 3"),
    ],
)
def test_dates_never_turn_into_text_silently(read, cells, options, fault):
    with pytest.raises(DataError, match=fault):
        read(column(cells), **options)


@pytest.mark.parametrize(
    "x",
    [
        list(pd.date_range("2024-01-01", periods=60).date),
        pd.date_range("2024-01-01", periods=60, freq="7h"),
        list(pd.date_range("2024-01-01", periods=60, freq="17min").time),
    ],
    ids=["dates", "date-times", "times"],
)
def test_every_format_gives_the_tables_tree(tmp_path, x):
    table = pd.DataFrame({"x": x, "y": np.arange(60.0)})
    table.to_csv(tmp_path / "t.csv")
    table.to_excel(tmp_path / "t.xlsx")
    table.to_parquet(tmp_path / "t.parquet")
    tables = [table, *map(parity.read_table, tmp_path.iterdir())]
    assert len({str(parity.rpart("y ~ x", one, xval=0)) for one in tables}) == 1


def test_what_pandas_writes_is_read_back(read):
    moments = st.datetimes(dt.datetime(1700, 1, 1), dt.datetime(2200, 1, 1))
    waits = st.timedeltas(dt.timedelta(-9999), dt.timedelta(9999))
    row = st.tuples(st.dates(dt.date(1000, 1, 1)), st.times(), moments, waits)

    @settings(max_examples=40)
    @given(st.lists(row, max_size=4))
    def check(rows):
        rows = [(DAYS[0], dt.time(1), MOMENTS[0], dt.timedelta(1)), *rows]
        table = read(pd.DataFrame(rows, columns=list("abcd")).to_csv())
        assert list(table.itertuples(index=False, name=None)) == rows

    check()
