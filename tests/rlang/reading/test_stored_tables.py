import datetime as dt

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from parity import DataError, read_table

TABLE = pd.DataFrame({"x": range(12), "town": list("abc") * 4, "year": [2023] * 6 + [2024] * 6})


def test_a_folder_of_parts_is_read_in_their_order(tmp_path):
    for at in range(12):
        TABLE[at : at + 1].to_parquet(tmp_path / f"part.{at}.parquet")
    for other in ("_SUCCESS", ".part.0.parquet", "notes.txt"):
        (tmp_path / other).write_bytes(b"")
    assert_frame_equal(read_table(tmp_path), TABLE)


def test_a_partitioned_folder(tmp_path):
    TABLE.to_parquet(tmp_path / "t.parquet", partition_cols=["year"])
    assert read_table(tmp_path / "t.parquet").to_dict() == TABLE.to_dict()


def test_parts_may_differ_in_width_of_type_but_not_in_columns(tmp_path):
    pd.DataFrame({"x": [1], "s": [None]}).to_parquet(tmp_path / "1.parquet")
    pd.DataFrame({"s": ["a"], "x": [2.5]}).to_parquet(tmp_path / "2.parquet")
    assert read_table(tmp_path).fillna("").to_dict("list") == {"x": [1, 2.5], "s": ["", "a"]}
    pd.DataFrame({"x": [3]}).to_parquet(tmp_path / "3.parquet")
    with pytest.raises(DataError, match=r"one of '1.parquet' and '3.parquet' has the column 's'"):
        read_table(tmp_path)


@pytest.mark.parametrize("index", [pd.RangeIndex(5, 29, 2, name="n"), list("abcdefghijkl")])
def test_parquet_keeps_its_index_and_dates(tmp_path, index):
    table = TABLE.assign(day=pd.array([dt.date(2024, 1, 31)] * 12, "date32[pyarrow]"))
    table.set_axis(index).to_parquet(tmp_path / "t.parquet")
    assert_frame_equal(read_table(tmp_path / "t.parquet"), table.set_axis(index))


def test_marks_apply_to_stored_values(tmp_path):
    columns = {"i": [1, -99], "x": [0.5, -99], "s": ["a", "?"], "f": pd.Categorical(["a", "?"])}
    pd.DataFrame(columns).to_parquet(tmp_path / "t.parquet")
    table = read_table(tmp_path / "t.parquet", na=[-99, "?"])
    assert table.iloc[0].tolist() == [1, 0.5, "a", "a"]
    assert table.iloc[1].isna().all()
    assert (table["i"].dtype, list(table["f"].cat.categories)) == ("Int64", ["a"])


@pytest.mark.live_r
def test_zstd(r, tmp_path):
    file = tmp_path / "t.rds"
    r.eval('saveRDS(d, f, compress = "zstd")', d=TABLE, f=str(file))
    assert_frame_equal(read_table(file), TABLE)
    file.write_bytes(file.read_bytes()[:-20])
    with pytest.raises(DataError, match=r"damaged|cut short"):
        read_table(file)


@pytest.mark.live_r
@pytest.mark.parametrize("column", ["text", 'structure(1L, levels = text, class = "factor")'])
def test_version_2_in_a_stated_encoding(r, tmp_path, column):
    file = tmp_path / "t.rds"
    text = "text <- rawToChar(as.raw(c(0xc5, 0x72)))"
    code = f"{text}; saveRDS(data.frame(x = {column}), f, version = 2)"
    r.eval(code, f=str(file))
    with pytest.raises(DataError, match=r"not UTF-8.*--encoding cp1252"):
        read_table(file)
    assert read_table(file, encoding="cp1252")["x"].tolist() == ["År"]


@pytest.mark.live_r
@pytest.mark.parametrize("setting", ["scipen = 3", "scipen = 999", "scipen = -5", "OutDec = ','"])
def test_deferred_strings_keep_the_options_that_they_were_made_under(r, tmp_path, setting):
    file = tmp_path / "t.rds"
    code = f"""
        old <- options({setting})
        x <- as.character(c(1e5, 1e-5, 0.5, 1, 1 / 3, 123456.7, 1e15, -1e22, 2^62, 1e-20, 0, 120))
        saveRDS(list2DF(list(x = x)), f, compress = FALSE)
        options(old)
        readRDS(f)$x"""
    theirs = r.eval(code, f=str(file))
    assert b"deferred_string" in file.read_bytes()
    assert read_table(file)["x"].tolist() == list(theirs)
