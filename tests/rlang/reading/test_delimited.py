import csv
import io

import pytest
from hypothesis import given, strategies as st

from parity import DataError
from parity.porting import rlike
from parity.rlang.reading.delimited import in_quotes, split_rows, unquoted

CELLS = st.text('ab ,";\n', max_size=5)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4), st.booleans())
def test_what_pythons_csv_writes_comes_back(rows, anywhere):
    written = io.StringIO()
    csv.writer(written, lineterminator="\n").writerows(rows)
    found = split_rows(written.getvalue()[:-1], ",", anywhere=anywhere)
    assert [tuple(in_quotes().sub(unquoted, cell) for cell in row) for row in found] == rows


@pytest.mark.parametrize("read", [rlike.read_csv, rlike.read_delim, rlike.fread])
def test_each_reader_takes_quoted_cells_and_names_an_open_quote(tmp_path, read):
    (tmp_path / "t.csv").write_text('k,v\n"a,\nb",1\nc,2\n')
    assert read(tmp_path / "t.csv")["k"].tolist() == ["a,\nb", "c"]
    (tmp_path / "t.csv").write_text('k,v\nc,2\n"a,1\n')
    with pytest.raises(DataError, match="line 3 is never closed"):
        read(tmp_path / "t.csv")


def test_fread_takes_several_spaces_for_one(tmp_path):
    (tmp_path / "t.txt").write_text('k  v\n "a  b"   1\n')
    assert rlike.fread(tmp_path / "t.txt", " ").to_dict("list") == {"k": ["a  b"], "v": [1]}
