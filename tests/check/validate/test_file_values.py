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
