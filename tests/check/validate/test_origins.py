"""The first difference that is listed is where the two scripts parted."""

import json

import pytest

from parity.check.validate.validation import validate
from tests.check.validate.projects import checks, run

pytestmark = pytest.mark.live_r

DATA = "id,x,y\n" + "".join(f"L{i},{i % 17 / 10},{i * i % 23}\n" for i in range(60))
R = """
d <- read.csv("d.csv")
source("prepare.R")
size <- nrow(d)
fit <- rpart::rpart(y ~ ratio, d, xval = 0, cp = 0.001, minsplit = 5)
value <- mean(d$ratio)
shifted <- value + 1
value <- 2 * value
d$score <- predict(fit, d)
write.csv(d, "scores.csv", row.names = FALSE)
"""
PREPARE = "d$ratio <- d$x / 3\nd <- d[d$y > 1, ]\n"
PYTHON = """import parity
def centre(values): return values.mean()
d = parity.read_table("d.csv")
d["ratio"] = d["x"] / 3
d = d[d["y"] > 1].copy()
size = len(d)
fit = parity.rpart("y ~ ratio", d,
                   xval=0, cp=0.001, minsplit=5)
value = centre(d["ratio"])
shifted = value + 1
value = 2 * value
d["score"] = fit.predict(d)
d.to_csv("scores.csv", index=False)
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("causes")
    files = {"d.csv": DATA, "prepare.R": PREPARE}
    return folder, run(folder, R, PYTHON, files, record=folder / "kept")


def changed(project, old, new):
    folder = project[0]
    (folder / "a.py").write_text(PYTHON.replace(old, new), "utf-8")
    return validate(folder / "a.R", folder / "a.py", replay=folder / "kept")


def test_results_are_listed_as_they_were_computed(project):
    report = json.loads(project[1].to_json())
    keys = ("order", "name", "r_line", "python_line", "python_last_line")
    assert [tuple(map(check.get, keys)) for check in report["comparisons"]] == [
        (1, "size", 3, 6, 6),
        (2, "fit", 4, 7, 8),
        (3, "shifted", 6, 10, 10),
        (4, "value", 7, 11, 11),
        (5, "d", 8, 12, 12),
        (6, "scores.csv", 9, 13, 13),
    ]
    found = checks(project[1])
    assert report["verdict"] == "same" and found["fit"].identical
    assert not found["scores.csv"].identical  # R writes 15 digits.


@pytest.mark.parametrize(
    ("old", "new", "name", "places"),
    [
        ("/ 3", "/ 4", "d", ["prepare.R:1", "a.py:4"]),
        ("> 1", "> 2", "d", ["prepare.R:2", "a.py:5"]),
        ("minsplit=5", "minsplit=30", "fit", ["a.R:4", "a.py:7-8"]),
        (".mean()", ".median()", "value", ["a.R:5", "a.py:9"]),
    ],
)
def test_the_changed_line_comes_first(project, old, new, name, places):
    first = changed(project, old, new).comparisons[0]
    assert (first.name, first.same, first.places) == (name, False, places)


def test_a_model_that_differs_names_the_inputs_that_are_only_close(project):
    found = checks(changed(project, "/ 3", "* (1 / 3) * (1 + 2e-16)"))
    assert not found["fit"].same and "d['ratio']" in found["fit"].close_inputs
    assert "close but not equal: d['ratio'] by " in found["fit"].message
