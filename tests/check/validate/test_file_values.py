from zipfile import ZipFile

import pandas as pd
import pytest

from parity import DataError
from parity.check.same import differences
from parity.check.validate.file_values import file_values

BY_R = b'"","id","who","x","ok"\n"1",1e+05,"Doe, J",0.333333333333333,TRUE\n"2",7,NA,NA,FALSE\n'
BY_PANDAS = b'id,who,x,ok\n100000,"Doe, J",0.3333333333333333,True\n7,,,False\n'


@pytest.fixture
def differ(tmp_path):
    def compare(ours, theirs, suffix=".csv"):
        files = tmp_path / f"ours{suffix}", tmp_path / f"theirs{suffix}"
        for file, content in zip(files, (ours, theirs), strict=True):
            content(file) if callable(content) else file.write_bytes(content)
        return [found.path for found in differences(*file_values(*files)[:2])]

    return compare


@pytest.mark.parametrize(
    "ours",
    [
        BY_PANDAS,
        BY_PANDAS.replace(b"\n", b"\r\n"),
        b"\xef\xbb\xbf" + BY_PANDAS,
        b',id,who,x,ok\n0,100000.0,"Doe, J",0.3333333333333333,True\n5,7.0,,,False\n',
        b"id;who;x;ok\n100000;Doe, J;0,3333333333333333;True\n7;;;False\n",
    ],
)
def test_a_table_is_compared_by_value(differ, ours):
    assert differ(ours, BY_R) == []
    assert differ(ours.replace(b"33333333333", b"33334333333", 1), BY_R) != []


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (b"7", b"007"),
        (b"123456789012", b"123456789013"),
        (b"12345678901234567890", b"12345678901234567891"),
        (b"0", b"NA"),
        (b"a", b"A"),
    ],
)
def test_cells_that_are_nearly_alike_differ(differ, ours, theirs):
    assert differ(b"id,x\n%s,1\n" % ours, b"id,x\n%s,1\n" % theirs) != []


def test_a_table_that_would_need_guessing_is_compared_cell_by_cell(differ):
    by_r = b'"","day","x"\n"1","15/01/2024",0.333333333333333\n"2","16/01/2024",NA\n'
    by_r += b'"3","Total",2\n'
    ours = b"day,x\n15/01/2024,0.3333333333333333\n16/01/2024,\nTotal,2.0\n"
    assert differ(ours, by_r) == []
    assert differ(ours.replace(b"16/", b"17/"), by_r) == ["['day'].loc[1]"]
    assert differ(ours.replace(b"2.0", b"2.0,extra"), by_r) != []
    assert differ(ours.replace(b"3333\n", b"3333,extra\n"), by_r) != []


def test_every_sheet_counts(differ):
    def book(last):
        def write(file):
            with pd.ExcelWriter(file) as writer:
                for name, value in (("a", 1.5), ("b", last)):
                    pd.DataFrame({"x": [value]}).to_excel(writer, sheet_name=name, index=False)

        return write

    assert differ(book(2), book(2), ".xlsx") == []
    assert differ(book(2), book(3), ".xlsx") == ["['b']['x'].loc[0]"]


def test_json_goes_by_value_and_other_text_by_line(differ):
    assert differ(b'{"a": 1.0}', b'{\n"a": [1]}', ".json") == []
    assert differ(b'{"a": 2}', b'{"a": [1]}', ".json") == ["['a']"]
    assert differ(b"one\r\ntwo", b"one\ntwo\n", ".log") == []
    assert differ(b"one\n", b"one\ntwo\n", ".log") == ["[1]"]


def test_a_table_that_cannot_be_read_is_not_passed_over(differ):
    assert differ(b"a,b\n\xff,1\n", b"a,b\nx,1\n") != []
    assert differ(b"", b"a,b\nx,1\n") != []


def test_pictures_are_not_compared(differ):
    with pytest.raises(DataError, match="pictures"):
        differ(b"1", b"1", ".png")


@pytest.mark.parametrize(
    ("ours", "theirs", "same"),
    [
        (b"a,b\n1.5,3\n,\n", b'"a","b"\n1.5,3\n', False),
        (b"a,b\n1.5,3\n,\n", b'"a","b"\n1.5,3\nNA,NA\n', True),
        (b'p\n1.5\n""\n', b'"p"\n1.5\nNA\n', True),
        (b"p\n1.5\n", b'"p"\n1.5\nNA\n', False),
        (b"id,code\n1,1.1\n", b'"id","code"\n1,"1.10"\n', False),
        (b"code\n1000.0\n", b'"code"\n"1e3"\n', False),
        (b"id,code\n1,001.1\n", b'"id","code"\n1,"001.1"\n', True),
        (b"id,code\n1,1.1\n", b"id,code\n1,001.1\n", False),
        (b"id,who\n1,a \n", b'"id","who"\n1,"a"\n', False),
        (b"id,land\n1,NA\n2,\n", b'"id","land"\n1,"NA"\n2,NA\n', True),
        (b"id,land\n1,\n2,\n", b'"id","land"\n1,"NA"\n2,NA\n', False),
        (b'"x"\n"0.3333333333333333"\n', b'"x"\n0.333333333333333\n', True),
        (b'a,b\n"say ""x""\nnow",1\n', b'"a","b"\n"say \\"x\\"\nnow",1\n', True),
        (b"t,x\n2024-01-31 00:00:00,1\n", b'"t","x"\n2024-01-31,1\n', True),
        (b"t,x\n2024-01-31 00:00:01,1\n", b'"t","x"\n2024-01-31,1\n', False),
        (b"x\n250000003.1\n", b'"x"\n250000000.1\n', False),
        (b"x,x\n1,2\n", b'"x","x"\n1,3\n', False),
        (b",s\n1,1.5\n3,2.5\n", b'"","s"\n"2",1.5\n"4",2.5\n', True),
        (b"s\n1.5\n2.5\n", b'"","s"\n"2",1.5\n"4",2.5\n', True),
        (b",s\n1,1.5\n4,2.5\n", b'"","s"\n"2",1.5\n"4",2.5\n', False),
        (b",s\n1001,1.5\n1002,2.5\n", b'"","s"\n"1001",1.5\n"1002",2.5\n', True),
        (b",s\n1000,1.5\n1001,2.5\n", b'"","s"\n"1001",1.5\n"1002",2.5\n', False),
        (b",s\n0,1.5\n1,2.5\n", b'"","s"\n"1001",1.5\n"1002",2.5\n', False),
        (b"s\n1.5\n2.5\n", b'"","s"\n"1001",1.5\n"1002",2.5\n', False),
        (b",s\na,1.5\nc,2.5\n", b'"s"\n"a",1.5\n"b",2.5\n', False),
    ],
)
def test_a_table_is_compared_as_written(tmp_path, ours, theirs, same):
    files = tmp_path / "ours.csv", tmp_path / "theirs.csv"
    for file, content in zip(files, (ours, theirs), strict=True):
        file.write_bytes(content)
    a, b, why = file_values(*files, rows=10)
    assert (why, differences(a, b) == []) == ("", same)


@pytest.mark.parametrize("suffix", [".csv.gz", ".csv.bz2", ".csv.xz", ".csv.zip", ".parquet"])
def test_a_packed_table_is_compared_by_value(differ, suffix):
    def table(last):
        frame = pd.DataFrame({"x": [1.5, last]})
        return frame.to_parquet if suffix == ".parquet" else frame.to_csv

    assert differ(table(0.1 + 0.2), table(0.3), suffix) == []
    assert differ(table(0.4), table(0.3), suffix) == ["['x'].loc[1]"]


def test_every_file_of_an_archive_counts(differ):
    def archive(**files):
        def write(file):
            with ZipFile(file, "w") as packed:
                for name, text in files.items():
                    packed.writestr(f"{name}.csv", text)

        return write

    theirs = archive(a="x\n1\n", b="x\n2\n")
    assert differ(archive(b="x\n2.0\n", a="x\n1\n"), theirs, ".zip") == []
    assert differ(archive(a="x\n1\n", b="x\n3\n"), theirs, ".zip") == ["['b.csv']['x'].loc[0]"]
    assert differ(archive(a="x\n1\n"), theirs, ".zip") != []
    with pytest.raises(DataError, match="damaged"):
        differ(b"\x1f\x8b\x08", b"x\n1\n", ".csv.gz")
