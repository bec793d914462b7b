"""Whole labs in their plain form: against R, and on files that they were not ported with."""

import re
import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest

from parity.base.errors import DataError
from parity.base.shipped import shipped
from parity.porting.plain import table

pytestmark = pytest.mark.live_r

LABS = sorted(Path(__file__).with_name("labs").iterdir())
FARES = """
d <- read.csv("d.csv")
dear <- d[d$fare > 50, ]
nrow(dear)
table(d$port)
"""


@pytest.mark.long
@pytest.mark.parametrize("file", LABS, ids=lambda file: file.stem)
def test_a_lab_is_plain_and_right_on_disturbed_data(ported, file):
    lab = ported(file.read_text(), quick=False, data=[shipped("data")])
    steps = [step for step in lab.report.steps if step.status != "setup"]
    assert [s.statement.text for s in steps if s.status != "checked" and not s.draws] == []
    assert [(s.statement.text, s.fell_back) for s in steps if s.fell_back] == []
    assert set(re.findall(r"(?<!porting\.)rlike\.(\w+)", lab.python)) <= {"read_csv"}
    assert all(trial.compared > len(steps) / 2 for trial in lab.report.trials)


def test_the_readme_shows_what_port_writes(ported):
    page = (Path(__file__).parents[3] / "README.md").read_text("utf-8").split("From an R lab")[1]
    r, python = re.findall(r"(?s)```\w+\n(.*?)```", page)[:2]
    assert ported(f"library(dplyr)\n{r}", data=[shipped("data")]).python.endswith(python)


@pytest.mark.long
@pytest.mark.parametrize(
    ("row", "cause"), [("NA,Cobh", "'fare' has a missing"), ("9,bergen", "R sorts in that order")]
)
def test_another_file_gives_rs_result_or_stops(ported, tmp_path, row, cause):
    clean = "fare,port\n7,Cobh\n80,Dover\n"
    (tmp_path / "d.csv").write_text(clean)
    lab = ported(FARES)
    (lab.folder / "d.csv").write_text(f"{clean}90,Calais\n")
    assert len(run(lab)["dear"]) == 2
    (lab.folder / "d.csv").write_text(f"{clean}{row}\n")
    with pytest.raises(DataError, match=f"{cause}.*--any-data"):
        run(lab)

    shutil.rmtree(lab.folder)
    lab = ported(FARES, any_data=True)
    assert "expect_plain" not in lab.python
    (lab.folder / "d.csv").write_text(f"{clean}{row}\n")
    assert len(run(lab)["dear"]) == 1 + row.startswith("NA")  # R keeps a row of NA.


def test_a_stray_cell_or_an_empty_piece_stops_the_port(ported, tmp_path):
    clean = "name,deck\n'Roe, Dr. A',1\n'Doe, Ms. B',3\n".replace("'", '"')
    (tmp_path / "d.csv").write_text(clean)
    lab = ported("""
        d <- read.csv("d.csv")
        low <- subset(d, deck == 3)
        d$title <- sapply(d$name, function(x) strsplit(x, "[,.]")[[1]][2])
        shares <- sapply(d$deck, function(k) sum(d$deck <= k))
        mean(shares > 1)
    """)
    assert 'd["name"].str.split("[,.]", regex=True).str[1]' in lab.python
    assert "print((shares > 1).mean())" in lab.python
    assert run(lab)["d"]["title"].tolist() == [" Dr", " Ms"]
    for row, cause in [
        ('"Poe, Mr. C",?', "'deck' has text in the place of numbers, such as '\\?'"),
        ('"Poe,",3', "'title' has no text in row 3"),
        ('"Poe, Mr. C",NA', "the vector has a missing"),
    ]:
        (lab.folder / "d.csv").write_text(f"{clean}{row}\n")
        with pytest.raises(DataError, match=cause):
            run(lab)


def run(lab):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(lab.folder)
        return runpy.run_path(str(lab.lab))


@pytest.mark.parametrize("any_data", [False, True])
def test_pandas_that_a_student_adds_gives_the_right_answer(ported, any_data):
    code = """
        set.seed(1)
        cars <- data.frame(mpg = mtcars$mpg, wt = mtcars$wt, am = mtcars$am)
        rows <- sample(nrow(cars), 20)
        fit <- rpart(mpg ~ wt, cars, subset = rows, minsplit = 5)
        guess <- predict(fit, cars[-rows, ])
        truth <- cars[-rows, "mpg"]
        mse <- mean((guess - truth)^2)
        gears <- predict(rpart(am ~ wt, cars, method = "class"), cars, type = "class")
        right <- mean(gears == cars$am)
        backup <- cars
    """
    got = run(ported(code, any_data=any_data))
    cars, guess = got["cars"], got["guess"]
    assert ((guess - got["truth"]) ** 2).mean(skipna=False) == pytest.approx(got["mse"])
    assert (got["gears"] == cars["am"]).mean() == got["right"] > 0.5
    assert cars.iloc[got["rows"]].index.intersection(guess.index).empty
    got["backup"]["new"] = 1
    assert isinstance(cars, pd.DataFrame) and "new" not in cars


@pytest.mark.parametrize(
    ("form", "cause"), [("len(X) + 1", "in the finished script"), ("len(X", "a fault of parity")]
)
def test_a_wrong_rewrite_leaves_the_exact_form(ported, monkeypatch, form, cause):
    wrong = table.Rewrite(lambda m, x: m.plain(form, X=x), frozenset(), True)
    monkeypatch.setitem(table.REWRITES, "nrow", [wrong])
    lab = ported("nrow(cars)")
    assert lab.statuses == ["checked"] and "rlike.nrow(cars)" in lab.python
    assert cause in lab.step("nrow").fell_back
