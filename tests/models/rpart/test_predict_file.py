import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import parity
from parity.models.common.predict_file import csv_text, predict_file


@pytest.fixture(scope="module")
def fit():
    table = pd.DataFrame({"a b": [1, 2, 3, 4], "sex": list("FFFM"), "y": [0.5, 1.5, 2.5, -0.5]})
    return parity.rpart("y ~ sex + `a b`", table, minsplit=2, cp=0, xval=0)


def as_csv(table, **options):
    return "".join(csv_text([table], **options))


def predicted(fit, folder, content, **arguments):
    (folder / "new.csv").write_text(content)
    return "".join(csv_text(predict_file(fit, folder / "new.csv", **arguments))).splitlines()


def test_kept_columns_keep_their_text_even_if_they_are_predictors(fit, tmp_path):
    content = "id,a b,sex\n007,1.00,F\n12345678901234567890,2e0,F\n1.10,03,F\n"
    assert predicted(fit, tmp_path, content, keep=["id", "a.b"]) == [
        "id,a.b,y",
        "007,1.00,0.5",
        "12345678901234567890,2e0,1.5",
        "1.10,03,2.5",
    ]


def test_halves_round_to_even_with_no_negative_zero(fit, tmp_path):
    content = "a b,sex\n1,F\n2,F\n3,F\n4,M\n"
    assert predicted(fit, tmp_path, content, rounded=True) == ["y", "0", "2", "2", "0"]


def test_row_names_and_the_true_response_can_be_kept(fit, tmp_path):
    content = '"",a b,sex,y\nMazda,1,F,9\n'
    lines = predicted(fit, tmp_path, content, keep=["row.names", "y"])
    assert lines == ["row.names,y,predicted_y", "Mazda,9,0.5"]


def test_a_file_with_its_own_types(fit, tmp_path):
    new = pd.DataFrame({"id": ["007"], "flag": [True], "a b": [2], "sex": ["F"]})
    new.to_parquet(tmp_path / "new.parquet")
    (table,) = predict_file(fit, tmp_path / "new.parquet", keep=["id", "flag"])
    assert as_csv(table) == "id,flag,y\n007,TRUE,1.5\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ident,a b,sex\n1,1,M\n", "no column 'idnt' to keep. Did you mean 'ident'"),
        ("idnt,a b\n1,1\n", "no column named 'sex'"),
        ("idnt,a b,sex\n1,1,X\n", "'sex' has the level 'X'"),
    ],
)
def test_bad_tables_are_named(fit, tmp_path, content, message):
    with pytest.raises(parity.ParityError, match=message):
        predicted(fit, tmp_path, content, keep=["idnt"])


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "-x"])
def test_a_formula_is_written_as_text(text):
    table = pd.DataFrame({text: [text]})
    with pytest.warns(parity.ParityWarning, match="apostrophe"):
        assert list(csv.reader(io.StringIO(as_csv(table)))) == [[f"'{text}"]] * 2
    assert list(csv.reader(io.StringIO(as_csv(table, guard=False)))) == [[text]] * 2


def test_signed_numbers_and_bare_signs_are_left_alone():
    texts = ["-5", "+1.5e3", "-", "++", "<=50K", "A-1", "+4930123"]
    assert as_csv(pd.DataFrame({"a": texts})).split() == ["a", *texts]


@given(st.lists(st.tuples(st.text('a ,;"\r\n\té'), st.floats()), min_size=1, max_size=5))
def test_text_and_numbers_read_back(rows):
    _, *read = csv.reader(io.StringIO(as_csv(pd.DataFrame(rows, columns=["a", "b"])), ""))
    assert [text for text, _ in read] == [text for text, _ in rows]
    numbers = [np.nan if cell == "NA" else float(cell) for _, cell in read]
    np.testing.assert_array_equal(numbers, [number for _, number in rows])
