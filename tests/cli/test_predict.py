import os
import shutil

import pandas as pd
import pyarrow.parquet as pq
import pytest

import parity
from parity.base.shipped import shipped

ALL = "Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked"


@pytest.mark.parametrize(
    ("method", "model", "survivors"), [("anova", "fit.json", 135), ("class", "fit.rds", 139)]
)
def test_the_kaggle_file_needs_no_r(cli, without_r, tmp_path, method, model, survivors):
    cli("fit", ALL, "titanic_train", "--cp=0.005", "--method", method, "--save", model)
    done = cli("predict", model, "titanic_test", "--keep", "PassengerId", "--round", "-o", "k.csv")
    assert done == (0, "", "")
    header, *rows = (line.split(",") for line in (tmp_path / "k.csv").read_text().splitlines())
    assert header == ["PassengerId", "Survived"]
    assert [row[0] for row in rows] == [str(number) for number in range(892, 1310)]
    assert sorted(row[1] for row in rows) == ["0"] * (418 - survivors) + ["1"] * survivors


@pytest.mark.parametrize(
    ("type", "header"),
    [(None, "0,1"), ("class", "Survived"), ("vector", "Survived"), ("matrix", "V1,V2,V3,V4,V5,V6")],
)
def test_each_type_keeps_every_bit(cli, type, header):
    cli("fit", ALL, "titanic_train", "--method=class", "--save=fit.json")
    out = cli("predict", "fit.json", "titanic_test", *(["--type", type] if type else [])).out
    expected = parity.load_tree("fit.json").predict(parity.load_dataset("titanic_test"), type)
    assert out.startswith(f"{header}\n")
    read = [list(map(float, line.split(","))) for line in out.splitlines()[1:]]
    assert read == pd.DataFrame(expected).to_numpy(float).tolist()


@pytest.mark.filterwarnings("default")
def test_a_formula_is_guarded_unless_verbatim(cli, tmp_path):
    cli("fit", "Survived ~ Sex", "titanic_train", "--save=fit.json")
    (tmp_path / "new.csv").write_text("id,Sex\n=1+1,male\n")
    command = ("predict", "fit.json", "new.csv", "--keep=id", "--round")
    guarded = cli(*command)
    assert guarded.out == "id,Survived\n'=1+1,0\n" and "--verbatim" in guarded.err
    assert cli(*command, "--verbatim") == (0, "id,Survived\n=1+1,0\n", "")


def test_a_class_is_not_rounded(cli, tmp_path):
    (tmp_path / "d.csv").write_text("x,dose\n" + "1,0.5\n2,1.5\n" * 20)
    cli("fit", "dose ~ x", "d.csv", "--method=class", "--save=fit.json")
    assert cli("predict", "fit.json", "d.csv", "--round").out.split()[:3] == ["dose", "0.5", "1.5"]


@pytest.mark.parametrize("output", ["new.csv", "./new.csv", "link.csv", "fit.json"])
def test_an_input_is_never_replaced(cli, tmp_path, output):
    cli("fit", "Survived ~ Sex", "titanic_train", "--save=fit.json")
    shutil.copy(shipped("data", "titanic_test.csv"), "new.csv")
    if output == "link.csv" and os.name != "posix":
        pytest.skip("Windows lets few users make a symbolic link")
    if output == "link.csv":
        (tmp_path / "link.csv").symlink_to("new.csv")
    before = (tmp_path / output).read_bytes()
    status, _, err = cli("predict", "fit.json", "new.csv", "-o", output)
    assert status == 2 and "would replace the input" in err
    assert (tmp_path / output).read_bytes() == before


def test_csv_is_not_written_under_another_formats_name(cli):
    status, _, err = cli("predict", "fit.json", "titanic_test", "-o", "out.xlsx")
    assert status == 2 and "ends in .csv" in err


def test_a_large_file_is_scored_in_batches_to_csv_or_parquet(cli, tmp_path):
    cli("fit", "Survived ~ Sex + Age", "titanic_train", "--method=class", "--save=fit.json")
    new = parity.load_dataset("titanic_test")[["Sex", "Age"]].sample(
        210_000, replace=True, random_state=1, ignore_index=True
    )
    expected = parity.load_tree("fit.json").predict(new, "class").tolist()
    new.to_csv("new.csv", index=False)
    new.to_parquet("new.parquet")
    for data, output in (("new.csv", "out.parquet"), ("new.parquet", "out.csv")):
        assert cli("predict", "fit.json", data, "--keep=row.names", "--round", "-o", output)[0] == 0
        scored = parity.read_table(output)
        assert scored["row.names"].tolist() == list(range(1, 210_001))
        assert scored["Survived"].tolist() == expected
    assert pq.ParquetFile("out.parquet").num_row_groups == 3

    new.loc[200_000, "Sex"] = "other"
    new.to_csv("new.csv", index=False)
    before = (tmp_path / "out.csv").read_bytes()
    status, _, err = cli("predict", "fit.json", "new.csv", "-o", "out.csv")
    assert status == 2 and "'other'" in err and (tmp_path / "out.csv").read_bytes() == before
    assert cli("predict", "fit.json", "new.csv", "--unseen=missing", "-o", "out.csv")[0] == 0


def test_every_row_gets_a_prediction_under_its_own_name(cli, tmp_path):
    cli("fit", "Survived ~ Age + Fare", "titanic_train", "--save=fit.json")
    new = pd.DataFrame({"Age": [4, None, 40], "Fare": [80, None, 7]}, ["007", "2", "x"])
    values = list(map(repr, parity.load_tree("fit.json").predict(new).tolist()))
    new.to_csv("new.csv", index=False)
    assert cli("predict", "fit.json", "new.csv").out.split()[1:] == values
    new.to_csv("new.csv")
    lines = cli("predict", "fit.json", "new.csv", "--keep=row.names").out.split()[1:]
    assert lines == [f"{name},{value}" for name, value in zip(new.index, values, strict=True)]


def test_a_model_remembers_its_missing_marks(cli):
    rows = pd.RangeIndex(200)
    table = pd.DataFrame({"age": rows.where(rows % 5 > 0, -99), "z": rows // 70, "y": rows})
    table.to_csv("t.csv")
    cli("fit", "y ~ age + z", "t.csv", "--na=-99", "--cp=0", "--save=m.json")
    expected = parity.load_tree("m.json").predict(table.mask(table == -99)).tolist()
    assert list(map(float, cli("predict", "m.json", "t.csv").out.split()[1:])) == expected


def test_a_tree_of_levels_with_leading_spaces(cli, tmp_path):
    table = pd.DataFrame({"sex": [" Male", " Female"] * 20, "y": [1, 2] * 20})
    parity.rpart("y ~ sex", table, xval=0).save("m.json")
    (tmp_path / "new.csv").write_bytes(b"id, sex\n1, Male\n2, Female\n")
    assert cli("predict", "m.json", "new.csv").out.split() == ["y", "1", "2"]


@pytest.mark.filterwarnings("default")
def test_a_row_of_totals_is_scored_and_named(cli, tmp_path):
    cli("fit", "Survived ~ Fare", "titanic_train", "--save=fit.json")
    (tmp_path / "new.csv").write_bytes(b"id,Fare\n1,7\n2,80\nTotal,87\n")
    status, out, err = cli("predict", "fit.json", "new.csv")
    assert (status, len(out.split())) == (0, 4) and "line 4 ('Total') looks like a row of" in err
    assert cli("predict", "fit.json", "new.csv", "--text=id") == (0, out, "")


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize(
    ("end", "named"), [(",\n", "row on line 6 is"), (",\n,\n,\n", "3 empty rows on lines 6 to 8")]
)
def test_rows_without_a_prediction_are_counted_and_empty_ones_named(cli, tmp_path, end, named):
    parity.lm("y ~ x", {"x": [0, 1, 2], "y": [1, 2, 4]}).save("m.json")
    (tmp_path / "new.csv").write_text("x,note\n1,a\nn.k.,b\n,\n2,c\n" + end)
    status, out, err = cli("predict", "m.json", "new.csv", "--na=n.k.")
    assert status == 0 and [cell == "NA" for cell in out.split()[1:]] == [False, True, True, False]
    assert "2 of 4 rows got no prediction" in err and "the first is row 2" in err and named in err
