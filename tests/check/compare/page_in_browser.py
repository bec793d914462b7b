"""The comparison page in headless Chromium. Its name keeps it to `make test-page`."""

import re

import pandas as pd
import pytest

import parity
from tests.check.browser import measure


@pytest.fixture
def look(tmp_path):
    def look(result, width=1400):
        result.to_html(tmp_path / "page.html")
        return measure(tmp_path, width)

    return look


@pytest.fixture(scope="module")
def titanic():
    formula = "Survived ~ Pclass + Sex + Age + SibSp + Parch + Fare + Embarked"
    return parity.compare(formula, parity.load_dataset("titanic_train"), cp=0.005, seed=1)


def test_the_trees_stand_side_by_side_with_their_partings_marked(look, titanic):
    page = look(titanic)
    left, right = (figure["box"] for figure in page["figures"])
    assert left["top"] == right["top"] and left["right"] <= right["left"]
    for figure in page["figures"]:
        assert sorted(figure["marked"]) == [["0.36", "13%"], ["0.59", "13%"]]
        assert figure["clipped"] == 0 and figure["smallest"] >= 9
    assert (page["overflow"], page["loaded"]) == (0, [])


@pytest.mark.parametrize("cp", [0.005, 0.002, 0])
def test_no_marked_node_hides_behind_a_scroll_bar(look, cp):
    train = parity.load_dataset("titanic_train")
    page = look(parity.compare("Survived ~ Pclass + Sex + Age + Fare", train, cp=cp, r=False), 1300)
    assert all(figure["marked"] and not figure["hidden"] for figure in page["figures"])
    assert min(figure["smallest"] for figure in page["figures"]) >= 7


def test_a_scikit_learn_split_says_where_missing_values_go(look, titanic):
    ours, theirs = (figure["labels"] for figure in look(titanic)["figures"])
    assert theirs[theirs.index("Age > 53") + 1] == "or missing" and "or missing" not in ours


def test_the_verdicts_causes_and_versions_can_be_read(look, titanic):
    text = look(titanic)["text"]
    assert "the same tree, bit for bit" in text
    assert "missing-values at node 13" in text and "Missing here: Age in 34 rows" in text
    assert re.search(r"R \d\S+, rpart \d\S+, parity \S+, scikit-learn \d\S+", text)


def test_on_a_phone_the_trees_are_stacked_and_legible(look, titanic):
    page = look(titanic, 380)
    upper, lower = page["figures"]
    assert upper["box"]["bottom"] <= lower["box"]["top"] and page["overflow"] == 0
    assert min(upper["smallest"], lower["smallest"]) >= 7


@pytest.mark.parametrize("name", ["<script>", 'a"b', "$x$", "</svg><img src=x>", "Größe 身高"])
def test_a_column_name_stays_text(look, name):
    table = pd.DataFrame({name: [name, "b", "c", "d"] * 5, "y": [0, 10, 1, 12] * 5})
    page = look(parity.compare("y ~ .", table, minsplit=2, maxdepth=1, r=False))
    assert name in page["title"] and f"{name} in {{" in page["text"]
    assert all(any(name in label for label in figure["labels"]) for figure in page["figures"])
    assert len(page["figures"]) == 2 and not {"script", "img"} & set(page["tags"])


def test_a_rate_tree_says_that_scikit_learn_has_no_counterpart(look):
    boston = parity.load_dataset("boston")
    page = look(parity.compare("rad ~ crim", boston, method="poisson", r=False))
    assert "scikit-learn has no counterpart of rpart's method poisson" in page["text"]
    assert [figure["marked"] for figure in page["figures"]] == [[]]
