import json
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

import parity
from tests.check.marks import routes_missing_values

TRAIN = parity.load_dataset("titanic_train")
FORMULA = "Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked"


@pytest.fixture(scope="module")
def titanic():
    return parity.compare(FORMULA, TRAIN, cp=0.005, seed=1, r=False)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


@routes_missing_values
def test_the_wording_of_the_report(titanic):
    *lines, versions = str(titanic).splitlines()
    assert (
        "\n".join(lines)
        == """\
Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked
method anova, cp=0.005, seed=1: 891 rows, 13 leaves

R               not compared: R was left out
scikit-learn    a different tree, of 12 leaves. They part at 2 nodes: missing-values (2)
predictions     differ for 237 of 891 rows; over all rows by 0.0445 on average and 0.66 at most

missing-values at node 13, affecting 25 of its 117 rows
  path          Sex = female, Pclass >= 2.5, Fare < 23.35
  rpart         Embarked = S  (63 | 54 rows, gain 1.3024)
  scikit-learn  Age > 16.5 and not missing  (60 | 57 rows, gain 1.8656)
  why           Missing here: Age in 34 rows. If rpart, like scikit-learn, sent all missing values
                to one side, it would make scikit-learn's split, which then gains 1.8656 while its
                own gains 1.3024.
  to remove     Fill in the missing values, or drop those rows, before fitting both.

missing-values at node 9, affecting 21 of its 120 rows
  path          Sex = male, Age >= 6.5, Pclass < 1.5
  rpart         Age >= 53  (22 | 98 rows, gain 1.7323)
  scikit-learn  Age > 53 or missing  (43 | 77 rows, gain 1.9891)
  why           Missing here: Age in 21 rows. If rpart, like scikit-learn, sent all missing values
                to one side, it would make scikit-learn's split, which then gains 1.9891 while its
                own gains 1.3273.
"""
    )
    assert re.fullmatch(r"parity \S+, scikit-learn \S+", versions)


@routes_missing_values
def test_the_json_holds_every_parting_and_is_written_whole(titanic, tmp_path):
    text = titanic.to_json(tmp_path / "out.json")
    assert (tmp_path / "out.json").read_text() == text
    found = json.loads(text)
    assert (found["leaves"], found["seed"], found["control"]["cp"]) == (13, 1, 0.005)
    assert found["r"] == {
        "same": None,
        "skipped": "R was left out",
        "differences": [],
        "faults": [],
    }
    assert (found["sklearn"]["same"], found["sklearn"]["causes"]) == (False, ["missing-values"])
    assert found["sklearn"]["predictions"]["differing"] == 237
    first, _ = found["sklearn"]["partings"]
    assert (first["path"], first["rows"], first["affected"]) == (
        ["Sex = female", "Pclass >= 2.5", "Fare < 23.35"],
        117,
        25,
    )
    assert first["choices"][0] == {
        "node": 13,
        "split": "Embarked = S",
        "sizes": [63, 54],
        "gain": pytest.approx(1.3024, abs=1e-4),
        "prediction": pytest.approx(69 / 117),
    }


@routes_missing_values
def test_the_page_is_self_contained_and_marks_the_partings(titanic):
    page = Page(titanic.to_html())
    assert page.tags.count("svg") == 2 and page.tags.count("section") == 2
    assert page.attributes.count(("class", "marked")) == 4
    assert not {"script", "link", "img", "iframe"} & set(page.tags)
    assert all(value.startswith("#") for name, value in page.attributes if name in ("href", "src"))
    assert (
        "Embarked = S" in page.text
        and f"scikit-learn {titanic.versions['scikit-learn']}" in page.text
    )


def test_a_large_comparison_stays_short_and_shows_every_cause():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(8, size=(1500, 4)), columns=list("abcy")).astype({"y": str})
    result = parity.compare(
        "y ~ .", table.assign(y=table["y"] < "4"), cp=-1, minsplit=2, r=False, xval=0
    )
    partings = result.sklearn.partings
    assert len(partings) > 10 and len(result.sklearn.causes) > 1
    text = str(result)
    assert len(text.splitlines()) < 45 and max(map(len, text.splitlines())) <= 100
    assert all(f"\n{cause} at node" in text for cause in result.sklearn.causes)
    assert f"have {len(partings) - 3} more partings" in text
    page = Page(result.to_html())
    assert page.tags.count("section") == len(partings)
    assert "only its top" in page.text and page.attributes.count(("class", "marked")) >= 16


def test_names_and_levels_stay_text():
    levels = ["<script>alert(1)</script>", "\x1b[2Jb\nc", 'a"b [red] {{ 7 * 7 }}', "$x$"]
    table = pd.DataFrame({"<b>f</b>": levels * 5, "y": [0, 10, 1, 12] * 5})
    result = parity.compare("y ~ .", table, r=False, minsplit=2, maxdepth=1, xval=0)
    assert "\x1b" not in str(result) and r"\x1b[2Jb\nc" in str(result)
    page = Page(result.to_html())
    assert not {"script", "b"} & set(page.tags)
    assert all(text in page.text for text in ("<b>f</b> in {", levels[0], levels[2]))
    assert (
        levels[0] in json.loads(result.to_json())["sklearn"]["partings"][0]["choices"][0]["split"]
    )


def test_two_trees_have_a_report_json_and_a_page_too():
    fit = parity.rpart(FORMULA, TRAIN, xval=0)
    result = parity.compare_trees(fit, fit.prune(0.05))
    assert "\ntree 2          a different tree, of " in str(result)
    assert json.loads(result.to_json())["causes"] == ["pruning"]
    assert Page(result.to_html()).tags.count("svg") == 2
