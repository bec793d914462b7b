import numpy as np
import pandas as pd
import pytest

import parity
from parity.plot.wording import MAX_LINES, Wording, number


@pytest.mark.parametrize(
    ("extra", "expected"),
    [
        (0, ("1",)),
        (1, ("1", "81  233")),
        (2, ("1", "233 / 314")),
        (3, ("1", "81 / 314")),
        (4, ("1", ".26  .74")),
        (5, (".26  .74",)),
        (6, ("1", "0.74")),
        (7, ("0.74",)),
        (8, ("1", "0.74")),
        (9, ("1", ".09  .26")),
        (10, ("1", "0.26")),
        (11, ("0.26",)),
        (100, ("1", "35%")),
        ("auto", ("1", "0.74", "35%")),
    ],
)
def test_the_womens_box(titanic_trees, extra, expected):
    assert Wording(titanic_trees[2], extra, 2).node(2) == expected


def test_the_fitted_class_is_not_always_the_second(titanic_trees):
    assert Wording(titanic_trees[2], 6, 3).node(1) == ("0", "0.189")
    assert Wording(titanic_trees[2], 108, 3).node(1) == ("0", "0.811", "64.8%")


def test_a_regression_box_counts_rows(titanic_trees):
    assert Wording(titanic_trees[5], 101, 2).node(0) == ("0.38", "n=891", "100%")


def test_percentages_are_of_the_weight_and_never_a_false_zero():
    table = pd.DataFrame({"x": [0, 1], "y": [0, 1], "w": [1, 999]})
    wording = Wording(parity.rpart("y ~ x", table, weights="w", minsplit=2, xval=0), 100, 2)
    assert wording.node(1) == ("0", "<1%")
    assert wording.key() == "Boxes: mean, share of the weight"


@pytest.mark.parametrize(
    ("value", "text"),
    [(99.7, "100"), (-1234.5, "-1234"), (-0.0, "0"), (2e15, "2e+15"), (np.nan, "nan")],
)
def test_numbers(value, text):
    assert number(value, 2) == text


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        ([2010, 2011], {"x < 2010.5"}),
        ([1.9, 3.0], {"x < 2.45"}),
        ([37.77501, 37.77503, 37.77505], {"x < 37.77502", "x < 37.77504"}),
        ([False, True], {"x = FALSE"}),
        (["", "a"], {'x = ""'}),
        (["Doe, J", "a"], {'x = "Doe, J"'}),
        (["a\nb\x07", "c"], {"x = a\\nb\\x07"}),
    ],
)
def test_a_condition_cannot_be_misread(x, expected):
    table = pd.DataFrame({"x": x, "y": range(len(x))})
    fit = parity.rpart("y ~ x", table, minsplit=2, cp=0, xval=0)
    wording = Wording(fit, 0, 2)
    assert {" ".join(wording.split(at)) for at in np.flatnonzero(~fit.is_leaf)} == expected


def test_hundreds_of_levels_are_counted_not_listed():
    table = pd.DataFrame({"f": [f"L{k}" for k in range(600)], "y": np.arange(600) >= 500})
    lines = Wording(parity.rpart("y ~ f", table, xval=0), 0, 2).split(0)
    text = " ".join(lines)
    assert len(lines) <= MAX_LINES and text.endswith(f"and {500 - text.count('L')} more")


def test_levels_can_be_abbreviated(titanic_trees):
    assert Wording(titanic_trees[2], 0, 2, faclen=3).split(0, left=False) == ("Sex = fml",)


def test_a_single_class_has_no_second(tree_named):
    fit = tree_named("x", classes=("only", "only"))
    assert Wording(fit, "auto", 2).node(0) == ("only", "1.00", "100%")
    with pytest.raises(parity.ControlError, match="not 6"):
        Wording(fit, 6, 2)


@pytest.mark.live_r
@pytest.mark.parametrize("digits", [0, -3, 3])
@pytest.mark.parametrize("varlen", [0, 3, -3])
def test_boxes_say_what_rpart_plots_do(r, digits, varlen):
    table = parity.load_dataset("titanic_train")
    table["Outcome"] = np.where(table["Survived"] == 1, "survived", "died")
    fit = parity.rpart("Outcome ~ Sex + Pclass + SibSp", table, xval=0)
    theirs = r.eval(
        """
        fit <- rpart::rpart(Outcome ~ Sex + Pclass + SibSp, d, xval = 0)
        rpart.plot::rpart.plot(fit, digits = digits, varlen = varlen)$labs
        """,
        d=table[["Outcome", "Sex", "Pclass", "SibSp"]],
        digits=digits,
        varlen=varlen,
    )
    wording = Wording(fit, "auto", digits, varlen=varlen)
    assert ["\n".join(wording.node(at)) for at in range(len(fit.nodes))] == list(theirs)


def test_names_and_levels_can_be_cut_short(titanic_trees):
    assert Wording(titanic_trees[2], 0, 2, faclen=-2, varlen=-2).split(0) == ("Se = ma",)


def test_only_cuts_in_whole_numbers_are_rounded(tmp_path):
    table = pd.DataFrame({"a": [-1, 0, 2, 3.0, None], "b": [0, 0, 0.5, 4.5, 4.5], "y": range(5)})
    for column, shown in (("a", {"0", "1", "3"}), ("b", {"0.25", "2.5"})):
        fit = parity.rpart(f"y ~ {column}", table, minsplit=2, cp=0, xval=0)
        assert set(Wording(fit, 0, 2, roundint=True).cuts.values()) == shown
    fit.save(tmp_path / "fit.json")
    with pytest.warns(parity.ParityWarning, match="needs the training table"):
        parity.prp(parity.load_tree(tmp_path / "fit.json"), roundint=True)
