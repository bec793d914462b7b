"""A port's notebook shows each thing once, where R does, and its test covers it."""

import json
import shutil
from pathlib import Path

import pytest

from parity.base.errors import ParityError
from parity.porting import port as porting
from parity.porting.answers import Answers
from parity.porting.output.kernel import executed

pytestmark = pytest.mark.live_r

DOCUMENT = """---
title: "Two *cars*"
author: [A reader]
output: html_document
---

# Speeds {-}

```{r, include=FALSE}
print("quiet"); plot(cars)
```

There are `r nrow(cars)` rows, with a mean of `r mean(cars$dist) / 3`.

We call `hist` twice.

```{r, echo=FALSE, results="hide"}
par(mfrow = c(2, 2))
hist(cars$speed); hist(cars$dist); nrow(cars)
```

```{r}
plot(cars$speed)
```
"""


def cells_of(path):
    """Return each cell's text, with the kind of each of its outputs."""
    kinds = {"image/png": "picture", "text/html": "table", "text/plain": "value"}

    def kind(output):
        found = (name for type, name in kinds.items() if type in output.get("data", ()))
        return next(found, output.get("name", "error"))

    cells = json.loads(path.read_bytes())["cells"]
    return [("".join(cell["source"]), [*map(kind, cell.get("outputs", ()))]) for cell in cells]


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    lab = Path(__file__).with_name("handout.R")
    return porting.port(lab, tmp_path_factory.mktemp("out"), notebook=True, quick=True)


def test_each_picture_and_table_is_shown_once_and_in_its_place(handout):
    cells = cells_of(handout.files[1])
    assert [shown for _, shown in cells if shown] == [
        *(["table"], ["picture"], ["stdout"], ["picture"], ["picture"], ["picture"] * 2),
        *(["picture"], ["picture"], ["picture"], ["table"] * 3),
    ]
    pictures = [code for code, shown in cells if "picture" in shown]
    assert "plot(cars" in pictures[0] and pictures[0].endswith("rlike.abline(h=40);")
    assert ["r_values" in code for code in pictures] == [False, *[True] * 5, False]
    assert pictures[-1].count("rlike.hist(") == 2


def test_comments_become_prose_and_the_report_lists_those_about_r(handout):
    heading, text = cells_of(handout.files[1])[0][0].split("\n\n")
    assert heading == "## Stopping distances"
    assert text.endswith(r"2 \* 3 \* 4 \<b\>is\</b\> \$24\$.")
    assert handout.prose == {3: ["plot()"], 6: ["R code"]}


def test_a_students_own_plot_shows_after_ours(handout, tmp_path):
    book = json.loads(handout.files[1].read_bytes())
    code = [cell for cell in book["cells"] if cell["cell_type"] == "code"]
    own = code[0] | {"id": "own", "source": "cars['dist'].plot();"}
    book["cells"] = [code[0], code[2], own]
    files = {"data/cars.csv": handout.files[0].parent / "data" / "cars.csv"}
    (tmp_path / "a.ipynb").write_bytes(executed(json.dumps(book).encode(), files, 300))
    assert [shown for _, shown in cells_of(tmp_path / "a.ipynb")] == [[], ["picture"], ["picture"]]


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("print(len(cars))", "%time 1\\nn = len(cars)\\nn", ""),
        ("print(len(cars))", "n = 1\\nlen(cars) + n", "handout.ipynb, cell 5, line 2: the first"),
        ("rlike.summary(iris)", "rlike.summary(iris);", "does not print"),
        ("data/cars.csv", "data/iris.csv", "cell 4"),
    ],
)
def test_the_test_is_the_referee_of_the_notebook_too(handout, tmp_path, old, new, verdict):
    assert "handout.ipynb" in handout.files[2].read_text("utf-8")
    book = shutil.copytree(handout.files[0].parent, tmp_path / "out") / "handout.ipynb"
    book.write_text(book.read_text("utf-8").replace(old, new), "utf-8")
    found = Answers(book).verdict()
    assert verdict in found and bool(found) == bool(verdict)


def test_rs_picture_is_refused_once_its_data_have_changed(handout, tmp_path):
    folder = shutil.copytree(handout.files[0].parent, tmp_path / "out")
    with (folder / "data" / "cars.csv").open("a") as file:
        file.write("30.0,200.0\n")
    with pytest.raises(ParityError, match=r"line 16 .* from cars, and so from 'data/cars\.csv'"):
        Answers(folder / "handout.py").verdict()


def test_a_document_shows_what_knitr_does(tmp_path):
    (tmp_path / "a.Rmd").write_text(DOCUMENT, "utf-8")
    report = porting.port(tmp_path / "a.Rmd", tmp_path / "out", quick=True)
    cells = cells_of(report.files[1])
    assert cells[0][0] == "# Two *cars*\n\nA reader\n\n# Speeds"
    assert any(
        text.startswith("There are 50 rows, with a mean of 14.3266667.") for text, _ in cells
    )
    assert [shown for _, shown in cells if shown] == [["picture"], ["picture"]]
    assert "rlike.par(mfrow=[1, 1])" in cells[-2][0]
    assert report.prose == {15: ["hist()"]}
    assert Answers(report.files[1]).verdict() == ""


def test_without_jupyter_the_option_is_refused_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(porting, "can_run", lambda: False)
    with pytest.raises(ParityError, match=r"pip install 'rpart-parity\[notebook\]'"):
        porting.port(tmp_path / "absent.R", tmp_path / "out", notebook=True)
