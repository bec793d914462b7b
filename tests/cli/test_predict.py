import shutil

import pandas as pd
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


@pytest.mark.parametrize("output", ["new.csv", "./new.csv", "link.csv", "fit.json"])
def test_an_input_is_never_replaced(cli, tmp_path, output):
    cli("fit", "Survived ~ Sex", "titanic_train", "--save=fit.json")
    shutil.copy(shipped("data", "titanic_test.csv"), "new.csv")
    (tmp_path / "link.csv").symlink_to("new.csv")
    before = (tmp_path / output).read_bytes()
    status, _, err = cli("predict", "fit.json", "new.csv", "-o", output)
    assert status == 2 and "would replace the input" in err
    assert (tmp_path / output).read_bytes() == before


def test_csv_is_not_written_under_another_formats_name(cli):
    status, _, err = cli("predict", "fit.json", "titanic_test", "-o", "out.xlsx")
    assert status == 2 and "ends in .csv" in err
